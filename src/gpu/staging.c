/* Host arrays in a GPU call. Items that fill their span of memory are copied as they lie, whatever
 * their order; others are packed on the host first, so that the gaps between them are never touched. */
#include <stdlib.h>

#include "core/error.h"
#include "gpu/device.h"

/* The bytes that an array spans, and where they start. */
static size_t span_of(const tier_job *job, const tier_staged *staged, char **low) {
  const tier_view *view = &staged->host;
  tier_dimension all[TIER_MAX_RANK + 3];
  int count = tier_list_dimensions(job, &view->outer, job->outer, all);
  count += tier_list_dimensions(job, &view->items, staged->items, all + count);
  count += tier_list_dimensions(job, &view->inner, job->inner, all + count);
  int64_t span = view->size;
  *low = view->data;
  for (int d = 0; d < count; d++) {
    const int64_t reach = all[d].stride * (all[d].extent - 1);
    span += llabs(reach);
    if (reach < 0) *low += reach;
  }
  return (size_t)span;
}

static int64_t count_of(const tier_job *job, const tier_staged *staged) {
  return job->outer * staged->items * job->inner;
}

static bool has_gaps(const tier_job *job, const tier_staged *staged) {
  char *low;
  return span_of(job, staged, &low) / (size_t)staged->host.size > (size_t)count_of(job, staged);
}

static void pack(const tier_job *job, const tier_staged *staged, char *packed, bool unpacks) {
  const size_t size = (size_t)staged->host.size;
  for (int64_t outer = 0; outer < job->outer; outer++)
    for (int64_t item = 0; item < staged->items; item++)
      for (int64_t inner = 0; inner < job->inner; inner++, packed += size) {
        char *element = tier_address_of(job, &staged->host, outer, item, inner);
        memcpy(unpacks ? element : packed, unpacks ? packed : element, size);
      }
}

static tier_status transfer(const tier_gpu_call *call, const tier_staged *staged, bool to_gpu) {
  const tier_job *job = &call->plan->job;
  char *low;
  const size_t span = span_of(job, staged, &low);
  if (!has_gaps(job, staged))
    return to_gpu ? tier_gpu_copy_now(call, staged->address, low, span)
                  : tier_gpu_copy_now(call, low, staged->address, span);

  const size_t bytes = (size_t)count_of(job, staged) * (size_t)staged->host.size;
  char *packed = malloc(bytes);
  if (!packed) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory to pack %zu bytes of a strided host array", bytes);
  if (to_gpu) pack(job, staged, packed, false);
  const tier_status status = to_gpu ? tier_gpu_copy_now(call, staged->address, packed, bytes)
                                    : tier_gpu_copy_now(call, packed, staged->address, bytes);
  if (!to_gpu && status == TIER_OK) pack(job, staged, packed, true);
  free(packed);
  return status;
}

typedef enum role { INPUT, OUTPUT, PARTLY_WRITTEN } role;

static tier_status stage_view(tier_gpu_call *call, const char *name, tier_view *view, int64_t items, role use) {
  const tier_gpu *gpu = call->gpu;
  const tier_job *job = &call->plan->job;
  if (!view->data || !items || !job->outer || !job->inner) return TIER_OK;
  const tier_residence residence = gpu->platform->locate(view->data, &call->visit);
  if (residence == TIER_ON_THIS_GPU) return TIER_OK;
  if (residence == TIER_ON_OTHER_GPU) return TIER_REFUSE("%s is in the memory of another GPU than the device's", name);
  if (call->visit.is_capturing)
    return TIER_REFUSE("%s is in host memory, so this call cannot be captured in a graph", name);

  tier_staged *staged = &call->staged[call->staged_count];
  *staged = (tier_staged){NULL, *view, items, use != INPUT};
  char *low;
  const size_t span = span_of(job, staged, &low);
  const bool packs = has_gaps(job, staged);
  TIER_TRY(tier_gpu_allocate(gpu, &staged->address, packs ? (size_t)count_of(job, staged) * (size_t)view->size : span,
                             false));
  call->staged_count++;
  call->waits = true;
  view->data = (char *)staged->address + (packs ? 0 : view->data - low);
  if (packs) {
    view->inner = (tier_steps){.stride = view->size};
    view->items = (tier_steps){.stride = job->inner * view->size};
    view->outer = (tier_steps){.stride = items * view->items.stride};
  }
  return use == OUTPUT ? TIER_OK : transfer(call, staged, true);
}

/* `address` points to the job's pointer to the vector. A job that has any is one line. */
static tier_status stage_vector(tier_gpu_call *call, const char *name, void *address, int size, int64_t count,
                                role use) {
  tier_view view = {.size = size, .items.stride = size};
  memcpy(&view.data, address, sizeof view.data);
  TIER_TRY(stage_view(call, name, &view, count, use));
  memcpy(address, &view.data, sizeof view.data);
  return TIER_OK;
}

tier_status tier_stage_arrays(tier_gpu_call *call) {
  tier_job *job = &call->args.job;
  tier_cuts *cuts = &job->cuts;
  const bool has_marks = cuts->kind >= TIER_CUT_OFFSETS, has_offsets = cuts->kind == TIER_CUT_OFFSETS;
  TIER_TRY(stage_view(call, "in", &job->in, job->items, INPUT));
  TIER_TRY(stage_view(call, "options.factors", &job->second, job->items, INPUT));
  TIER_TRY(stage_view(call, "out", &job->out, job->verb == TIER_VERB_REDUCE ? cuts->count : job->items,
                      has_marks ? PARTLY_WRITTEN : OUTPUT));
  if (!has_marks) return TIER_OK;
  const char *name = has_offsets ? "options.offsets" : cuts->kind == TIER_CUT_KEYS ? "options.keys" : "options.heads";
  TIER_TRY(stage_vector(call, name, &cuts->marks, cuts->mark_size, has_offsets ? cuts->count + 1 : job->items, INPUT));
  TIER_TRY(stage_vector(call, "options.out_keys", &cuts->out_keys, cuts->mark_size, cuts->count, PARTLY_WRITTEN));
  return stage_vector(call, "options.out_count", &cuts->out_count, sizeof(int64_t), 1, OUTPUT);
}

tier_status tier_unstage_arrays(tier_gpu_call *call, tier_status status) {
  for (const tier_staged *staged = call->staged; staged < call->staged + call->staged_count; staged++) {
    if (status == TIER_OK && staged->is_output) status = transfer(call, staged, false);
    call->gpu->platform->release(staged->address); /* which waits for the kernels that use it */
  }
  return status;
}
