/* The lockstep executor: runs a kernel written with simt.h on the CPU, and reports what a GPU would get
 * silently wrong. docs/kernels.md is the manual. */
#ifndef TIERFOLD_LOCKSTEP_H
#define TIERFOLD_LOCKSTEP_H

#include "tierfold.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tier_recording tier_recording;

/* Zero means the default throughout. The struct grows into `reserved`, which must be zero. */
typedef struct tier_lockstep_config {
  int32_t grid[3];           /* blocks along x, y and z; 0 counts as 1 */
  int32_t block[3];          /* threads along x, y and z, 1024 at most in all; 0 counts as 1 */
  int32_t wave_size;         /* 32 (the default) or 64 */
  int32_t resident_blocks;   /* how many blocks run at once: 1 to 16, by default 4 */
  uint64_t seed;             /* shuffles the order of blocks, waves and lanes; 0 takes them in index order */
  tier_recording *recording; /* receives the steps of block 0, in place of what it held */
  uint64_t reserved[4];
} tier_lockstep_config;

/* Runs `kernel`, a TIER_KERNEL_ADDRESS(), over the grid, and returns when it is done. `args` points to the
 * kernel's struct. The same config gives the same schedule. Each thread has 256 KiB of stack, and the
 * default float mode. Several host threads may launch at once; a kernel may not.
 *
 * A kernel that misuses a collective, or deadlocks, is stopped with TIER_ERROR_DEVICE, and tier_last_error()
 * names the block, the lanes and the source line. */
TIER_API tier_status tier_lockstep_launch(const void *kernel, const void *args, const tier_lockstep_config *config);

#ifdef __cplusplus
}
#endif

#endif
