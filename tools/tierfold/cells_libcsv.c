/* Cells by libcsv. */
#include <csv.h>

#include "allocate.h"
#include "cells.h"

enum { CELL_BUFFER_STEP = 64 << 10 };

struct cell_cutter {
  struct csv_parser parser;
  cell_handlers handlers;
};

const char cells_description[] = "read by libcsv";

cell_cutter *cells_open(const input *in, char delimiter, cell_handlers handlers) {
  (void)in;
  cell_cutter *cutter = allocate(1, sizeof *cutter);
  cutter->handlers = handlers;
  csv_init(&cutter->parser, 0);
  csv_set_delim(&cutter->parser, (unsigned char)delimiter);
  csv_set_blk_size(&cutter->parser, CELL_BUFFER_STEP);
  return cutter;
}

void cells_set_strict(cell_cutter *cutter, bool strict) {
  csv_set_opts(&cutter->parser, CSV_EMPTY_IS_NULL | (strict ? CSV_STRICT : 0));
}

const char *cells_feed(cell_cutter *cutter, const char *text, size_t length) {
  const cell_handlers *take = &cutter->handlers;
  if (csv_parse(&cutter->parser, text, length, take->cell, take->row_end, take->context) == length) return NULL;
  return csv_error(&cutter->parser) == CSV_EPARSE ? "a quote is not closed" : "out of memory";
}

size_t cells_room(cell_cutter *cutter) { return csv_get_buffer_size(&cutter->parser); }

void cells_close(cell_cutter *cutter) {
  csv_free(&cutter->parser);
  free(cutter);
}
