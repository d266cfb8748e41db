/* A source of numbers, handed out a chunk of rows at a time, so that no reader needs room for a whole file. */
#ifndef TIERFOLD_COMMAND_ROWS_H
#define TIERFOLD_COMMAND_ROWS_H

#include <tierfold/tierfold.h>

#include "input.h"

/* The first member of each reader. Chunks are row-major, and valid until the next call. */
typedef struct rows rows;
struct rows {
  tier_type type;
  int64_t columns;     /* at least 1 */
  int64_t count;       /* of rows; -1 if only reading them all will tell */
  bool matrix;         /* results keep an axis for the columns */
  const char **labels; /* one per column, or NULL */

  /* Sets *chunk to the next rows and returns their number: `most`, or fewer at the end. */
  int64_t (*next)(rows *source, int64_t most, const void **chunk);
  /* Any rows, in any order. NULL for a source that can be read only once. */
  const void *(*at)(rows *source, int64_t first, int64_t count);
};

static inline size_t row_size(const rows *source) { return (size_t)source->columns * tier_type_size(source->type); }

/* How many rows to ask for at a time. */
int64_t rows_per_chunk(const rows *source);

/* All the rows at once; sets source->count. The caller frees *owned. */
const void *rows_load(rows *source, void **owned);

/* Rows stored as raw values: the data of a .npy file, or of a temporary file. */
typedef struct binary_rows {
  rows source;
  input *in;
  bool booleans;      /* any byte but 0 counts as 1 */
  bool swapped;       /* the bytes are in the other order */
  int64_t start;      /* the offset of the first row */
  int64_t handed_out; /* rows */
  void *mapping, *copy;
  size_t mapping_size;
  int64_t copy_capacity;
} binary_rows;

/* `count` rows, from where `in` stands. Ends the run, now or on reaching the end, if the file is too short. */
binary_rows binary_rows_open(input *in, tier_type type, bool swapped, int64_t count, int64_t columns);
void binary_rows_close(binary_rows *reader);

#endif
