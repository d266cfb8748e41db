/* Cuts text into cells. cells_libcsv.c does it, or cells_unquoted.c where there is no libcsv. */
#ifndef TIERFOLD_COMMAND_CELLS_H
#define TIERFOLD_COMMAND_CELLS_H

#include <stdbool.h>
#include <stddef.h>

#include "input.h"

typedef struct cell_cutter cell_cutter;

typedef struct cell_handlers {
  void (*cell)(void *data, size_t length, void *context); /* `data` is NULL for an empty cell without quotes */
  void (*row_end)(int terminator, void *context);
  void *context;
} cell_handlers;

/* What `tierfold info` says of this build. */
extern const char cells_description[];

cell_cutter *cells_open(const input *in, char delimiter, cell_handlers handlers);

/* With `strict`, a stray quote is a problem, and no longer text. */
void cells_set_strict(cell_cutter *cutter, bool strict);

/* Takes part of a line, or its "\n". Returns NULL, or the problem. */
const char *cells_feed(cell_cutter *cutter, const char *text, size_t length);

/* The bytes set aside for the longest cell so far. */
size_t cells_room(cell_cutter *cutter);

void cells_close(cell_cutter *cutter);

#endif
