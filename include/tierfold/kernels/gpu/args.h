/* What the launcher hands to a device kernel, and the scratch memory that they share. Kernels that users instantiate
 * read these structs, so their layout is part of TIER_KERNEL_ABI, and so are the constants that they index by. */
#ifndef TIERFOLD_KERNELS_GPU_ARGS_H
#define TIERFOLD_KERNELS_GPU_ARGS_H

#include "../job.h"
#include "../table.h"

enum {
  TIER_GPU_THREADS_LEVEL = 7,
  TIER_GPU_THREADS = 1 << TIER_GPU_THREADS_LEVEL, /* in a block */
  TIER_CHUNK = 16,                                /* bytes in the widest access that a thread can make */
  TIER_MAX_TILE_LEVEL = 13,
  TIER_FAN_LEVEL = 5, /* tiles' totals are gathered 32 at a time */
  TIER_FAN = 1 << TIER_FAN_LEVEL,
  TIER_STRIP_RUNS_LEVEL = 7 /* runs of rows that one thread takes at most, along columns: see columns.h */
};

/* Why a kernel refused its call: a bad offset, or more segments than fit. */
typedef struct tier_gpu_fault {
  int64_t cut; /* the job's, or TIER_CUT_NONE for no fault */
  int64_t index;
  int64_t value;
  int64_t limit;
} tier_gpu_fault;

/* What a survey found out about the call that follows it. */
typedef struct tier_gpu_findings {
  uint64_t bad;     /* ~index of the first bad offset, or the count of segments that do not fit */
  uint64_t notable; /* the kernel has more to do: `tiles` has empty segments to write */
} tier_gpu_findings;

/* Lives in device memory, and starts as zeros. Since the epoch is here and not in the arguments,
 * a launch that a graph replays gets a new one. Each launch leaves it ready for the next. It may grow at its end. */
typedef struct tier_gpu_control {
  uint64_t ticket; /* the epoch, then 32 bits that count the blocks that have started */
  /* For even and odd epochs. Reading them from the line of the ticket would hold up its takers. */
  alignas(128) tier_gpu_findings findings[2];
  tier_gpu_fault faults[2]; /* of queued calls, and of the call that the host is waiting for */
} tier_gpu_control;

/* The segments around the start of a tile. */
typedef struct tier_tile_mark {
  int64_t segments; /* that start before it */
  int64_t previous; /* where the last of those starts */
  int64_t next;     /* where the next one starts, or the end of the items */
} tier_tile_mark;

/* One pass over columns: see columns.h. */
typedef struct tier_column_pass {
  void *items;    /* a dense array in place of the job's input and output, or NULL */
  void *totals;   /* one for each whole strip */
  int64_t length; /* of the columns */
  int64_t strips; /* that this pass works on, in each column */
  int32_t strip_level;
  bool upward;
} tier_column_pass;

/* Where the blocks of a launch take their tickets and publish their totals. */
typedef struct tier_ledger {
  tier_gpu_control *control; /* NULL if no block waits for another, and nothing was surveyed */
  uint64_t *totals;          /* words that carry an epoch's tag in their high half */
  int64_t length;            /* of `totals`: a power of two */
} tier_ledger;

typedef struct tier_gpu_args {
  alignas(64) tier_ledger ledger;
  tier_gpu_fault *fault;
  tier_tile_mark *marks; /* tiles + 1 of them, for offsets, heads and keys */
  uint32_t *heads;       /* for heads and keys: a bit for each item of each tile, and a word more */
  int64_t begin, end;    /* the items to work on */
  int64_t tiles;
  int32_t tile_level;
  int32_t tiles_ahead; /* how far to prefetch; 0: not at all */
  tier_carry carry;    /* a stream's, if it has slots: the items are then one aligned block */
  tier_column_pass pass;
  uint64_t reserved[4]; /* zero: room for what an older kernel may safely ignore */
  tier_job job;
  /* The initial and the absent item follow. */
} tier_gpu_args;

/* Where the totals of 32^tier tiles start, counted in items. */
TIER_INLINE uint32_t tier_totals_before(uint32_t tiles, int tier) {
  /* The tiers above the first share one size, so that this needs no loop. */
  return tier ? tiles + 1 + (uint32_t)(tier - 1) * ((tiles >> TIER_FAN_LEVEL) + 1) : 0;
}

#endif
