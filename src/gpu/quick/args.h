/* The quick kernels take the commonest job, one dense vector of numbers, with less around it than the tile
 * kernel has. This is what they share with their launcher. */
#ifndef TIERFOLD_GPU_QUICK_ARGS_H
#define TIERFOLD_GPU_QUICK_ARGS_H

#include <tierfold/kernels/gpu/args.h>

/* Two more types of input, beside those of tier_type: floats whose NaNs the operator passes over. */
enum { TIER_F32_SKIPPING = TIER_F64 + 2, TIER_F64_SKIPPING };

enum {
  /* In a block of a reduce or a short scan, and the most blocks in their launch, so that a block reads
   * all the others' totals in one step. */
  TIER_QUICK_THREADS = 512,
  TIER_QUICK_LOADS = 4, /* chunks that a thread of a reduce has in flight */
  TIER_QUICK_RUN = 8,   /* a run of a long scan has the bytes of so many of the kernel's items */
  TIER_QUICK_STEP_BYTES = 32 * TIER_QUICK_LOADS * TIER_CHUNK,
  TIER_QUICK_MOST_STEPS = TIER_QUICK_RUN * TIER_QUICK_THREADS, /* in a block of a tree reduce */
  TIER_SHORT_RUN_BYTES = 2 * TIER_CHUNK,
  TIER_SHORT_TILE_BYTES = TIER_QUICK_THREADS * TIER_SHORT_RUN_BYTES,
  TIER_LONG_TILE_BYTES = 64 * 1024
};

typedef struct tier_quick_args {
  tier_ledger ledger;
  const char *in;
  char *out;
  int64_t count;
  uint64_t start; /* the bytes of the initial value, or else of the absent one */
  tier_form form;
  int32_t in_size, out_size;
  int32_t level; /* a block of a tree reduce takes 2^level steps */
  int32_t ahead; /* how many tiles ahead a long scan prefetches */
  bool exclusive, has_init;
} tier_quick_args;

/* An operator's quick kernels, any of which may be NULL. */
typedef struct tier_quick_kernels {
  const void *tree_reduce, *free_reduce, *short_scan, *long_scan;
  /* Bit t: they take inputs of type t. A scan's output has that type too. */
  uint32_t reduced_types, scanned_types;
} tier_quick_kernels;

#endif
