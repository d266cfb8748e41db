/* Picks a loop for the size of the runs, in which each is one or two moves of a fixed width. */
#include "endpoints/datatypes/runs.h"

#include "endpoints/datatype.h"

/* Where the runs lie on one side: `stride` apart, or else at `offsets`. */
typedef struct {
  const char *origin;
  bool listed;
  int64_t stride;
  const int64_t *offsets;
} side;

TIER_INLINE char *run_at(side runs, int64_t i) {
  return ep_offset(runs.origin, runs.listed ? runs.offsets[i] : i * runs.stride);
}

/* `width` and `exact` are constants. A run has `width` bytes if `exact`, and else up to twice as many. */
TIER_INLINE void copy_as(side to, side from, int64_t size, int64_t count, int64_t width, bool exact) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; i++) {
    char *target = run_at(to, i), *source = run_at(from, i);
    memcpy(target, source, width);
    if (!exact) memcpy(target + size - width, source + size - width, width);
  }
}

TIER_INLINE void copy_runs(side to, side from, int64_t size, int64_t count) {
  switch (size) {
  case 1: copy_as(to, from, size, count, 1, true); break;
  case 2 ... 3: copy_as(to, from, size, count, 2, false); break;
  case 4: copy_as(to, from, size, count, 4, true); break;
  case 5 ... 7: copy_as(to, from, size, count, 4, false); break;
  case 8: copy_as(to, from, size, count, 8, true); break;
  case 9 ... 15: copy_as(to, from, size, count, 8, false); break;
  case 16: copy_as(to, from, size, count, 16, true); break;
  case 17 ... 32: copy_as(to, from, size, count, 16, false); break;
  case 33 ... 64: copy_as(to, from, size, count, 32, false); break;
  default:
    for (int64_t i = 0; i < count; i++) memcpy(run_at(to, i), run_at(from, i), size);
  }
}

void ep_copy_strided(char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t size, int64_t count) {
  copy_runs((side){to, .stride = to_stride}, (side){from, .stride = from_stride}, size, count);
}

void ep_move_listed(ep_direction way, char *origin, const int64_t *offsets, char *packed, int64_t size, int64_t count) {
  side spread = {origin, true, .offsets = offsets}, dense = {packed, .stride = size};
  if (way == EP_PACK)
    copy_runs(dense, spread, size, count);
  else
    copy_runs(spread, dense, size, count);
}

/* Copies one to four times `width` bytes, as four moves that overlap. It has no branch to mispredict. */
TIER_INLINE void copy_up_to_four(char *to, const char *from, int64_t size, int64_t width) {
  int64_t last = size - width, second = last < width ? last : width, third = last - second;
  memcpy(to, from, width);
  memcpy(to + second, from + second, width);
  memcpy(to + third, from + third, width);
  memcpy(to + last, from + last, width);
}

TIER_INLINE void copy_one(char *to, const char *from, int64_t size) {
  if (size > 32)
    memcpy(to, from, size);
  else if (size >= 8)
    copy_up_to_four(to, from, size, 8);
  else if (size >= 2)
    copy_up_to_four(to, from, size, 2);
  else
    *to = *from;
}

void ep_move_uneven(ep_direction way, char *origin, const int64_t *offsets, char *packed, const int64_t *sizes,
                    int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    char *spread = ep_offset(origin, offsets[i]);
    int64_t size = sizes[i];
    copy_one(way == EP_PACK ? packed : spread, way == EP_PACK ? spread : packed, size);
    packed += size;
  }
}
