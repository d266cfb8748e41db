/* Moves some rows of a panel between an array and a thread's registers, where they are packed column by column. */
#ifndef TIERFOLD_GPU_DIRECT_PANEL_H
#define TIERFOLD_GPU_DIRECT_PANEL_H

#include "gpu/direct/args.h"
#include "gpu/quick/common.h"

enum {
  /* Rows that a thread has in flight, and blocks on a multiprocessor: together they keep memory busy. */
  TIER_PANEL_ROWS_LEVEL = 3,
  TIER_RESIDENT_PANELS = 8,
  TIER_PANEL_ROWS = 1 << TIER_PANEL_ROWS_LEVEL,
  TIER_WIDEST_PANEL = TIER_PANEL_BYTES / 2 /* columns: its items have 2 or 4 bytes */
};

typedef struct tier_panel {
  uint32_t columns[TIER_WIDEST_PANEL][TIER_PANEL_ROWS];
} tier_panel;

/* Both move only the first `rows` rows. The items' size is a constant. */

TIER_DEVICE void tier_read_panel(tier_panel *panel, int size, const char *from, int64_t stride, int rows) {
  uint32_t words[TIER_PANEL_ROWS][TIER_PANEL_BYTES / 4];
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_PANEL_ROWS; i++, from += stride)
    tier_pack_bits(words[i], 0, TIER_PANEL_BYTES, i < rows ? tier_read_bits(from, TIER_PANEL_BYTES) : 0);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_PANEL_ROWS; i++) {
    TIER_GPU_UNROLL
    for (int c = 0; c < TIER_PANEL_BYTES / size; c++)
      tier_pack_bits(panel->columns[c], i, size, tier_packed_bits(words[i], c, size));
  }
}

TIER_DEVICE void tier_write_panel(const tier_panel *panel, int size, char *to, int64_t stride, int rows) {
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_PANEL_ROWS; i++, to += stride) {
    uint32_t words[TIER_PANEL_BYTES / 4] = {0};
    TIER_GPU_UNROLL
    for (int c = 0; c < TIER_PANEL_BYTES / size; c++)
      tier_pack_bits(words, c, size, tier_packed_bits(panel->columns[c], i, size));
    if (i < rows) tier_write_bits(to, TIER_PANEL_BYTES, tier_packed_bits(words, 0, TIER_PANEL_BYTES));
  }
}

#endif
