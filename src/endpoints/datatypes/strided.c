/* Picks a loop for the size of the runs, in which each is a few moves of a fixed width. */
#include "endpoints/datatypes/strided.h"

#include <stdbool.h>

#include "endpoints/datatype.h"

/* `width` and `exact` are constants. A run has `width` bytes if `exact`, and else up to twice as many. */
__attribute__((always_inline)) static inline void copy_runs(char *to, int64_t to_stride, const char *from,
                                                            int64_t from_stride, int64_t size, int64_t count,
                                                            int64_t width, bool exact) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; i++) {
    if (exact)
      memcpy(to, from, width);
    else
      ep_copy_ends(to, from, size, width);
    to = ep_offset(to, to_stride);
    from = ep_offset(from, from_stride);
  }
}

void ep_copy_strided(char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t size, int64_t count) {
  switch (size) {
  case 1: copy_runs(to, to_stride, from, from_stride, size, count, 1, true); break;
  case 2: copy_runs(to, to_stride, from, from_stride, size, count, 2, true); break;
  case 3: copy_runs(to, to_stride, from, from_stride, size, count, 2, false); break;
  case 4: copy_runs(to, to_stride, from, from_stride, size, count, 4, true); break;
  case 5 ... 7: copy_runs(to, to_stride, from, from_stride, size, count, 4, false); break;
  case 8: copy_runs(to, to_stride, from, from_stride, size, count, 8, true); break;
  case 9 ... 15: copy_runs(to, to_stride, from, from_stride, size, count, 8, false); break;
  case 16: copy_runs(to, to_stride, from, from_stride, size, count, 16, true); break;
  case 17 ... 32: copy_runs(to, to_stride, from, from_stride, size, count, 16, false); break;
  case 33 ... 64: copy_runs(to, to_stride, from, from_stride, size, count, 32, false); break;
  default:
    for (int64_t i = 0; i < count; i++) memcpy(to + i * to_stride, from + i * from_stride, size);
  }
}
