/* A call as the back ends see it. Whatever its arrays' shapes, it is outer x items x inner: a line of `items` for each
 * outer and inner index. Where inner is 1 the lines are rows; else they are columns, and neighbours lie side by side.
 * Cuts divide each line into segments, and a segment is what gets reduced or scanned. */
#ifndef TIERFOLD_KERNELS_JOB_H
#define TIERFOLD_KERNELS_JOB_H

#include "../detail/compiler.h"
#include "../tierfold.h"

typedef struct tier_dimension {
  int64_t extent;
  int64_t stride; /* in bytes */
} tier_dimension;

/* How one of the job's three indices moves through an array. Dimensions that continue one another are merged, and
 * mostly that leaves one. */
typedef struct tier_steps {
  int64_t stride;       /* of the slowest dimension, in bytes */
  int32_t first, count; /* the other dimensions, fastest first, are these of the job's */
} tier_steps;

typedef struct tier_view {
  char *data;   /* NULL if the job has no such array */
  int32_t size; /* bytes in an element */
  int32_t type; /* a tier_type; TIER_OPAQUE for a user's operator */
  tier_steps outer, items, inner;
} tier_view;

/* What lets one built-in operator serve several: `and` is `or` of inverted bits, and a minimum is the maximum of
 * inverted keys. */
typedef struct tier_form {
  uint64_t flip;    /* bits that are inverted on the way in and on the way out */
  uint64_t nan_key; /* what a NaN becomes, where floats become keys */
  uint64_t kept;    /* an input counts if its magnitude has at most these bits; or, for a count, any of them */
  double ddof;
  /* These are 0 or 1. GCC does not vectorise a loop that reads a bool. */
  int32_t averages; /* a sum is divided by its count */
  int32_t skips_nan;
  int32_t squares; /* its inputs */
  int32_t roots;   /* its result */
  int32_t takes_largest;
  int32_t tests; /* whether each input is not 0 */
} tier_form;

typedef enum tier_cut {
  TIER_CUT_NONE,   /* a line is one segment */
  TIER_CUT_LENGTH, /* segments of `length` items, the last perhaps shorter */
  TIER_CUT_OFFSETS,
  TIER_CUT_HEADS,
  TIER_CUT_KEYS,
  TIER_CUT_GROUPS /* which a back end turns into offsets and an order */
} tier_cut;

typedef struct tier_cuts {
  int32_t kind;       /* a tier_cut */
  int16_t mark_type;  /* the tier_type of an offset, a head flag, a key or a group */
  int16_t mark_size;  /* and its bytes */
  int64_t count;      /* of segments in a line; for heads and keys, the most that the output holds */
  int64_t length;     /* of the longest segment, for the first two kinds */
  const char *marks;  /* the offsets, head flags, keys or groups */
  int32_t *order;     /* NULL, or where in its line each item lies */
  char *out_keys;     /* may be NULL */
  int64_t *out_count; /* may be NULL */
} tier_cuts;

TIER_INLINE bool tier_has_heads(const tier_cuts *cuts) {
  return cuts->kind == TIER_CUT_HEADS || cuts->kind == TIER_CUT_KEYS;
}

typedef enum tier_verb { TIER_VERB_REDUCE, TIER_VERB_SCAN, TIER_VERB_CONVERT, TIER_VERB_PARTITION } tier_verb;

/* The views of a job, by number. */
enum { TIER_VIEW_IN, TIER_VIEW_OUT, TIER_VIEW_SECOND, TIER_VIEW_MASK, TIER_VIEW_INITS, TIER_VIEW_LINES, TIER_VIEWS };

enum { TIER_MOST_DIMENSIONS = TIER_VIEWS * TIER_MAX_RANK };

typedef struct tier_job {
  int32_t verb; /* a tier_verb */
  bool exclusive;
  bool reverse; /* each segment counts from its last item; the views are not mirrored */
  bool has_init;
  bool inits_go_by_item; /* and not by segment */
  int64_t outer, items, inner;
  int64_t position; /* of item 0 in its stream */
  tier_form form;
  tier_cuts cuts;
  tier_view in;
  tier_view out;    /* in a reduce, its `items` go by segment */
  tier_view second; /* an operator's other input */
  tier_view mask;
  tier_view inits;
  tier_view lines; /* for a wide stream: has no memory, and a line's offset is its number in the stream */
  int32_t dimension_count;
  tier_dimension *dimensions; /* on the host */
} tier_job;

TIER_INLINE tier_view *tier_view_at(tier_job *job, int index) {
  tier_view *const views[TIER_VIEWS] = {&job->in, &job->out, &job->second, &job->mask, &job->inits, &job->lines};
  return views[index];
}

/* The extent of a view's `items`. */
TIER_INLINE int64_t tier_items_of(const tier_job *job, const tier_view *view) {
  if (view == &job->lines) return 1;
  if (view == &job->inits) return view->items.count || view->items.stride || !job->cuts.count ? job->cuts.count : 1;
  return view == &job->out && job->verb == TIER_VERB_REDUCE ? job->cuts.count : job->items;
}

TIER_INLINE int64_t tier_offset_in_dimensions(const tier_job *job, const tier_steps *steps, int64_t index) {
  int64_t offset = 0;
  for (int d = steps->first; d < steps->first + steps->count; d++) {
    const tier_dimension dimension = job->dimensions[d];
    const int64_t slower = (int64_t)((uint64_t)index / (uint64_t)dimension.extent);
    offset += (index - slower * dimension.extent) * dimension.stride;
    index = slower;
  }
  return offset + index * steps->stride;
}

/* The bytes from index 0 to `index`. */
TIER_INLINE int64_t tier_offset_of(const tier_job *job, const tier_steps *steps, int64_t index) {
  return steps->count ? tier_offset_in_dimensions(job, steps, index) : index * steps->stride;
}

TIER_INLINE char *tier_address_of(const tier_job *job, const tier_view *view, int64_t outer, int64_t item,
                                  int64_t inner) {
  return view->data + tier_offset_of(job, &view->outer, outer) + tier_offset_of(job, &view->items, item) +
         tier_offset_of(job, &view->inner, inner);
}

TIER_INLINE int64_t tier_line_number(const tier_job *job, int64_t outer, int64_t inner) {
  return tier_offset_of(job, &job->lines.outer, outer) + tier_offset_of(job, &job->lines.inner, inner);
}

TIER_INLINE bool tier_has_stride(const tier_steps *steps, int64_t stride) {
  return !steps->count && steps->stride == stride;
}

/* Whether the array is one value, repeated. Only such a `second` may have another type than `in`. */
TIER_INLINE bool tier_is_constant(const tier_view *view) {
  return tier_has_stride(&view->outer, 0) && tier_has_stride(&view->items, 0) && tier_has_stride(&view->inner, 0);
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

/* Entry `index` of the offsets, or of the groups. */
TIER_INLINE int64_t tier_given_offset(const tier_cuts *cuts, int64_t index) {
  if (cuts->mark_size == 8) return (int64_t)tier_read_bits(cuts->marks + index * 8, 8);
  uint32_t bits = (uint32_t)tier_read_bits(cuts->marks + index * 4, 4);
  return cuts->mark_type == TIER_I32 ? (int64_t)(int32_t)bits : (int64_t)bits;
}

/* The bits of a float type's infinity; 0 for another type. */
TIER_INLINE uint64_t tier_infinity_bits(int type) {
  switch (type) {
  case TIER_F16: return 0x7c00;
  case TIER_BF16: return 0x7f80;
  case TIER_F32: return 0x7f800000;
  case TIER_F64: return 0x7ff0000000000000;
  default: return 0;
  }
}

/* Whether two keys of `size` bytes have equal values, all NaNs being equal. `infinity` is their tier_infinity_bits().
 */
TIER_INLINE bool tier_keys_match(uint64_t a, uint64_t b, int size, uint64_t infinity) {
  const uint64_t magnitude = UINT64_MAX >> (65 - 8 * size);
  const bool are_zeros = !((a | b) & magnitude), are_nans = ((a & magnitude) > infinity) & ((b & magnitude) > infinity);
  return (a == b) | ((infinity != 0) & (are_zeros | are_nans));
}

/* Before a function that divides. A GPU takes some hundred instructions for that, so each kernel has it once. */
#if defined(TIER_PTX) || defined(__HIP_DEVICE_COMPILE__)
#define TIER_DIVIDES TIER_OUTLINE
#else
#define TIER_DIVIDES TIER_INLINE
#endif

#endif
