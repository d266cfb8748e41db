/* The lockstep executor: runs a kernel written with simt.h on the CPU, and reports what a GPU would get
 * silently wrong. docs/kernels.md is the manual. */
#ifndef TIERFOLD_LOCKSTEP_H
#define TIERFOLD_LOCKSTEP_H

#include <stdio.h>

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

/* ---- Recordings ---- */

/* A recording holds the shuffles, ballots, block barriers and notes of block 0, up to 256 for each thread.
 * One launch uses it at a time. After a fault it holds the steps that led there. */
TIER_API tier_status tier_recording_create(tier_recording **recording);

/* NULL is allowed. */
TIER_API void tier_recording_destroy(tier_recording *recording);

enum { TIER_VALUE_TEXT_SIZE = 64 };

/* Writes a recorded value as a string of less than TIER_VALUE_TEXT_SIZE bytes. A struct has the type TIER_OPAQUE,
 * and at most its first 64 bytes are kept. */
typedef void tier_value_formatter(char *text, tier_type type, const void *value, size_t size);

typedef enum tier_drawing { TIER_DRAW_TABLE = 1, TIER_DRAW_SVG = 2 } tier_drawing;

/* Draws the threads as columns and the steps as rows. Without a `formatter`, floats get six digits and structs
 * show their first bytes. As with fprintf(), a failed write is left for the caller to find on `stream`. */
TIER_API tier_status tier_recording_draw(const tier_recording *recording, tier_drawing drawing,
                                         tier_value_formatter *formatter, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
