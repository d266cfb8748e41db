/* Neighbouring columns that go down their rows together, with a carry that has a row in each slot. */
#ifndef TIERFOLD_CPU_PANEL_H
#define TIERFOLD_CPU_PANEL_H

#include "cpu/run.h"

/* A strip fits in this many bytes, so that it can be staged in L1. */
enum { TIER_STRIP_BYTES = 16 * 1024 };

typedef struct tier_panel {
  const tier_cpu_run *run;
  tier_rows rows;
  int64_t outer, column; /* where it starts in [outer][length][columns] */
} tier_panel;

/* Appends the rows [begin, end) to the carry. With `scan` it writes their outputs, and keeps the carry's prefixes. */
void tier_run_rows(const tier_panel *panel, tier_carry *carry, int64_t begin, int64_t end, bool scan);

/* Writes a row of results, as the outputs of that row in a scan, and else as those of the columns. */
void tier_store_row(const tier_panel *panel, const char *results, int64_t row);

#endif
