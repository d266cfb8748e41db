/* What the launcher hands to a device kernel, and the scratch memory that they share. docs/architecture.md explains the
 * words: a block's tile is made of warps' parts, a part of lanes' strips, and a strip of runs. */
#ifndef TIERFOLD_KERNELS_GPU_ARGS_H
#define TIERFOLD_KERNELS_GPU_ARGS_H

#include "../table.h"

enum {
  TIER_WARP_LEVEL = 5,
  TIER_WARP = 1 << TIER_WARP_LEVEL,
  TIER_CHUNK = 16, /* bytes in the widest access that a thread can make */
  TIER_LONGEST_RUN = 32,
  TIER_STRIP_BYTES = 256, /* the most that a lane has in shared memory: more hides latency, and fewer blocks fit */
  /* With a chunk between strips, so that neighbouring lanes reach different banks. */
  TIER_STRIPS_BYTES = TIER_WARP * (TIER_STRIP_BYTES + TIER_CHUNK),
  TIER_PART_BYTES = TIER_STRIPS_BYTES + 3 * TIER_CHUNK, /* and a spare chunk for each input and the mask */
  TIER_HEADS_LEVEL = 11,                                /* a window of heads is 64 bits for each lane */
  /* In a window of other segments, a segment is as much work as so many items. */
  TIER_SEGMENT_WEIGHT = 4,
  TIER_COUNTER_LEVELS = 3, /* of the runs in a strip */
  TIER_WALKERS = 128,      /* threads in a block of a walk */
  TIER_PIECE_LEVEL = 8,    /* what a thread walks: longer pieces leave fewer totals, and make one thread later */
  TIER_WALK_FAN_LEVEL = 4, /* the totals that a thread then joins in its registers */
  TIER_FEW_DIMENSIONS = 8, /* travel with the arguments, and more take a launch of their own */
  TIER_NARROW_DIMENSIONS = 3
};

TIER_INLINE int64_t tier_least(int64_t a, int64_t b) { return a < b ? a : b; }
TIER_INLINE int64_t tier_ceil_shift(int64_t count, int level) { return (count + ((int64_t)1 << level) - 1) >> level; }

/* The bits in a digit of parts/look_back.h. A warp reads a fan's totals for all of its columns at once. */
TIER_INLINE int tier_fan_level(int column_level) {
  return column_level < TIER_WARP_LEVEL ? TIER_WARP_LEVEL - column_level : 1;
}

/* A GPU takes some hundred instructions for a division, so kernels multiply by a reciprocal from the host. */
typedef struct tier_divisor {
  uint64_t reciprocal; /* 2^(63 + level) over the divisor, rounded down, and 1 more */
  int level;           /* of the divisor, rounded up */
} tier_divisor;

/* A dimension of a tier_steps, other than its slowest. */
typedef struct tier_gpu_dimension {
  tier_divisor divisor;
  int64_t stride;
  uint64_t jump; /* the bytes that a step of the next dimension adds to all the steps of this one */
} tier_gpu_dimension;

/* The same in elements, at a quarter of the instructions. With several dimensions, indices and offsets have 31 bits. */
typedef struct tier_narrow_steps {
  int64_t stride; /* of the fastest dimension */
  int8_t count;   /* of the others; -1 if the bits are not enough */
  uint8_t shifts[TIER_NARROW_DIMENSIONS];
  struct {
    uint32_t reciprocal; /* of how many indices make one step of it */
    uint32_t jump;
  } dimensions[TIER_NARROW_DIMENSIONS];
} tier_narrow_steps;

/* Why a kernel refused its call: a bad offset or index, or more segments than fit. */
enum { TIER_BAD_ORDER = -1 };
typedef struct tier_gpu_fault {
  int64_t cut; /* the job's, TIER_BAD_ORDER, or TIER_CUT_NONE for no fault */
  int64_t index, value, limit;
} tier_gpu_fault;

/* Lives in device memory, and starts as zeros. Each call leaves it ready for the next, so a graph can replay it. */
typedef struct tier_gpu_control {
  uint64_t ticket; /* the epoch, then 32 bits that count the tickets taken in it */
  /* What a survey found. Reading it from the line of the ticket would hold up the takers of that. */
  alignas(128)
      uint64_t bad; /* ~index of the first bad group or offset, which the order follows; or a count that does not fit */
  uint64_t listed;  /* tiles */
  tier_gpu_fault fault; /* of a call that the host is waiting for */
} tier_gpu_control;

/* Where the blocks of a launch take their tickets and publish their totals. */
typedef struct tier_ledger {
  tier_gpu_control *control; /* NULL if no block waits for another, and nothing was surveyed */
  uint64_t *totals;          /* words that carry an epoch's tag in their high half */
  int64_t length;            /* of `totals`: a power of two */
  int64_t fans;              /* the slot from which the totals of whole fans lie */
} tier_ledger;

/* The part of a segment that one tile takes, or several whole lines. */
typedef struct tier_piece {
  int64_t segment;
  int64_t begin, length; /* of the segment */
  uint32_t index;        /* of the tile in it */
  uint32_t first_total;  /* where the segment's first tile publishes */
} tier_piece;

/* A stretch of items, whose segments one warp takes: those that start in it. */
typedef struct tier_window {
  int64_t first;          /* of those segments */
  int64_t end, last_head; /* for heads and keys: where the last of them ends, and where the one before them starts */
} tier_window;

/* How an array lies in a warp's shared memory, and how it gets there: see parts/stage.h. */
typedef struct tier_staging {
  int base;     /* bytes from the start of each strip */
  int unit;     /* bytes in one access of a gather; 0 if the array is not staged */
  int group;    /* it takes 2^group neighbouring elements at once */
  int is_dense; /* a part is one stretch of memory, in either direction, and needs no gather */
  /* For a gather, see parts/gather.h: */
  int low, high;  /* a stretch runs through these bits [low, high) of its elements' numbers */
  int64_t stride; /* between the units of an even stretch */
  int is_even;    /* its units are evenly spaced in global memory */
  int by_lines;   /* and so from line to line, and not along one */
  int direction;  /* of its indices: 1 or -1 */
  /* Or unless this is 0, a stretch goes through a period of items, and 2^across_level lanes each take another. In a
   * transposed array those are neighbours in memory. */
  int period, across_level;
  int64_t row; /* the extent of the fastest dimension, whose rows are the periods if the stretches are even */
  tier_divisor by_row;
  tier_narrow_steps steps; /* of a stretch */
} tier_staging;

enum { TIER_FIRST_INPUT, TIER_SECOND_INPUT, TIER_MASK_INPUT, TIER_INPUTS };

/* Where a tile kernel finds its pieces. */
typedef enum tier_source {
  TIER_FROM_SHAPE, /* lines, or segments of one length */
  TIER_FROM_LIST,  /* the long segments that a survey listed; its blocks take tiles until none is left */
  TIER_FROM_CHUNK  /* the aligned blocks of a stream's chunk */
} tier_source;

/* What the kernels of walk.h and lines.h take. */
typedef struct tier_walk {
  int fan_level;      /* of the totals that a launch joins, in pieces */
  bool totals_pieces; /* rather than segments */
  bool has_state_inits;
  /* A thread takes a team of lines, `span` apart, which lie evenly in every array. Each `block` of lines has `span`
   * teams. */
  int64_t teams, span, block;
  tier_divisor by_teams, by_span, by_length; /* the last is that of the cuts */
  /* For lines.h: the teams are cut into so many sheets of `sheet_blocks` blocks, at which the blocks take turns. */
  int64_t sheets, sheet_blocks;
  tier_divisor by_sheets;
  int64_t steps[TIER_VIEWS]; /* bytes from a team's line to the next */
  uint32_t packed;      /* a bit for each view in which a team's elements lie side by side, and are aligned as one */
  int64_t windows;      /* of a piece's length; 0 if a thread takes a whole segment */
  int64_t *owners;      /* for each window, the last segment that starts before it */
  void *totals;         /* for each window and line */
  const int64_t *found; /* NULL, or the count of segments */
  /* A wide stream's slots, its initial values, and each line's position. Where threads share a line they read a copy.
   */
  char *state;
  const char *old_state;
  int64_t pitch;
} tier_walk;

/* The two further arrays of adjoint.h, which lie as the job's `out` does. Both are NULL in any other call. */
typedef struct tier_adjoint {
  char *states, *products;
} tier_adjoint;

/* Sizes are levels: a strip is 2^strip_level items, and so on. The job's inner index is merged into its outer one. */
typedef struct tier_gpu_args {
  tier_ledger ledger;
  int source;       /* a tier_source */
  int column_level; /* lines that a warp takes side by side: a panel */
  int strip_level;
  int part_level;
  int tile_level;
  int line_level; /* a line is padded to this, or is the whole tile */
  int window_level;
  int pitch;              /* bytes from one strip to the next */
  int ahead;              /* how many tiles ahead to prefetch; 0: not at all */
  uint32_t tiles;         /* or the most that may be listed */
  uint32_t across;        /* the panels or segments that tiles take turns at */
  uint32_t tiles_of_line; /* or of a segment, where the source is the shape */
  tier_divisor by_across;
  tier_staging inputs[TIER_INPUTS], out;
  int64_t longest;  /* segment that a window takes whole */
  int64_t unlisted; /* the longest that a survey does not list */
  int64_t window_count;
  tier_window *windows;
  uint64_t *heads; /* a bit for each item of each window */
  tier_piece *list;
  tier_piece *dropped; /* for each window of a reduce, the segment that is too long for it and is not listed */
  tier_gpu_fault *fault;
  void *totals;               /* of the strips of folds, or of the pieces of long segments */
  int64_t fed_begin, fed_end; /* the items that a reduce of windows can read as chunks: see parts/feed.h */
  void *blocks; /* for a stream: its carry by level, then room for the total of each block; or the exact sums */
  tier_adjoint adjoint;
  tier_job job;
  alignas(16) char masked[32]; /* the item of an input that the mask leaves out */
  tier_walk walk;
  tier_gpu_dimension *many_dimensions; /* the job's; NULL if they are few */
  tier_gpu_dimension few_dimensions[TIER_FEW_DIMENSIONS];
} tier_gpu_args;

/* An operator's kernels get the plan's `init` and `empty` before those, in this many bytes each if they fit. */
enum { TIER_SMALL_VALUE = 32 };

/* Queues a kernel through the runtime that it was compiled with. Returns NULL, or what failed. One that `follows`
 * starts with tier_await_launch(), and may be started before the last has ended. */
typedef const char *tier_launcher(const void *kernel, uint32_t blocks, uint32_t threads, void *args, void *queue,
                                  bool follows);

typedef struct tier_gpu_kernels {
  uint8_t platform;    /* a tier_platform_id */
  uint8_t warps_level; /* in a block */
  uint8_t run_level;
  uint8_t team;                  /* lines that a thread of a walk takes */
  uint8_t least_strip_levels[2]; /* by verb */
  uint8_t most_strip_level, most_column_level;
  uint8_t narrowest_fed;       /* bytes in the narrowest input that is read as chunks; 0 if there is no direct reduce */
  uint8_t gather_level;        /* of the items that a lane of it gathers at once */
  uint8_t resident_directs[2]; /* by whether the lines are dense */
  uint8_t short_level;         /* of the longest line that a thread can take whole */
  uint8_t fan_level;           /* of the totals that a block of a reduce joins at once */
  uint8_t resident[2];         /* blocks of rows on a multiprocessor, by verb */
  int16_t most_lefts;          /* blocks that shared memory can list, for all columns together */
  int16_t value_size;          /* bytes for each of `init` and `empty` */
  tier_launcher *launch;
  const void *rows[2], *columns[2], *windows[2], *walks[2], *lines[2]; /* by verb */
  const void *vector, *directs[2], *folds, *fans, *strips;             /* the first scans, and the next reduce */
} tier_gpu_kernels;

#endif
