/* The innermost loops of a copy, over runs of bytes that are often too short to call memcpy for. */
#ifndef TIERFOLD_ENDPOINTS_DATATYPES_RUNS_H
#define TIERFOLD_ENDPOINTS_DATATYPES_RUNS_H

#include <stdint.h>

typedef enum { EP_PACK, EP_UNPACK } ep_direction;

/* Runs of one size, at even distances on both sides. */
void ep_copy_strided(char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t size, int64_t count);

/* Runs of one size, at these offsets from `origin`. */
void ep_move_listed(ep_direction way, char *origin, const int64_t *offsets, char *packed, int64_t size, int64_t count);

/* The same with a size for each. */
void ep_move_uneven(ep_direction way, char *origin, const int64_t *offsets, char *packed, const int64_t *sizes,
                    int64_t count);

#endif
