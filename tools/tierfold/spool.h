/* A nameless file in TMPDIR, for data that must be read in another order than it was written. */
#ifndef TIERFOLD_COMMAND_SPOOL_H
#define TIERFOLD_COMMAND_SPOOL_H

#include "rows.h"

typedef struct spool {
  input file;
  binary_rows reader;
} spool;

void spool_open(spool *store);
void spool_write(spool *store, int64_t offset, const void *data, size_t size);
/* What was written, as rows. */
rows *spool_rows(spool *store, tier_type type, int64_t columns);
void spool_close(spool *store);

#endif
