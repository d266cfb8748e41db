/* The header of NumPy's .npy format, versions 1 to 3. */
#ifndef TIERFOLD_COMMAND_NPY_HEADER_H
#define TIERFOLD_COMMAND_NPY_HEADER_H

#include <tierfold/tierfold.h>

#include "input.h"

#define NPY_MAGIC "\x93NUMPY"

typedef struct npy_header {
  tier_type type; /* bool is read as i8 */
  bool booleans, big_endian, fortran_order;
  int rank;
  int64_t shape[TIER_MAX_RANK];
  int64_t items; /* their bytes fit an int64_t */
} npy_header;

/* Leaves `in` at the first value. A header that is damaged or names no number type ends the run. */
npy_header npy_header_read(input *in);

/* For a little-endian, row-major array. The length does not depend on shape[0], so that can be filled in later. */
void npy_header_write(FILE *stream, tier_type type, int rank, const int64_t *shape);

#endif
