/* The tables through which the library calls an operator's kernels, built in or a user's.
 * A user's program holds its tables compiled in, so a change to anything that they share with the
 * library takes a new TIER_KERNEL_ABI, and the library goes on serving the old one. What only the
 * built-in kernels offer or need is therefore not here, but with their back end. */
#ifndef TIERFOLD_KERNELS_TABLE_H
#define TIERFOLD_KERNELS_TABLE_H

#include "carry.h"

enum { TIER_KERNEL_ABI = 1 };

/* The name of a template's function for the operator TIER_NAME. */
#define TIER_OWN(name) TIER_JOIN(tier_##name##_of_, TIER_NAME)

/* Consecutive segments: segment s is the items [bounds[s], bounds[s + 1]). */
typedef struct tier_batch {
  const int64_t *bounds;
  int64_t count;
  const void *init; /* may be NULL */
  const void *absent;
  bool prefetch; /* a hint that the items are in no near cache */
} tier_batch;

/* CPU kernels work on dense items. `in` and `out` are the same or apart. */
typedef struct tier_cpu_kernel tier_cpu_kernel;
struct tier_cpu_kernel {
  /* out[i] = left[i] + right[i]; `out` may be `right`. */
  void (*combine)(const tier_cpu_kernel *kernel, const void *left, const void *right, void *out, int64_t count);
  /* Both add the items to the carry. An exclusive scan leaves an absent prefix to its caller. */
  void (*reduce)(const tier_cpu_kernel *kernel, tier_carry *carry, const void *in, int64_t count, bool prefetch);
  void (*scan)(const tier_cpu_kernel *kernel, tier_carry *carry, const void *in, void *out, int64_t count,
               bool exclusive);
  /* `in` is the batch's first item, and `out` its first result. Both functions may be NULL. */
  void (*reduce_batch)(const tier_batch *batch, const void *in, void *out);
  void (*scan_batch)(const tier_batch *batch, const void *in, void *out, bool exclusive);
};

typedef enum tier_platform_id { TIER_ON_LOCKSTEP, TIER_ON_CUDA, TIER_ON_HIP } tier_platform_id;

typedef struct tier_gpu_kernel {
  int32_t platform;    /* a tier_platform_id */
  int16_t tile_level;  /* a tile is 2^tile_level items */
  int16_t strip_level; /* and a strip of a column at most 2^strip_level */
  /* Queues a kernel through the runtime that it was compiled with. Returns NULL, or what failed. */
  const char *(*launch)(const void *kernel, uint32_t blocks, uint32_t threads, void *args, void *queue);
  const void *tiles;
  const void *columns;
} tier_gpu_kernel;

/* What tier_operator.kernels points to. Entry 1 of each pair has the operands swapped. */
typedef struct tier_custom_kernels {
  int32_t abi;
  int32_t item_alignment;
  const tier_cpu_kernel *cpu[2];
  const tier_gpu_kernel *gpu[2];
} tier_custom_kernels;

#endif
