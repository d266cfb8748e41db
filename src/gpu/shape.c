/* Puts a job in the shape that the kernels take. */
#include <stdlib.h>

#include "gpu/device.h"

int tier_list_dimensions(const tier_job *job, const tier_steps *steps, int64_t extent, tier_dimension *dimensions) {
  if (extent <= 1) return 0;
  for (int d = 0; d < steps->count; d++) {
    dimensions[d] = job->dimensions[steps->first + d];
    extent /= dimensions[d].extent;
  }
  dimensions[steps->count] = (tier_dimension){extent, steps->stride};
  return steps->count + 1;
}

int tier_list_lines(const tier_job *job, const tier_view *view, tier_dimension *dimensions) {
  const int count = tier_list_dimensions(job, &view->inner, job->inner, dimensions);
  return count + tier_list_dimensions(job, &view->outer, job->outer, dimensions + count);
}

uint64_t tier_stride_bits(const tier_job *job, const tier_steps *steps, int first) {
  uint64_t bits = first <= steps->count ? (uint64_t)steps->stride : 0;
  for (int d = first; d < steps->count; d++) bits |= (uint64_t)job->dimensions[steps->first + d].stride;
  return bits;
}

typedef struct merger {
  const tier_job *job;
  tier_dimension *dimensions;
  int used;
} merger;

/* The steps of one index that runs through a view's items, inner and outer indices, as far as their extents say. */
static tier_steps merge(merger *into, const tier_view *view, int64_t items, int64_t inner, int64_t outer) {
  tier_dimension all[TIER_MAX_RANK + 3], slowest = {1, 0};
  int count = tier_list_dimensions(into->job, &view->items, items, all);
  count += tier_list_dimensions(into->job, &view->inner, inner, all + count);
  count += tier_list_dimensions(into->job, &view->outer, outer, all + count);
  const int first = into->used;
  for (int d = 0; d < count; d++) {
    if (d && all[d].stride == slowest.stride * slowest.extent) {
      slowest.extent *= all[d].extent;
      continue;
    }
    if (d) into->dimensions[into->used++] = slowest;
    slowest = all[d];
  }
  return (tier_steps){slowest.stride, first, into->used - first};
}

static void reshape(tier_gpu_call *call, bool is_flat) {
  tier_job *job = &call->args.job;
  merger into = {job, call->dimensions, 0};
  for (int i = 0; i < TIER_VIEWS; i++) {
    tier_view *view = tier_view_at(job, i);
    if (!view->data && (view != &job->lines || is_flat)) {
      view->outer = view->items = view->inner = (tier_steps){0};
      continue;
    }
    const tier_view old = *view;
    const int64_t items = tier_items_of(job, view);
    view->items = is_flat ? merge(&into, &old, items, job->inner, job->outer) : merge(&into, &old, items, 1, 1);
    view->outer = is_flat ? (tier_steps){0} : merge(&into, &old, 1, job->inner, job->outer);
    view->inner = (tier_steps){0};
  }
  job->dimensions = into.dimensions;
  job->dimension_count = into.used;
  job->outer *= job->inner;
  job->inner = 1;
}

void tier_merge_lines(tier_gpu_call *call) {
  if (call->args.job.inner != 1) reshape(call, false);
}

void tier_merge_all(tier_gpu_call *call) {
  tier_job *job = &call->args.job;
  if (job->cuts.kind != TIER_CUT_NONE) return;
  if (job->outer > 1 || job->inner > 1) reshape(call, true);
  job->cuts.kind = TIER_CUT_LENGTH;
  job->cuts.count = job->outer;
  job->items *= job->outer;
  job->outer = 1;
}

/* A dimension that does not fill a sector is no better than one that steps by sectors, unless the fastest fills it up.
 */
int64_t tier_period_of(const tier_job *job, const tier_steps *steps, int64_t extent) {
  tier_dimension all[TIER_MAX_RANK];
  const int count = steps->count ? tier_list_dimensions(job, steps, extent, all) : 0;
  int64_t least = INT64_MAX, period = 0, apart = 1;
  for (int d = 0; d < count; apart *= all[d++].extent) {
    const int64_t own = llabs(all[d].stride), enough = d ? tier_least(llabs(all[0].stride), TIER_SECTOR) : TIER_SECTOR;
    const int64_t stride = own < enough && own * all[d].extent < enough ? TIER_SECTOR : own;
    if (own && stride < least) least = stride, period = apart;
  }
  return period > 1 ? period : 0;
}
