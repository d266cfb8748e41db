/* Chooses the schedule of a job on a GPU. */
#include <stdlib.h>

#include "gpu/device.h"

enum {
  /* Rows up to this length go to windows, unless they fill their strips well. */
  SHORT_ROW = 512,
  /* A thread takes rows of up to so many items whole. With more, neighbouring threads would reach too far apart. */
  LONGEST_REDUCED_ROW = 8,
  LONGEST_SCANNED_ROW = 4,
  /* It takes longer columns where so many lie side by side. */
  FEWEST_LONG_COLUMNS = 4,
  LONGEST_COLUMN = 32
};

static bool scans_from_inits(const tier_job *job) { return job->verb == TIER_VERB_SCAN && job->inits.data; }

/* ---- How the input lies ---- */

/* The dimension from an index to the one `apart` on, in whichever direction it runs. */
static tier_dimension dimension_from(const tier_job *job, const tier_steps *steps, int64_t extent, int64_t apart) {
  const tier_dimension found = tier_dimension_from(job, steps, extent, apart);
  return (tier_dimension){found.extent, llabs(found.stride)};
}

/* The dimension of the input's lines that steps least far. */
static tier_dimension nearest_lines(const tier_job *job) {
  if (job->inner > 1) return dimension_from(job, &job->in.inner, job->inner, 1);
  return job->outer > 1 ? dimension_from(job, &job->in.outer, job->outer, 1) : (tier_dimension){1, INT64_MAX};
}

/* The period of an input whose nearest neighbours in memory are items of one line, and not the next ones; else 0. */
static int64_t transposed_period(const tier_job *job) {
  const int64_t period = job->cuts.kind == TIER_CUT_NONE ? tier_period_of(job, &job->in.items, job->items) : 0;
  if (!period) return 0;
  return dimension_from(job, &job->in.items, job->items, period).stride < nearest_lines(job).stride ? period : 0;
}

/* How many lines lie side by side. So do rows that take turns at sectors, if they are too long to share a part. */
static int64_t count_columns(const tier_job *job) {
  if (job->cuts.kind != TIER_CUT_NONE) return 1;
  if (job->inner > 1 || !job->in.items.count) return job->inner;
  const tier_dimension lines = nearest_lines(job);
  return lines.stride && lines.stride <= TIER_SECTOR && job->items > SHORT_ROW ? lines.extent : 1;
}

/* ---- What each schedule takes ---- */

/* Tiles would pad a line to a run at least. */
static bool has_short_lines(const tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  const bool scans = job->verb == TIER_VERB_SCAN;
  if (job->cuts.kind != TIER_CUT_NONE || tier_is_streamed(call->plan) || !call->kernels->lines[job->verb] ||
      job->outer * job->inner < 2 || !job->items || job->items > 1 << call->kernels->short_level)
    return false;
  if (job->inner == 1) return job->items <= (scans ? LONGEST_SCANNED_ROW : LONGEST_REDUCED_ROW);
  return job->items <= (job->inner < FEWEST_LONG_COLUMNS ? LONGEST_REDUCED_ROW : LONGEST_COLUMN);
}

/* Whether an array's items have one dimension, along which the bytes of a window's segments can be counted in 31 bits.
 */
static bool is_near(const tier_view *view) {
  return !view->items.count && view->items.stride >= 0 && view->items.stride <= INT32_MAX >> (TIER_WINDOW_LEVEL + 2);
}

/* A reduce reads the items of its windows where they lie. */
static bool fits_windows(const tier_job *job) {
  return job->verb == TIER_VERB_SCAN || (is_near(&job->in) && is_near(&job->second) && is_near(&job->mask));
}

static bool takes_walk(const tier_plan *plan, const tier_job *job) {
  if (plan->wide) return plan->id != TIER_ID_EXACT;
  if (job->cuts.kind == TIER_CUT_NONE) return scans_from_inits(job) && job->items < TIER_SHORTEST_OWN_TILE;
  return job->outer * job->inner != 1 || job->cuts.order || scans_from_inits(job) ||
         (job->cuts.kind != TIER_CUT_LENGTH && plan->id != TIER_ID_EXACT && !fits_windows(job));
}

/* Whether segments of one length, or the rows of a scan, are better packed by runs than padded to a power of two. */
static bool suits_windows(const tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  const int64_t length = job->cuts.length, run = 1 << call->kernels->run_level;
  if (job->cuts.kind == TIER_CUT_LENGTH) return length <= 1 << (TIER_WINDOW_LEVEL - 1) && fits_windows(job);
  if (job->verb == TIER_VERB_REDUCE || length > SHORT_ROW) return false;
  if (2 * length <= run) return true;
  const int64_t padded = (int64_t)1 << tier_ceil_log2(length);
  const bool fills = length * job->in.size % TIER_CHUNK == 0 && 4 * length >= 3 * padded && !job->reverse;
  return !fills && !job->in.items.count && tier_has_stride(&job->in.outer, length * job->in.items.stride);
}

/* Whether a line is dense, and can move as chunks, of which a strip has one at least. */
static bool is_dense(const tier_view *view, int strip_level) {
  return tier_has_stride(&view->items, view->size) && TIER_CHUNK % view->size == 0 &&
         (uintptr_t)view->data % (uintptr_t)view->size == 0 && view->size << strip_level >= TIER_CHUNK;
}

static bool suits_vector(const tier_job *job, int strip_level) {
  return job->verb == TIER_VERB_SCAN && !job->reverse && is_dense(&job->in, strip_level) &&
         is_dense(&job->out, strip_level) && (!tier_reads_second(job) || is_dense(&job->second, strip_level));
}

/* ---- The choice ---- */

static tier_route named(tier_route route, const char *name, tier_schedule schedule) {
  route.name = name;
  route.schedule = schedule;
  return route;
}

static tier_route by_windows(const tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  const int64_t lines = job->outer * job->inner;
  tier_route route = {.is_flat = true};
  tier_size_windows(call, lines * job->items, lines * job->cuts.count, job->cuts.length + TIER_SEGMENT_WEIGHT, &route);
  return named(route, "gpu/packed-rows", TIER_DO_WINDOWS);
}

/* For so many whole lines, or segments of one length, that have items. */
static tier_route by_shape(const tier_gpu_call *call, int64_t segments) {
  const tier_job *job = &call->args.job;
  const int64_t period = transposed_period(job), columns = period ? 1 : count_columns(job);
  const bool may_share = job->cuts.kind == TIER_CUT_NONE && !scans_from_inits(job);
  const tier_folding folding = tier_find_folding(job);
  tier_route route = {0};
  if (tier_size_folds(call, folding, &route)) return named(route, "gpu/folds", TIER_DO_FOLDS);
  if (tier_size_direct(call, columns, folding, &route))
    return named(route, columns > 1 ? "gpu/direct-columns" : "gpu/direct-rows", TIER_DO_DIRECT);
  if (columns > 1) {
    tier_size_columns(call, columns, may_share, &route);
    return named(route, job->items > (int64_t)1 << route.tile_level ? "gpu/long-columns" : "gpu/columns",
                 TIER_DO_TILES);
  }
  if (segments > 1 && !scans_from_inits(job) && suits_windows(call)) return by_windows(call);
  tier_size_tiles(call, segments, job->cuts.length, may_share, &route);
  route.is_vector = segments == 1 && !call->args.adjoint.states && suits_vector(job, route.strip_level);
  if (!route.is_vector)
    return named(route, job->cuts.length > (int64_t)1 << route.tile_level ? "gpu/long-rows" : "gpu/rows",
                 TIER_DO_TILES);
  route.line_level = route.tile_level;
  return named(route, "gpu/vector", TIER_DO_TILES);
}

tier_route tier_choose_gpu_route(const tier_gpu_call *call) {
  const tier_plan *plan = call->plan;
  const tier_job *job = &call->args.job;
  const tier_cuts *cuts = &job->cuts;
  const bool is_exact = plan->id == TIER_ID_EXACT, is_stream = tier_is_streamed(plan);
  const int64_t segments = job->outer * job->inner * cuts->count;
  tier_route route = {0};
  if (has_short_lines(call)) return named(route, "gpu/short-lines", TIER_DO_LINES);
  if (takes_walk(plan, job)) return named(route, plan->wide ? "gpu/wide-chunk" : "gpu/walk", TIER_DO_WALK);
  route.is_flat = is_exact;
  if (cuts->kind >= TIER_CUT_OFFSETS) {
    tier_size_survey(call, &route);
    return named(route, cuts->kind == TIER_CUT_OFFSETS ? "gpu/offsets" : "gpu/heads", TIER_DO_SURVEY);
  }
  if (!segments || (!job->items && (is_stream || job->verb == TIER_VERB_SCAN)))
    return named(route, "gpu/nothing", TIER_DO_NOTHING);
  if (is_exact && (is_stream || cuts->length > SHORT_ROW)) {
    tier_size_exact_tiles(segments, cuts->length, &route);
    return named(route, "gpu/exact-tiles", TIER_DO_TILES);
  }
  if (is_stream) {
    tier_size_tiles(call, 1, job->items, false, &route);
    return named(route, "gpu/chunk", TIER_DO_CHUNK);
  }
  return is_exact || !job->items ? by_windows(call) : by_shape(call, segments);
}
