/* Cells for a build without libcsv: the text between delimiters. A quoted cell ends the run. */
#include <stdlib.h>

#include "allocate.h"
#include "cells.h"
#include "message.h"

struct cell_cutter {
  const input *in;
  char delimiter;
  cell_handlers handlers;
  char *cell;
  int64_t length, capacity;
};

const char cells_description[] = "quoted cells are left out: built without libcsv";

cell_cutter *cells_open(const input *in, char delimiter, cell_handlers handlers) {
  cell_cutter *cutter = allocate(1, sizeof *cutter);
  *cutter = (cell_cutter){.in = in, .delimiter = delimiter, .handlers = handlers};
  return cutter;
}

void cells_set_strict(cell_cutter *cutter, bool strict) { (void)cutter, (void)strict; }

const char *cells_feed(cell_cutter *cutter, const char *text, size_t length) {
  const cell_handlers *take = &cutter->handlers;
  for (size_t i = 0; i < length; i++) {
    char next = text[i];
    if (next == cutter->delimiter || next == '\n') {
      take->cell(cutter->length ? cutter->cell : NULL, (size_t)cutter->length, take->context);
      cutter->length = 0;
      if (next == '\n') take->row_end(next, take->context);
    } else if (!cutter->length && next == '"') {
      fail_at(cutter->in, cutter->in->line, "a quoted cell needs libcsv, and tierfold was built without it");
    } else if (cutter->length || (next != ' ' && next != '\t')) {
      cutter->cell = grow(cutter->cell, &cutter->capacity, cutter->length + 1, 1);
      cutter->cell[cutter->length++] = next;
    }
  }
  return NULL;
}

size_t cells_room(cell_cutter *cutter) { return (size_t)cutter->capacity; }

void cells_close(cell_cutter *cutter) {
  free(cutter->cell);
  free(cutter);
}
