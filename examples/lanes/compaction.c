/* Stream compaction in one pass: keeps the multiples of three, in order. A block's scan gives each kept item its
 * place within the tile, and each tile waits for the count of those before it. */
#include <tierfold/block.h>

#include "launch.h"

enum { COUNT = 10000, THREADS = 128, TILES = (COUNT + THREADS - 1) / THREADS };

typedef struct {
  int32_t next_tile;
  uint64_t kept_so_far[TILES]; /* plus one, so that 0 means "not yet known" */
} progress;

typedef struct {
  const int32_t *in;
  int32_t *out;
  progress *shared;
} compaction_args;

TIER_KERNEL(compact, compaction_args, args, THREADS) {
  TIER_SHARED(int32_t, tile, 1);
  TIER_SHARED(uint64_t, before, 1);
  tier_block block = tier_block_of(THREADS);

  /* Blocks start in no set order. With tiles taken by ticket, none waits for a block that has not started. */
  if (block.rank == 0) *tile = tier_atomic_add_i32(&args->shared->next_tile, 1);
  tier_block_barrier();
  int i = *tile * THREADS + block.rank;
  bool keep = i < COUNT && args->in[i] % 3 == 0;
  tier_scan_i32 place = tier_block_scan_sum_i32(block, keep);

  if (block.rank == 0) {
    uint64_t *counts = args->shared->kept_so_far, known = 1;
    while (*tile > 0 && (known = tier_load_relaxed(&counts[*tile - 1])) == 0) tier_pause();
    tier_store_relaxed(&counts[*tile], known + (uint64_t)place.aggregate);
    *before = known - 1;
  }
  tier_block_barrier();
  if (keep) args->out[*before + place.exclusive] = args->in[i];
}

int main(int argc, char **argv) {
  launch_start(argc, argv);
  int32_t *in = (int32_t *)launch_allocate(COUNT * sizeof *in), *out = (int32_t *)launch_allocate(COUNT * sizeof *out);
  for (int i = 0; i < COUNT; i++) in[i] = i * 7919 % 10007;
  compaction_args args = {in, out, (progress *)launch_allocate(sizeof(progress))};
  launch(TIER_KERNEL_ADDRESS(compact), TILES, THREADS, &args);

  uint64_t kept = 0;
  for (int i = 0; i < COUNT; i++)
    if (in[i] % 3 == 0) require(out[kept++] == in[i], "an item is missing or out of order");
  require(args.shared->kept_so_far[TILES - 1] == kept + 1, "the count is wrong");
  printf("kept %d of %d\n", (int)kept, COUNT);
  launch_free(in);
  launch_free(out);
  launch_free(args.shared);
  return 0;
}
