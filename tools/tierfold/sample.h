/* The first rows of a text file, split by one delimiter and kept in memory, for judging its layout. */
#ifndef TIERFOLD_COMMAND_SAMPLE_H
#define TIERFOLD_COMMAND_SAMPLE_H

#include "input.h"

typedef enum cell_kind { CELL_MISSING, CELL_NUMBER, CELL_WORD } cell_kind;

/* A number may have either decimal mark here. */
cell_kind kind_of_cell(const char *cell);

typedef struct sample_row {
  int64_t line;
  int64_t count;
  int64_t used; /* cells up to the last that is not empty */
  int64_t numbers, words;
  char **cells;
} sample_row;

typedef struct sample {
  char delimiter;
  sample_row *rows;
  int64_t count;
  int64_t width; /* the commonest count of cells, in rows with numbers if there are any */
} sample;

/* Reads the buffered start of `in` without moving it. A `delimiter` of 0 is found from the text,
 * and with `decimal_comma` is not the comma. */
sample sample_take(const input *in, char delimiter, bool decimal_comma);
void sample_free(sample *taken);

static inline const char *sample_cell(const sample_row *row, int64_t column) {
  return column < row->count ? row->cells[column] : "";
}

#endif
