/* tierfold as a contender: the call that a user would write for each kind of work. */
#include <tierfold/tierfold.h>

TIER_INLINE float add(float left, float right) { return left + right; }

#define TIER_NAME add
#define TIER_TYPE float
#define TIER_COMBINE add
#define TIER_CPU_ONLY
#include <tierfold/operator.h>

#include "race.h"

tier_operator users_add(void) { return tier_operator_add(); }

static void feed_stream(const work *w) {
  tier_options options = {0};
  must(tier_stream_create(TIER_SUM, TIER_F32, TIER_F32, w->position, NULL, &options.stream));
  for (int64_t at = 0; at < w->count; at += w->chunk) {
    int64_t count = w->chunk < w->count - at ? w->chunk : w->count - at;
    tier_array in = tier_vector((const float *)w->in + at, count);
    must(w->job->scan ? tier_scan(w->device, TIER_SUM, in, tier_vector((float *)w->out + at, count), &options)
                      : tier_reduce(w->device, TIER_SUM, in, (tier_array){0}, &options));
  }
  if (!w->job->scan) { /* The items before its position are the ones before `in`. */
    tier_options start = {0};
    must(tier_stream_create(TIER_SUM, TIER_F32, TIER_F32, 0, NULL, &start.stream));
    must(tier_reduce(w->device, TIER_SUM, tier_vector((const float *)w->in - w->position, w->position), (tier_array){0},
                     &start));
    must(tier_stream_merge(start.stream, options.stream));
    must(tier_reduce(w->device, TIER_SUM, tier_vector((const float *)w->in, 0), tier_vector((float *)w->out, 1),
                     &start));
    tier_stream_destroy(start.stream);
  }
  tier_stream_destroy(options.stream);
}

static void call_with_options(const work *w) {
  tier_options options = {.exclusive = w->job->exclusive, .reverse = w->job->reverse, .segment_length = w->row_length};
  options.custom = w->job->custom;
  if (w->offsets) options.offsets = tier_vector(w->offsets, w->segments + 1);
  if (w->job->op == TIER_AFFINE) options.factors = tier_vector((const float *)w->in + 1, w->count);
  if (w->columns) options.axes = TIER_AXIS(0);
  const int64_t shape[] = {w->count / w->segments, w->columns};
  tier_array in = w->columns ? tier_typed_strided(w->job->in_type, w->in, 2, shape, NULL)
                             : tier_typed_vector(w->job->in_type, w->in, w->count);
  tier_array out = tier_typed_vector(w->job->out_type, w->out, results_of(w));
  must((w->job->scan ? tier_scan : tier_reduce)(w->device, w->job->op, in, out, &options));
}

static void reduce_vector(const work *w) {
  must(tier_reduce(w->device, w->job->op, tier_typed_vector(w->job->in_type, w->in, w->count),
                   tier_typed_vector(w->job->out_type, w->out, 1), NULL));
}

static void scan_vector(const work *w) {
  must(tier_scan(w->device, w->job->op, tier_typed_vector(w->job->in_type, w->in, w->count),
                 tier_typed_vector(w->job->out_type, w->out, w->count), NULL));
}

contender *tierfold_for(const work *w) {
  if (w->chunk) return feed_stream;
  if (w->segments > 1 || w->job->exclusive || w->job->reverse || w->job->op == TIER_AFFINE || w->job->custom)
    return call_with_options;
  return w->job->scan ? scan_vector : reduce_vector;
}

void run_built_in_sum(const work *w) {
  job built_in = *w->job;
  built_in.op = TIER_SUM;
  work same = *w;
  same.job = &built_in;
  (built_in.scan ? scan_vector : reduce_vector)(&same);
}

work as_one_call(work w) {
  w.in = (const float *)w.in - w.position;
  w.count += w.position;
  w.chunk = 0;
  return w;
}

void run_tierfold(const work *w) {
  work whole = as_one_call(*w);
  tierfold_for (&whole)(&whole);
}
