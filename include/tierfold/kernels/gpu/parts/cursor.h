/* How a warp of a scan goes through the items of its window's segments, staging as many at a time as it has room for.
 * Items count from where the window's segments start, in the job's direction. Only the last segment can be too long for
 * a window, so those counts are small. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_CURSOR_H
#define TIERFOLD_KERNELS_GPU_PARTS_CURSOR_H

#include "stage.h"
#include "windows.h"

/* The low bits of the bound after the window's first `nth` segments, in the job's direction. An offset's are not
 * touched on their way, so that a warp can go on while they load. The whole warp calls it. */
TIER_DEVICE uint32_t tier_edge_of(const tier_job *job, const tier_segments *segments, int nth) {
  nth = tier_fewer(nth, segments->count);
  if (job->reverse) nth = segments->count - nth;
  if (job->cuts.kind != TIER_CUT_OFFSETS) return (uint32_t)tier_segment_start(job, segments, nth);
  return (uint32_t)tier_read_bits(job->cuts.marks + (segments->first + nth) * job->cuts.mark_size, 4);
}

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
    tier_prefetch_range(job->in.data + bounds.low * job->in.size, job->in.data + bounds.high * job->in.size, false);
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

/* A lane's run in a round. */
typedef struct tier_ragged_run {
  int start;
  int live;   /* its segment's items from there on; 0 if the lane has no run */
  int number; /* among its segment's runs; 0 if it has none */
  int length; /* of that segment */
} tier_ragged_run;

/* The runs of 2^level items from number `done` on, of the `all` that 32 segments are cut into. Each lane brings one
 * segment's length and start, and the runs up to its end. A round takes whole segments, or 32 runs of a longer one. */
TIER_DEVICE tier_ragged_run tier_find_run(int so_far, int length, int start, int done, int all, int level) {
  const int lane = tier_lane_in_warp(), owner = tier_find_owner(so_far, done + lane);
  const int end = tier_from_lane(so_far, owner) - done; /* the lane after that segment's last */
  tier_ragged_run run;
  run.length = tier_from_lane(length, owner);
  run.number = lane - end + ((run.length - 1) >> level) + 1;
  run.start = tier_from_lane(start, owner) + run.number * (1 << level);
  run.live = run.length - run.number * (1 << level);
  if (done + lane >= all || (end > TIER_WARP && run.number < lane)) run.live = run.number = 0;
  return run;
}

#endif
