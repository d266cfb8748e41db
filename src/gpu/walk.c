/* The launches of a walk: those that turn its cuts into checked offsets, and those of kernels/gpu/walk.h and lines.h.
 */
#include "core/error.h"
#include "gpu/device.h"

enum {
  /* With so many lines for each multiprocessor, a thread takes all of a stream's chunk. */
  ENOUGH_LINES = 1024,
  /* Only the GPU knows how many segments heads make, and blocks that have none still cost time. */
  MOST_BLOCKS_FOR_HEADS = 64,
  SHORTEST_SHEET = 32 /* blocks. Shorter sheets are written at nearly the same time as it is */
};

/* The parts of the call's plain scratch. They are laid out twice: to learn their size, and then in the memory. */
typedef struct parts {
  char *start;
  size_t size;
  int64_t *listed;
  char *old_state;
} parts;

static void *take(parts *all, int64_t count, size_t size) {
  const size_t at = all->size;
  all->size += ((size_t)count * size + 255) & ~(size_t)255;
  return all->start ? all->start + at : NULL;
}

static void lay_out(tier_gpu_call *call, parts *all) {
  tier_gpu_args *args = &call->args;
  const tier_job *job = &args->job;
  all->size = 0;
  if (tier_has_heads(&job->cuts)) {
    args->heads = take(all, args->window_count * TIER_WARP, sizeof(uint64_t));
    args->windows = take(all, args->window_count + 1, sizeof(tier_window));
    all->listed = take(all, tier_least(job->cuts.count, job->items) + 2, sizeof(int64_t));
  }
  args->walk.owners = take(all, args->walk.windows, sizeof(int64_t));
  args->walk.totals = take(all, args->walk.windows * job->outer, (size_t)call->plan->item_size);
  if (args->walk.state && args->walk.windows) all->old_state = take(all, 1, tier_state_size(call->plan->wide));
}

static tier_status reserve(tier_gpu_call *call, parts *all) {
  tier_gpu_args *args = &call->args;
  const tier_job *job = &args->job;
  args->unlisted = INT64_MAX;
  args->window_level = TIER_HEADS_LEVEL;
  args->window_count = tier_has_heads(&job->cuts) ? ((job->items - (job->items > 0)) >> TIER_HEADS_LEVEL) + 1 : -1;
  *all = (parts){0};
  lay_out(call, all);
  if (all->size) TIER_TRY(tier_reserve_plain(call, all->size, &all->start));
  lay_out(call, all);
  if (job->cuts.kind < TIER_CUT_OFFSETS) return TIER_OK;
  TIER_TRY(tier_reserve_totals(call, args->window_count / TIER_SHARED_THREADS + 1, 0, sizeof(tier_heads_seen)));
  return tier_reserve_fault(call);
}

/* Leaves the job with offsets that are sound, unless the call is refused. */
static tier_status survey(tier_gpu_call *call, const parts *all) {
  tier_gpu_args *args = &call->args;
  tier_cuts *cuts = &args->job.cuts;
  if (!tier_has_heads(cuts)) return cuts->kind == TIER_CUT_OFFSETS ? tier_survey_offsets_of(call) : TIER_OK;
  args->blocks = all->listed + 1;
  args->walk.found = all->listed;
  TIER_TRY(tier_survey_heads(call));
  TIER_TRY(tier_launch_shared(call, call->gpu->platform->shared_kernels()->list_heads,
                              (args->window_count - 1) / TIER_SHARED_WARPS + 1));
  *cuts = (tier_cuts){TIER_CUT_OFFSETS, TIER_I64, 8, cuts->count, .marks = args->blocks};
  return TIER_OK;
}

/* Lists how each array moves from a line to the one `apart` on. Returns for how many such steps all do so. */
static int64_t steps_from(tier_job *job, int64_t apart, int64_t *strides) {
  int64_t extent = job->outer / apart;
  for (int i = 0; i < TIER_VIEWS; i++) {
    const tier_view *view = tier_view_at(job, i);
    const tier_dimension step = view->data || i == TIER_VIEW_LINES
                                    ? tier_dimension_from(job, &view->outer, job->outer, apart)
                                    : (tier_dimension){extent, 0};
    extent = tier_least(extent, step.extent);
    strides[i] = step.stride;
  }
  return extent;
}

/* Whether the elements of so many neighbouring lines of an array of numbers can be one access. */
static bool packs(const tier_job *job, const tier_view *view, int64_t count) {
  const tier_dimension lines = tier_dimension_from(job, &view->outer, job->outer, 1);
  const uint64_t places =
      (uintptr_t)view->data | tier_stride_bits(job, &view->outer, 1) | tier_stride_bits(job, &view->items, 0);
  return view->data && lines.stride == view->size && lines.extent % count == 0 &&
         places % (uint64_t)tier_least(count * view->size, TIER_CHUNK) == 0;
}

static bool form_packed_teams(tier_gpu_args *args, int64_t most) {
  tier_job *job = &args->job;
  tier_walk *walk = &args->walk;
  if (job->in.type == TIER_OPAQUE || !packs(job, &job->in, most) || steps_from(job, 1, walk->steps) % most)
    return false;
  walk->teams = job->outer / most;
  walk->span = 1;
  walk->block = most;
  for (int i = TIER_VIEW_IN; i <= TIER_VIEW_SECOND; i++)
    walk->packed |= (uint32_t)packs(job, tier_view_at(job, i), most) << i;
  return true;
}

/* Forms teams of neighbours if they pack. Else it takes the dimension of the lines that leaves the fewest teams, and of
 * those the slowest. */
static void form_teams(tier_gpu_args *args, int64_t most, bool may_pack) {
  tier_job *job = &args->job;
  tier_walk *walk = &args->walk;
  walk->packed = 0;
  if (may_pack && most > 1 && job->outer && form_packed_teams(args, most)) return;
  walk->teams = walk->span = walk->block = job->outer;
  for (int64_t apart = 1, extent; most > 1 && apart < job->outer; apart *= extent) {
    int64_t strides[TIER_VIEWS];
    extent = steps_from(job, apart, strides);
    const int64_t spacing = (extent - 1) / most + 1, teams = job->outer / extent * spacing;
    if (teams > walk->teams + walk->teams / 16) continue;
    walk->teams = teams;
    walk->span = spacing * apart;
    walk->block = extent * apart;
    for (int i = 0; i < TIER_VIEWS; i++) walk->steps[i] = spacing * strides[i];
  }
}

/* Each line has so many tasks, at most. */
static tier_status launch_tasks(tier_gpu_call *call, const void *kernel, int64_t tasks) {
  tier_walk *walk = &call->args.walk;
  form_teams(&call->args, kernel == call->kernels->fans ? 1 : call->kernels->team,
             call->args.job.cuts.order != NULL); /* a walk in index order is slower when packed */
  if (call->plan->id == TIER_ID_EXACT) walk->teams *= TIER_WARP;
  walk->by_teams = tier_divisor_of(walk->teams);
  walk->by_span = tier_divisor_of(walk->span);
  const int64_t blocks = (tasks * walk->teams + TIER_WALKERS - 1) / TIER_WALKERS;
  return tier_launch_own(call, kernel,
                         walk->found ? tier_least(blocks, (int64_t)MOST_BLOCKS_FOR_HEADS * call->gpu->multiprocessors)
                                     : blocks,
                         TIER_WALKERS);
}

/* Where the outputs of neighbouring lines lie far apart, those that share a sector are in different sheets. Taking
 * turns at the sheets writes them at nearly the same time, so that L2 can put them together. */
tier_status tier_run_lines(tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  tier_walk *walk = &call->args.walk;
  form_teams(&call->args, call->kernels->team, true);
  walk->by_span = tier_divisor_of(walk->span);
  const int64_t blocks = (walk->teams + TIER_WALKERS - 1) / TIER_WALKERS,
                period = tier_period_of(job, &job->out.outer, job->outer);
  const int64_t sheet = period < walk->block ? period : period / walk->block * walk->span;
  walk->sheet_blocks = sheet >= (int64_t)SHORTEST_SHEET * TIER_WALKERS ? sheet / TIER_WALKERS : blocks;
  walk->sheets = (blocks - 1) / walk->sheet_blocks + 1;
  walk->by_sheets = tier_divisor_of(walk->sheets);
  return tier_launch_own(call, call->kernels->lines[job->verb], walk->sheets * walk->sheet_blocks, TIER_WALKERS);
}

/* The level of the largest block of pieces that can end within a segment. */
static int highest_block(const tier_gpu_call *call) {
  const tier_wide *wide = call->plan->wide;
  const tier_job *job = &call->args.job;
  if (wide && wide->copy->is_in_graph) return TIER_WIDE_LEVELS - 1 - TIER_PIECE_LEVEL;
  const int64_t start = wide ? wide->count : 0,
                longest = call->plan->job.cuts.kind >= TIER_CUT_OFFSETS ? job->items : job->cuts.length;
  return tier_high_bit((start ^ (start + longest - 1)) >> TIER_PIECE_LEVEL | 1);
}

static tier_status total_pieces(tier_gpu_call *call, const parts *all) {
  tier_walk *walk = &call->args.walk;
  if (walk->state) {
    TIER_TRY(tier_gpu_copy(call, all->old_state, walk->state, tier_state_size(call->plan->wide)));
    walk->old_state = all->old_state;
  }
  walk->totals_pieces = true;
  TIER_TRY(launch_tasks(call, call->kernels->walks[TIER_VERB_REDUCE], walk->windows));
  walk->totals_pieces = false;
  for (const int highest = highest_block(call); walk->fan_level < highest; walk->fan_level += TIER_WALK_FAN_LEVEL)
    TIER_TRY(launch_tasks(call, call->kernels->fans, walk->windows));
  return TIER_OK;
}

tier_status tier_run_walk(tier_gpu_call *call) {
  const tier_plan *plan = call->plan;
  tier_job *job = &call->args.job;
  tier_walk *walk = &call->args.walk;
  const tier_cuts given = job->cuts;
  const bool are_whole = plan->id == TIER_ID_EXACT ||
                         (given.kind >= TIER_CUT_OFFSETS ? job->items : given.length) <= 1 << TIER_PIECE_LEVEL ||
                         (plan->wide && job->outer >= (int64_t)ENOUGH_LINES * call->gpu->multiprocessors);
  walk->by_length = tier_divisor_of(given.length);
  walk->windows = are_whole || !job->outer ? 0 : (job->items >> TIER_PIECE_LEVEL) + 2;
  if (plan->wide) {
    TIER_TRY(tier_place_state(call));
    job->position -= plan->wide->count; /* to which a thread adds the count that it finds */
  }
  parts all;
  TIER_TRY(reserve(call, &all));
  TIER_TRY(survey(call, &all));
  if (walk->windows) TIER_TRY(total_pieces(call, &all));
  TIER_TRY(launch_tasks(call, call->kernels->walks[job->verb],
                        given.count + (job->verb == TIER_VERB_SCAN ? walk->windows : 0)));
  job->cuts = given;
  return given.kind >= TIER_CUT_OFFSETS ? tier_launch_shared(call, call->gpu->platform->shared_kernels()->end_survey, 1)
                                        : TIER_OK;
}
