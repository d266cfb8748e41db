/* The innermost loops of a copy: runs of one size, at even distances on both sides. */
#ifndef TIERFOLD_ENDPOINTS_DATATYPES_STRIDED_H
#define TIERFOLD_ENDPOINTS_DATATYPES_STRIDED_H

#include <stdint.h>
#include <string.h>

/* Copies `width` to 2 * `width` bytes as two moves that may overlap each other. */
__attribute__((always_inline)) static inline void ep_copy_ends(char *to, const char *from, int64_t size,
                                                               int64_t width) {
  memcpy(to, from, width);
  memcpy(to + size - width, from + size - width, width);
}

/* A memcpy of at least one byte that makes no call for a short run. */
__attribute__((always_inline)) static inline void ep_copy_run(char *to, const char *from, int64_t size) {
  if (size > 32)
    memcpy(to, from, size);
  else if (size > 16)
    ep_copy_ends(to, from, size, 16);
  else if (size >= 8)
    ep_copy_ends(to, from, size, 8);
  else if (size >= 4)
    ep_copy_ends(to, from, size, 4);
  else if (size >= 2)
    ep_copy_ends(to, from, size, 2);
  else
    *to = *from;
}

void ep_copy_strided(char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t size, int64_t count);

#endif
