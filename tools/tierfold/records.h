/* Splits text into rows of cells. Comments and empty rows are left out. */
#ifndef TIERFOLD_COMMAND_RECORDS_H
#define TIERFOLD_COMMAND_RECORDS_H

#include "cells.h"
#include "input.h"

typedef struct records {
  input *in;
  char delimiter; /* a space means any run of spaces and tabs */
  bool in_parts;  /* set by the caller: a very long row may come as several, so that it needs little memory */

  /* The current row. */
  int64_t line; /* where it starts */
  int64_t count;
  bool complete; /* false for all but the last part */
  char *text;    /* the cells, trimmed, each with a NUL */
  int64_t text_size;
  int64_t *starts;
  const char *problem; /* why records_next() stopped before the end of the file */

  cell_cutter *cutter;
  int64_t text_capacity, starts_capacity;
  bool row_open, in_comment;
} records;

void records_open(records *reader, input *in, char delimiter);

/* Returns false at the end of the file, or with `problem` set. */
bool records_next(records *reader);

static inline const char *records_cell(const records *reader, int64_t index) {
  return index < reader->count ? reader->text + reader->starts[index] : "";
}

/* Ends the run if records_next() stopped at a problem. */
void records_check(const records *reader);

void records_close(records *reader);

/* An empty cell, or a word such as NA or null. */
bool cell_is_missing(const char *cell);

#endif
