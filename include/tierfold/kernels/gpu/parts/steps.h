/* How a crew of lanes goes through a line of any strides, straight from global memory. In a step its members take turns
 * at short runs, and each has a few of those on their way at once. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_STEPS_H
#define TIERFOLD_KERNELS_GPU_PARTS_STEPS_H

#include "../direct_args.h"
#include "spot.h"

enum { TIER_LOCATED_AT_ONCE = 8 }; /* items, for which there are registers */

/* A lane's seat. A crew has 2^level members, which are 2^spacing lanes apart. */
typedef struct tier_crew {
  int level, spacing;
  int number, member;
} tier_crew;

TIER_DEVICE tier_crew tier_crew_of(int level, bool side_by_side) {
  const int lane = tier_lane_in_warp(), spacing = side_by_side ? TIER_WARP_LEVEL - level : 0;
  const tier_crew crew = {level, spacing, side_by_side ? tier_low_bits(lane, spacing) : lane >> level,
                          tier_low_bits(lane >> spacing, level)};
  return crew;
}

TIER_DEVICE char *tier_start_of_line(const tier_direct_array *array, uint32_t line) {
  return array->data + tier_narrow_offset(&array->lines, line) * array->size;
}

typedef struct tier_step {
  int count, run; /* a lane's items, and those of a run: constants */
  bool may_turn;  /* a constant */
  int64_t item;   /* the first */
  int live;       /* of the crew's items */
  int turn;       /* the crew starts so many items in, and goes round: see folds.h */
} tier_step;

/* A lane's item k, where the step's first is number `first`, a multiple of its length. */
TIER_DEVICE int tier_item_in_step(const tier_step *step, tier_crew crew, int first, int k) {
  const int nth = ((k / step->run << crew.level) + crew.member) * step->run + k % step->run;
  return step->may_turn ? first | ((nth + step->turn) & ((step->count << crew.level) - 1)) : first + nth;
}

/* How a step goes through an array. Only the dimensions that end within some lane's step cost anything for each item.
 */
typedef struct tier_course {
  const tier_narrow_steps *steps;
  const char *start;
  int first, last; /* the low bits of its items' indices */
  int crossed;     /* dimensions */
  uint32_t rest;   /* what the others add to an offset */
} tier_course;

/* `size` is that of an element. The whole warp calls it. */
TIER_DEVICE tier_course tier_course_of(const tier_narrow_steps *steps, const char *line, const tier_step *step,
                                       int size) {
  const int first = (int)(step->item & INT32_MAX);
  tier_course course = {
      steps, line + (step->item - first) * steps->stride * size, first, first + (step->live - 1), steps->count, 0};
  TIER_NO_UNROLL
  for (; course.crossed; course.crossed--) {
    const uint32_t before = tier_steps_before(steps, course.crossed - 1, (uint32_t)first);
    if (tier_vote(before != tier_steps_before(steps, course.crossed - 1, (uint32_t)course.last))) break;
    course.rest += before * steps->dimensions[course.crossed - 1].jump;
  }
  if (steps->count && !course.crossed)
    course.start += ((int32_t)((uint32_t)first * (uint32_t)steps->stride + course.rest) - first * steps->stride) * size;
  return course;
}

/* The addresses of a few of a lane's items, from number `done` on. One that is not live repeats the last that is. The
 * last two arguments are constants. */
TIER_DEVICE void tier_locate_items(const tier_course *course, const tier_step *step, tier_crew crew, int done,
                                   const char **addresses, int size, bool is_even) {
  const int count = tier_fewer(step->count, TIER_LOCATED_AT_ONCE);
  uint32_t indices[TIER_LOCATED_AT_ONCE], offsets[TIER_LOCATED_AT_ONCE];
  crew.member = tier_unhoisted(crew.member);
  TIER_GPU_UNROLL
  for (int k = 0; k < count; k++)
    indices[k] = (uint32_t)tier_fewer(tier_item_in_step(step, crew, course->first, done + k), course->last);
  if (!is_even) tier_narrow_offsets(course->steps, course->crossed, course->rest, indices, count, offsets);
  TIER_GPU_UNROLL
  for (int k = 0; k < count; k++)
    addresses[k] = is_even
                       ? tier_scaled_address(course->start, (int32_t)indices[k], (int32_t)course->steps->stride * size)
                       : tier_scaled_address(course->start, (int32_t)offsets[k], size);
}

/* For a whole step of a lane that is a crew by itself, in a fold's first input: the offset of its first item, and then
 * from each to the next. That is a stride, plus a dimension's jump where a mask says that a row ends, and it takes a
 * third of the instructions of the divisions. The step must cross a dimension. */
TIER_DEVICE void tier_strides_in_fold(const tier_fold_args *folds, const tier_course *course, const tier_step *step,
                                      uint32_t *strides) {
  const tier_narrow_steps *steps = course->steps;
  const uint32_t first = (uint32_t)course->first, all = ~0U >> (32 - step->count);
  const uint32_t places[3] = {first + (uint32_t)step->turn, first, first + (uint32_t)step->count};
  const uint32_t wraps = (uint32_t)tier_unhoisted((int)(1U << (step->count - 1 - step->turn)));
  uint32_t offsets[3];
  tier_narrow_offsets(steps, course->crossed, course->rest, places, 3, offsets);
  const uint32_t stride = (uint32_t)steps->stride, back = stride + offsets[1] - offsets[2];
  strides[0] = offsets[0];
  TIER_GPU_UNROLL
  for (int k = 1; k < step->count; k++) strides[k] = wraps >> (k - 1) & 1 ? back : stride;
  int d = 0;
  TIER_NO_UNROLL
  do {
    const uint32_t last = (tier_steps_before(steps, d, first) + 1) * folds->rows[d].span - first - 1;
    const uint32_t ends = last < 32 ? folds->rows[d].marks << last & all : 0, jump = steps->dimensions[d].jump;
    const uint32_t turned = (uint32_t)(((uint64_t)ends << step->count | ends) >> step->turn);
    TIER_GPU_UNROLL
    for (int k = 1; k < step->count; k++)
      if (turned >> (k - 1) & 1) strides[k] += jump;
  } while (++d < course->crossed);
}

/* Undoes the turn of a lane that is a crew by itself, in an array of a constant count. If the operands of a join may
 * change places, it is enough to bring each odd block beside its partner, at under half the cost. */
#define TIER_TURN_BACK(type, values, count, turn, commutes)                                                            \
  TIER_GPU_UNROLL                                                                                                      \
  for (int span = 1; span < (count); span *= 2) {                                                                      \
    type old[count];                                                                                                   \
    TIER_GPU_UNROLL                                                                                                    \
    for (int k = 0; k < (count); k++) old[k] = (values)[k];                                                            \
    TIER_GPU_UNROLL                                                                                                    \
    for (int k = 0; k < (count); k++)                                                                                  \
      if ((turn)&span && (!(commutes) || k & span)) (values)[k] = old[(k - (span << (commutes))) & ((count)-1)];       \
  }

#endif
