/* A call as the back ends see it: a sequence of items numbered from 0, cut into segments.
 * Axes, strides and direction are already folded into the views, so that every job runs forwards.
 *
 * Kernels that users instantiate read these structs, so their layout is part of TIER_KERNEL_ABI. The exceptions are
 * marked as the library's own: those members may change, within the room that they and `spare` take now. */
#ifndef TIERFOLD_KERNELS_JOB_H
#define TIERFOLD_KERNELS_JOB_H

#include "../detail/compiler.h"
#include "../tierfold.h"

struct tier_dimension {
  int64_t extent;
  int64_t stride; /* in bytes */
};

/* Maps an item's number to its address. Dimensions that continue one another are merged. */
typedef struct tier_view {
  char *data;                                      /* item 0 */
  int32_t size;                                    /* bytes in an item */
  int32_t rank;                                    /* at least 1 */
  struct tier_dimension dimensions[TIER_MAX_RANK]; /* the fastest first */
} tier_view;

TIER_INLINE bool tier_view_is_dense(const tier_view *view) {
  return view->rank == 1 && view->dimensions[0].stride == view->size;
}

TIER_INLINE char *tier_view_at(const tier_view *view, int64_t item) {
  char *address = view->data;
  int last = view->rank - 1;
  for (int d = 0; d < last; d++) {
    int64_t outer = item / view->dimensions[d].extent;
    address += (item - outer * view->dimensions[d].extent) * view->dimensions[d].stride;
    item = outer;
  }
  return address + item * view->dimensions[last].stride;
}

/* An unsigned integer of 1, 2, 4 or 8 bytes. The memory may hold any type. */
TIER_INLINE uint64_t tier_read_bits(const void *address, int size) {
  typedef uint16_t __attribute__((may_alias)) bits16;
  typedef uint32_t __attribute__((may_alias)) bits32;
  typedef uint64_t __attribute__((may_alias)) bits64;
  switch (size) {
  case 1: return *(const uint8_t *)address;
  case 2: return *(const bits16 *)address;
  case 4: return *(const bits32 *)address;
  default: return *(const bits64 *)address;
  }
}

TIER_INLINE void tier_write_bits(void *address, int size, uint64_t bits) {
  typedef uint16_t __attribute__((may_alias)) bits16;
  typedef uint32_t __attribute__((may_alias)) bits32;
  typedef uint64_t __attribute__((may_alias)) bits64;
  switch (size) {
  case 1: *(uint8_t *)address = (uint8_t)bits; break;
  case 2: *(bits16 *)address = (uint16_t)bits; break;
  case 4: *(bits32 *)address = (uint32_t)bits; break;
  default: *(bits64 *)address = bits;
  }
}

/* How a built-in operator's inputs become its kernel's items, and its results become outputs. */
typedef struct tier_form {
  bool dense_in;  /* the input is an array of the kernel's items already */
  bool dense_out; /* and so is the output */
  /* The library's own: */
  uint8_t in_type;     /* each a tier_type */
  uint8_t number_type; /* the 32- or 64-bit type that inputs are widened to */
  uint8_t out_type;
  uint8_t lift;     /* what is done to a widened number: see src/core/convert.h */
  uint8_t lower;    /* what is undone to a result */
  bool averages;    /* a result is divided by its segment's length */
  uint64_t flip;    /* bits that are inverted on the way in and on the way out */
  uint64_t nan_key; /* what a NaN becomes, where floats become keys */
  uint64_t spare;
} tier_form;

typedef enum tier_cut {
  TIER_CUT_NONE,    /* one segment */
  TIER_CUT_FIXED,   /* segments of `length` items, the last perhaps shorter */
  TIER_CUT_COLUMNS, /* items are [outer][length][columns], and segments run along the middle */
  TIER_CUT_OFFSETS,
  TIER_CUT_HEADS,
  TIER_CUT_KEYS
} tier_cut;

typedef struct tier_segments {
  int32_t cut;       /* a tier_cut */
  int32_t mark_size; /* bytes in an offset, a head flag or a key */
  bool marks_signed; /* of offsets */
  const char *marks; /* the offsets, head flags or keys */
  int64_t count;     /* of segments; for heads and keys, the most that the output holds */
  int64_t length;
  int64_t shortfall; /* what the first segment lacks of `length`, where a reverse scan starts at a short one */
  int64_t columns;
  char *out_keys;     /* may be NULL */
  int64_t *out_count; /* may be NULL */
} tier_segments;

typedef struct tier_job {
  int64_t count; /* of items */
  bool scan;
  bool exclusive;
  bool reverse; /* item i is the caller's item count - 1 - i; only `marks` still need mirroring */
  bool has_init;
  tier_form form;
  tier_segments segments;
  tier_view in;
  tier_view out; /* numbered by item in a scan, by segment in a reduce; no data: no output */
  /* The library's own: */
  tier_view factors;
  int64_t first; /* the index of item 0 in its stream */
} tier_job;

/* Entry `index` of the offsets, as the caller wrote it. */
TIER_INLINE int64_t tier_given_offset(const tier_segments *segments, int64_t index) {
  if (segments->mark_size == 8) return (int64_t)tier_read_bits(segments->marks + index * 8, 8);
  uint32_t bits = (uint32_t)tier_read_bits(segments->marks + index * 4, 4);
  return segments->marks_signed ? (int64_t)(int32_t)bits : (int64_t)bits;
}

/* For a job with a fixed length: where a segment starts, and how many start before an item. */
TIER_INLINE int64_t tier_fixed_offset(const tier_job *job, int64_t segment) {
  int64_t offset = segment * job->segments.length - job->segments.shortfall;
  return offset < 0 ? 0 : offset < job->count ? offset : job->count;
}

TIER_INLINE int64_t tier_fixed_before(const tier_job *job, int64_t item) {
  return item ? (int64_t)((uint64_t)(item - 1 + job->segments.shortfall) / (uint64_t)job->segments.length) + 1 : 0;
}

/* Where a segment starts, for a job with offsets. */
TIER_INLINE int64_t tier_offset(const tier_job *job, int64_t segment) {
  if (!job->reverse) return tier_given_offset(&job->segments, segment);
  return job->count - tier_given_offset(&job->segments, job->segments.count - segment);
}

/* Where a segment starts, if the end of each earlier one takes `gap` positions. Bad offsets may wrap. */
TIER_INLINE int64_t tier_position(const tier_job *job, int64_t segment, int gap) {
  return (int64_t)((uint64_t)tier_offset(job, segment) + (uint64_t)(gap * segment));
}

/* The first segment in [low, high) that starts at or after that position, or else `high`. */
TIER_INLINE int64_t tier_search_offsets(const tier_job *job, int64_t position, int gap, int64_t low, int64_t high) {
  while (low < high) {
    int64_t middle = low + (high - low) / 2;
    if (tier_position(job, middle, gap) < position)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Whether a head flag is set, or a key differs from the one before it. */
TIER_INLINE bool tier_mark_is_head(const char *mark, int size, bool keyed) {
  return tier_read_bits(mark, size) != (keyed ? tier_read_bits(mark - size, size) : 0);
}

/* Whether an item other than the first starts a segment, for a job with heads or keys.
 * `size` and `keyed` repeat what the job says, so that a loop can have them as constants. */
TIER_INLINE bool tier_is_head(const tier_job *job, int64_t item, int size, bool keyed) {
  return tier_mark_is_head(job->segments.marks + (job->reverse ? job->count - item : item) * size, size, keyed);
}

#endif
