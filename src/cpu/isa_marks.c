/* Loops over offsets, head flags and keys, with their size as a constant so that they vectorise. */
#include "cpu/isa.h"

/* Marks are tested in bulk this many at a time, and one by one only where the test finds something. */
enum { STRETCH = 64, OFFSET_STRETCH = 4096 };

TIER_INLINE tier_segments with_offsets_of(const tier_job *job, int size, bool is_signed) {
  return (tier_segments){.marks = job->segments.marks, .mark_size = size, .marks_signed = is_signed};
}

/* Whether any of the offsets [begin, end) is below the one before it. */
TIER_INLINE bool any_decrease(tier_segments offsets, int64_t begin, int64_t end) {
  int any = 0;
#pragma omp simd reduction(| : any)
  for (int64_t i = begin; i < end; i++) {
    int64_t offset = tier_given_offset(&offsets, i);
    int64_t before = tier_given_offset(&offsets, i - 1);
    /* Compared in their own width, which puts twice as many in a vector. */
    any |= offsets.mark_size == 8 ? offset < before
           : offsets.marks_signed ? (int32_t)offset < (int32_t)before
                                  : (uint32_t)offset < (uint32_t)before;
  }
  return any;
}

static int64_t find_bad_offset(const tier_job *job, int64_t begin, int64_t end) {
  const tier_segments *offsets = &job->segments;
  if (begin == 0 && end > 0) {
    int64_t first = tier_given_offset(offsets, begin++);
    if (first < 0 || first > job->count) return 0;
  }
  for (; begin < end; begin += OFFSET_STRETCH) {
    int64_t stop = end - begin < OFFSET_STRETCH ? end : begin + OFFSET_STRETCH;
    bool suspect = offsets->mark_size == 8 ? any_decrease(with_offsets_of(job, 8, true), begin, stop)
                   : offsets->marks_signed ? any_decrease(with_offsets_of(job, 4, true), begin, stop)
                                           : any_decrease(with_offsets_of(job, 4, false), begin, stop);
    if (!suspect && tier_given_offset(offsets, stop - 1) <= job->count) continue;
    for (int64_t i = begin; i < stop; i++) {
      int64_t offset = tier_given_offset(offsets, i);
      if (offset < tier_given_offset(offsets, i - 1) || offset > job->count) return i;
    }
  }
  return end;
}

TIER_INLINE void widen_offsets(tier_segments offsets, int64_t begin, int64_t count, int64_t *bounds) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) bounds[i] = tier_given_offset(&offsets, begin + i);
}

static void read_offsets(const tier_job *job, int64_t begin, int64_t count, int64_t *bounds) {
  if (job->reverse)
    for (int64_t i = 0; i < count; i++) bounds[i] = tier_offset(job, begin + i);
  else if (job->segments.mark_size == 8)
    widen_offsets(with_offsets_of(job, 8, true), begin, count, bounds);
  else /* none is negative by now */
    widen_offsets(with_offsets_of(job, 4, false), begin, count, bounds);
}

/* Counts heads among at most 2^31 items. */
TIER_INLINE int count_of(const tier_job *job, int64_t begin, int64_t end, int size, bool keyed) {
  const char *marks = job->segments.marks + (job->reverse ? job->count - end + 1 : begin) * size;
  int count = 0;
#pragma omp simd reduction(+ : count)
  for (int64_t i = 0; i < end - begin; i++) count += tier_mark_is_head(marks + i * size, size, keyed);
  return count;
}

/* Lists the heads if `heads` is given, and else only counts them. */
TIER_INLINE int64_t walk_of(const tier_job *job, int64_t begin, int64_t end, int64_t *heads, int64_t room, int size,
                            bool keyed) {
  int64_t found = 0;
  for (int64_t stretch = heads ? STRETCH : OFFSET_STRETCH; begin < end && found < room; begin += stretch) {
    int64_t stop = end - begin < stretch ? end : begin + stretch;
    int count = count_of(job, begin, stop, size, keyed);
    if (!heads) found += count;
    for (int64_t i = begin; heads && count && i < stop && found < room; i++) {
      heads[found] = i;
      found += tier_is_head(job, i, size, keyed);
    }
  }
  return found;
}

TIER_INLINE int64_t walk_sized(const tier_job *job, int64_t begin, int64_t end, int64_t *heads, int64_t room,
                               int size) {
  if (job->segments.cut == TIER_CUT_KEYS) return walk_of(job, begin, end, heads, room, size, true);
  return walk_of(job, begin, end, heads, room, size, false);
}

static int64_t find_heads(const tier_job *job, int64_t begin, int64_t end, int64_t *heads, int64_t room) {
  switch (job->segments.mark_size) {
  case 1: return walk_sized(job, begin, end, heads, room, 1);
  case 2: return walk_sized(job, begin, end, heads, room, 2);
  case 4: return walk_sized(job, begin, end, heads, room, 4);
  default: return walk_sized(job, begin, end, heads, room, 8);
  }
}

const tier_cpu_marks TIER_FOR_ISA(tier_marks) = {find_bad_offset, read_offsets, find_heads};
