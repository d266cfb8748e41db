/* What the launcher needs of CUDA, HIP or the lockstep executor. CUDA and HIP are modules, loaded
 * on request, that export one such table. Functions return NULL, or the text of an error. */
#ifndef TIERFOLD_GPU_PLATFORM_H
#define TIERFOLD_GPU_PLATFORM_H

#include <tierfold/kernels/gpu/args.h>

#include "ops/exact.h"
#include "ops/table.h"

enum {
  TIER_SHARED_THREADS = 128, /* in a block of the kernels that serve every operator */
  TIER_SHARED_WARPS = TIER_SHARED_THREADS / TIER_WARP,
  TIER_OFFSETS_AT_ONCE = 8,     /* that a thread of their survey checks */
  TIER_CONVERTED_AT_ONCE = 4,   /* items of a thread */
  TIER_DIMENSIONS_AT_ONCE = 64, /* that the arguments of a launch have room for */
  TIER_SORT_THREADS = 256,
  TIER_SORT_TILE = 4096,
  TIER_MOST_DIGIT_BITS = 9 /* with more, a tile's items would leave in runs too short for a sector */
};

/* What the survey of heads knows of some windows. */
typedef struct tier_heads_seen {
  int64_t count, last;
} tier_heads_seen;

/* The exact sum of a segment that spans tiles, kept at the tile's worth of items where it starts. */
typedef struct tier_shared_sum {
  tier_exact sum;
  uint64_t pieces_done;
} tier_shared_sum;

/* What the kernel `set_dimensions` takes. A copy would not do, since a graph would read the host's at each replay. */
typedef struct tier_many_dimensions {
  tier_gpu_dimension *to;
  tier_gpu_dimension all[TIER_DIMENSIONS_AT_ONCE];
} tier_many_dimensions;

/* What the kernels of kernels/partition.h take. */
typedef struct tier_sort_pass {
  tier_gpu_control *control;
  int64_t items, tiles, groups;
  int shift, bits; /* of the digit */
  int key_size;
  const char *keys;
  const int32_t *indices; /* or other words that go with the keys; NULL for 0, 1, 2 and so on */
  uint32_t *sorted_keys;
  int32_t *sorted_indices;
  int32_t *counts; /* for each bin, one for each tile and their total */
  int32_t *offsets;
  bool spoils_offsets; /* if a group is bad, so that the launches that take them write nothing */
} tier_sort_pass;

/* The others take a tier_gpu_args alone. */
typedef struct tier_shared_kernels {
  tier_launcher *launch;
  const void *survey_offsets, *find_heads, *count_heads, *convert, *set_dimensions;
  const void *list_heads, *check_order, *end_survey;
  const void *count_digits, *scan_digits, *move_by_digit, *find_offsets;
} tier_shared_kernels;

struct tier_function_kernels;
struct tier_matmul_kernels;

typedef enum tier_residence { TIER_ON_HOST, TIER_ON_THIS_GPU, TIER_ON_OTHER_GPU } tier_residence;

/* A thread's stay on a GPU, for the length of a call. */
typedef struct tier_visit {
  int number;
  void *queue;
  bool skips_queue;
  /* enter() sets the rest. */
  uint64_t context;  /* changes when the GPU is reset, and all its memory is gone */
  uint64_t queue_id; /* unless it is capturing */
  bool is_capturing;
  bool has_moved;
  void *home; /* what was current before */
} tier_visit;

typedef struct tier_platform {
  const char *version; /* of the library that it was built with */
  const tier_gpu_kernels *(*kernels)(tier_operator_id id);
  const tier_shared_kernels *(*shared_kernels)(void);
  const struct tier_function_kernels *(*function_kernels)(void);
  const struct tier_matmul_kernels *(*matmul_kernels)(void);

  /* Checks that GPU `number` can run the kernels, and describes it. */
  const char *(*probe)(int number, int *multiprocessors, char *description, size_t size);
  /* Makes the GPU this thread's current one, until leave(). It may replace the queue with another name for it. */
  const char *(*enter)(tier_visit *visit);
  void (*leave)(const tier_visit *visit);
  tier_residence (*locate)(const void *address, const tier_visit *visit);

  /* These neither use nor wait for any of the caller's queues, so they work during a capture. */
  const char *(*allocate)(void **address, size_t size, bool zeroed);
  void (*release)(void *address);
  /* Host memory that kernels can write, at the same address. */
  const char *(*allocate_pinned)(void **address, size_t size);
  void (*release_pinned)(void *address);

  const char *(*copy)(void *to, const void *from, size_t size, void *queue);
  const char *(*clear)(void *address, size_t size, void *queue);
  const char *(*wait)(void *queue);
  const char *(*wait_for_all)(void); /* the queues of the current GPU */

  /* A mark stands after all that a queue has been given. *mark is made if it is NULL. */
  const char *(*set_mark)(void **mark, void *queue);
  bool (*has_passed)(void *mark);
  void (*release_mark)(void *mark);
  /* Makes a queue wait for a mark. NULL where a queue's id is never another's, so that one with the same id need not.
   */
  const char *(*follow_mark)(void *mark, void *queue);
  /* Has `release` called, on any thread, when the graph that the queue is capturing can run no more. NULL where the
   * runtime cannot tell. */
  const char *(*watch_graph)(void *queue, void (*release)(void *), void *argument);
} tier_platform;

#ifdef __cplusplus
extern "C" {
#endif
/* Each platform's build of kernels/ defines these. */
#define TIER_DECLARE_KERNELS(name)                                                                                     \
  const tier_gpu_kernels *tier_gpu_kernels_##name##32(void), *tier_gpu_kernels_##name##64(void);
TIER_OPERATORS(TIER_DECLARE_KERNELS)
const tier_gpu_kernels *tier_built_in_kernels(tier_operator_id id);
const tier_shared_kernels *tier_the_shared_kernels(void);
const struct tier_function_kernels *tier_the_function_kernels(void);
const struct tier_matmul_kernels *tier_the_matmul_kernels(void);
#ifdef __cplusplus
}
#endif

#endif
