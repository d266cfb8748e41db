/* How a warp of a scan goes through the items of its window's segments, staging as many at a time as it has room for.
 * Items count from where the window's segments start, in the job's direction. Only the last segment can be too long for
 * a window, so those counts are small. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_CURSOR_H
#define TIERFOLD_KERNELS_GPU_PARTS_CURSOR_H

#include "stage.h"
#include "windows.h"

typedef struct tier_cursor {
  int64_t origin; /* the bound from which items count */
  int end;        /* of them all */
  int staged;     /* the item that element 0 stands for */
  int done;       /* the items before this one have been worked on */
  tier_part part; /* what is in shared memory */
} tier_cursor;

TIER_DEVICE tier_cursor tier_open_cursor(const tier_gpu_args *args, tier_segments *segments) {
  const tier_job *job = &args->job;
  const tier_bounds bounds = tier_bound_window(args, segments);
  const int length = (int)(bounds.high - bounds.low);
  if (!tier_lane_in_warp() && length > 1 << args->part_level && args->inputs[0].is_dense && job->in.items.stride > 0)
    tier_prefetch_range(job->in.data + bounds.low * job->in.size, job->in.data + bounds.high * job->in.size);
  const tier_cursor cursor = {job->reverse ? bounds.high : bounds.low, length, 0, 0, {0, 0, 0, 0, 1, 0}};
  return cursor;
}

/* Stores the outputs that are in shared memory. */
TIER_DEVICE void tier_flush(const tier_gpu_args *args, const tier_cursor *cursor, char *shared) {
  tier_part part = cursor->part;
  part.live = cursor->done - cursor->staged;
  if (part.live > part.skipped) tier_store_part(args, args->job.out.data, part, shared, TIER_RAGGED);
}

/* Goes on to `end`, which is at most a run for each lane further, and stages the items up to there if it must. */
TIER_DEVICE void tier_reach(const tier_gpu_args *args, tier_cursor *cursor, char *shared, int end, bool takes_second) {
  const tier_job *job = &args->job;
  if (end > cursor->staged + cursor->part.live) {
    tier_flush(args, cursor, shared);
    tier_meet_warp();
    tier_part *part = &cursor->part;
    part->item = job->reverse ? cursor->origin - 1 - cursor->done : cursor->origin + cursor->done;
    /* Leaving a few elements unused lets the rest move as aligned chunks. */
    const bool are_dense = args->inputs[0].is_dense && args->out.is_dense &&
                           (!takes_second || args->inputs[1].is_dense || !args->inputs[1].unit);
    part->skipped = 0;
    if (are_dense && end - cursor->done + TIER_CHUNK <= 1 << args->part_level && !job->reverse &&
        job->in.items.stride > 0)
      part->skipped = (int)((uintptr_t)(job->in.data + part->item * job->in.size) % TIER_CHUNK) >>
                      tier_lowest_lane((tier_mask)job->in.size);
    part->item -= part->skipped;
    cursor->staged = cursor->done - part->skipped;
    part->live = tier_fewer(cursor->end - cursor->staged, 1 << args->part_level);
    tier_load_part(args, *part, shared, TIER_RAGGED, takes_second);
    tier_await_part();
  }
  cursor->done = end;
}

#endif
