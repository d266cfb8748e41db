/* What the launcher needs of CUDA, HIP or the lockstep executor. CUDA and HIP are modules, loaded
 * on request, that export one such table. Functions return NULL, or the text of an error. */
#ifndef TIERFOLD_GPU_PLATFORM_H
#define TIERFOLD_GPU_PLATFORM_H

#include <tierfold/kernels/gpu/args.h>

#include "core/exact.h"
#include "core/items.h"
#include "gpu/direct/args.h"
#include "gpu/quick/args.h"

enum {
  TIER_OFFSETS_AT_ONCE = 8, /* that a thread of survey_offsets checks */
  TIER_JOIN_THREADS = 512   /* in a block of join_runs */
};

/* How many runs start in a tile, and where in it the first and the last do. */
typedef struct tier_tile_heads {
  alignas(8) uint32_t count;
  uint16_t first, last;
} tier_tile_heads;

/* The exact sum of a segment that spans tiles, kept at the tile where it starts. */
typedef struct tier_shared_sum {
  tier_exact sum;
  uint64_t pieces_done;
} tier_shared_sum;

typedef struct tier_exact_args {
  tier_gpu_args common;
  uint64_t init;
  tier_shared_sum *sums;
} tier_exact_args;

typedef enum tier_residence { TIER_ON_HOST, TIER_ON_THIS_GPU, TIER_ON_OTHER_GPU } tier_residence;

/* The kernels that serve every operator. The surveys take a tier_gpu_args. */
typedef struct tier_shared_kernels {
  const char *(*launch)(const void *kernel, uint32_t blocks, uint32_t threads, void *args, void *queue);
  const void *survey_offsets;
  const void *survey_runs;
  const void *join_runs;
  const void *exact;
} tier_shared_kernels;

typedef struct tier_platform {
  const char *version; /* of the library that it was built with */
  const tier_gpu_kernel *(*kernel)(tier_kernel_id id);
  const tier_quick_kernels *(*quick_kernels)(tier_kernel_id id);
  const tier_direct_kernels *(*direct_kernels)(tier_kernel_id id);
  const tier_shared_kernels *(*shared_kernels)(void);

  /* Checks that GPU `number` can run the kernels, and describes it. */
  const char *(*probe)(int number, char *description, size_t size);
  /* Makes a GPU this thread's current one, and sets *number to the one that was. */
  const char *(*swap_gpu)(int *number);
  tier_residence (*locate)(const void *address, int number);
  bool (*is_capturing)(void *queue);

  /* These neither use nor wait for any of the caller's queues, so they work during a capture. */
  const char *(*allocate)(void **address, size_t size, bool zeroed);
  void (*release)(void *address);
  /* Host memory that kernels can write, at the same address. */
  const char *(*allocate_pinned)(void **address, size_t size);
  void (*release_pinned)(void *address);

  const char *(*copy)(void *to, const void *from, size_t size, void *queue);
  const char *(*clear)(void *address, size_t size, void *queue);
  const char *(*wait)(void *queue);
} tier_platform;

#ifdef __cplusplus
extern "C" {
#endif
/* Each platform's build of kernels.c and shared_kernels.c defines these. */
const tier_gpu_kernel *tier_built_in_kernel(tier_kernel_id id);
const tier_quick_kernels *tier_built_in_quick(tier_kernel_id id);
const tier_direct_kernels *tier_built_in_direct(tier_kernel_id id);
const tier_shared_kernels *tier_the_shared_kernels(void);
#ifdef __cplusplus
}
#endif

#endif
