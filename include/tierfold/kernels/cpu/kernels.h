/* What the CPU back end asks of an operator. Kernels see only the operator's own types, side by side in memory: the
 * library stages whatever else an array holds. */
#ifndef TIERFOLD_KERNELS_CPU_KERNELS_H
#define TIERFOLD_KERNELS_CPU_KERNELS_H

#include "../table.h"

enum {
  TIER_CPU_GROUP = 8,                   /* the most vectors that a kernel takes at once; along columns, rows */
  TIER_CPU_MOST_LANES = 16,             /* items in a vector */
  TIER_CPU_GRAIN = TIER_CPU_GROUP * 16, /* items that are whole groups on every instruction set */
  TIER_CPU_PIECE = 64,                  /* bytes of a line that go by one offset in a list */
  TIER_CPU_LISTED_AHEAD = 64, /* pieces, by which prefetches run ahead. A list that is prefetched has as many more */
  TIER_CPU_ISAS = 3           /* vectors of 16, 32 and 64 bytes */
};

/* Neighbouring items of a line. */
typedef struct tier_cpu_items {
  const char *in, *second;
  char *out;
  int64_t count;
  int64_t place; /* of the first */
} tier_cpu_items;

/* Whole cache lines that wait to be written past the cache. */
typedef struct tier_cpu_lines {
  char *to;
  const char *from;
  int64_t bytes;
} tier_cpu_lines;

/* A kernel's work: items of one line, or as many of each of several. */
typedef struct tier_cpu_span {
  tier_cpu_items items;
  const tier_form *form;
  const void *init; /* an item, or NULL */
  int place_step;   /* 1 or -1 */
  bool closes;      /* no item follows, so the carry may keep a ragged end whole, as if it were one item */
  uint8_t distance; /* a tier_distance */
  bool has_halves;  /* the inputs are of the vectors' half_type */
  /* NULL, or earlier outputs that a scan should take off as it goes, since a core can hold few such stores at once. */
  tier_cpu_lines *waiting;
  const char *mask; /* NULL, or a byte for each item. Kernels never get one */

  /* NULL; or in a reduce of whole TIER_CPU_GRAINs, the bytes from `in` to each piece of a line; or to each row of
   * columns, in place of in_pitch. */
  const int64_t *offsets;

  /* For several lines. A pitch is the bytes from one row to the next. */
  int64_t lines, in_pitch, second_pitch, out_pitch;
  const int64_t *bounds; /* NULL for rows; else segment s is [bounds[s], bounds[s + 1]), and `in` is at bounds[0] */
  const void *empty;     /* the output of a segment with no items */
} tier_cpu_span;

/* The carries of neighbouring columns. Slot l starts at slots + l * pitch. It has an equal plane for each word of an
 * item, with room for a multiple of TIER_CPU_MOST_LANES columns. */
typedef struct tier_cpu_carries {
  char *slots;
  int64_t pitch;
  int64_t count;     /* the position of the first row */
  const char *inits; /* NULL, or a slot with each column's initial value */
} tier_cpu_carries;

/* Columns that are stretches of one line, and so start anywhere in its blocks of 2^level items. Step s of a column is
 * the block that holds its row s << level. It is known once the rows before (s + 1) << level have been taken. */
typedef struct tier_cpu_skews {
  tier_cpu_carries carries;
  int level;
  const char *skews; /* for each column, the position of its row 0 in a block, in each 32 bits of a word */
  char *held;        /* a slot for each lower level, with its last block */
  char *totals;      /* a slot for each step */
} tier_cpu_skews;

/* An operator's kernels for one instruction set. Scans are inclusive, and may be in place; they are NULL if
 * the operator only reduces. */
typedef struct tier_cpu_vectors {
  /* Whether the operator has a neutral item. If not, the first two take only whole TIER_CPU_GRAINs, and the next two
   * are NULL. */
  bool pads;
  bool takes_lists; /* of a line's pieces */
  uint8_t lanes;
  uint8_t half_type; /* TIER_NO_TYPE, or one of half the input's width, which reductions can widen as they read */
  /* Append a line's items to its carry. If there is none they are a whole segment, and a reduce writes its result. */
  void (*reduce)(const tier_cpu_span *span, tier_carry *carry);
  void (*scan)(const tier_cpu_span *span, tier_carry *carry);
  /* Whole segments. A reduce writes their results side by side. */
  void (*reduce_segments)(const tier_cpu_span *span);
  void (*scan_segments)(const tier_cpu_span *span);
  /* Append `count` rows of `lines` columns to their carries, and leave it to the caller to count them. */
  void (*reduce_columns)(const tier_cpu_span *span, const tier_cpu_carries *carries);
  void (*scan_columns)(const tier_cpu_span *span, const tier_cpu_carries *carries);
  /* The same for whole groups of skewed rows. May be NULL. */
  void (*total_blocks)(const tier_cpu_span *span, const tier_cpu_skews *skews);
  /* Writes the result of each column, which has had `count` items. */
  void (*finish_columns)(const tier_cpu_span *span, const tier_cpu_carries *carries);
  /* Combines two slots of `pitch` bytes, into one that may be either. */
  void (*join_columns)(const char *left, const char *right, char *result, int64_t pitch, int64_t lines);
} tier_cpu_vectors;

typedef struct tier_cpu_kernels {
  /* Plain loops over arrays of items, from which the library builds whatever the vectors do not serve. `combine` sets
   * right[i * right_step] to left[i * left_step] + right[i * right_step], for one i after another. */
  void (*load)(const tier_cpu_span *span, void *items);
  void (*combine)(const void *left, int64_t left_step, void *right, int64_t right_step, int64_t count);
  void (*finish)(const tier_cpu_span *span, const void *items);
  const tier_cpu_vectors *vectors[TIER_CPU_ISAS]; /* NULL for items that do not suit vectors */
} tier_cpu_kernels;

#endif
