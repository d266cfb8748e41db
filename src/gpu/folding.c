/* Finds which of a line's items lie beside one another in a permuted array: see kernels/gpu/folds.h. */
#include <stdlib.h>

#include "gpu/device.h"

enum {
  SHORTEST_FOLD = 32, /* in a shorter one, too many strips would reach into the next */
  ENOUGH_BYTES = 64,  /* of neighbouring lines or items, that a warp reads well without folds */
  CACHE_LINE = 128
};

/* A dimension of the input, and how far a step of it goes among the items of all lines. */
typedef struct side {
  int64_t extent, bytes, apart;
} side;

/* Lists them by their strides. Returns how many there are. */
static int list_sides(const tier_job *job, side *sides) {
  tier_dimension all[TIER_MAX_RANK + 1];
  int count = tier_list_dimensions(job, &job->in.items, job->items, all);
  count += tier_list_lines(job, &job->in, all + count);
  int64_t apart = 1;
  for (int d = 0; d < count; apart *= all[d++].extent) {
    const side own = {all[d].extent, all[d].stride ? llabs(all[d].stride) : INT64_MAX, apart};
    int i = d;
    for (; i && sides[i - 1].bytes > own.bytes; i--) sides[i] = sides[i - 1];
    sides[i] = own;
  }
  return count;
}

/* Takes the dimensions that step least far, until they fill a line of the cache. */
tier_folding tier_find_folding(const tier_job *job) {
  tier_folding found = {job->items, 1, 0};
  side sides[TIER_MAX_RANK + 1];
  const int count = job->in.items.count ? list_sides(job, sides) : 0;
  int64_t near = 1; /* items that count one after another, and lie together */
  for (int d = 0; d < count && sides[d].bytes < CACHE_LINE; d++) {
    const side own = sides[d];
    if (own.apart <= near && own.apart < found.length) {
      near *= own.extent;
    } else if (own.apart >= tier_least(SHORTEST_FOLD, job->items)) {
      found.columns *= own.extent;
      found.length = tier_least(found.length, own.apart);
    } else {
      found.period = own.apart > found.period ? own.apart : found.period;
      near *= own.extent;
    }
    const bool is_plain = found.length == job->items && !found.period;
    if (own.bytes * own.extent >= (is_plain ? ENOUGH_BYTES : CACHE_LINE)) break;
  }
  return found;
}

tier_narrow_steps tier_order_of_folds(const tier_job *job, int64_t length) {
  side sides[TIER_MAX_RANK + 1];
  tier_dimension order[TIER_MAX_RANK + 1];
  int count = 0;
  for (int d = 0, all = list_sides(job, sides); d < all; d++)
    if (sides[d].apart >= length) order[count++] = (tier_dimension){sides[d].extent, sides[d].apart / length};
  const tier_narrow_steps steps = tier_narrow_steps_of(order, count, 1);
  return steps.count >= 0 ? steps : (tier_narrow_steps){.stride = 1};
}
