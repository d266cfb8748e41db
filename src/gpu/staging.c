/* Host arrays in a GPU call. Items that fill their span of memory are copied as they lie, whatever
 * their order; others are packed on the host first, so that the gaps between them are never touched. */
#include <stdlib.h>

#include "core/error.h"
#include "gpu/device.h"

/* The bytes that a view spans, and where they start. */
static size_t span_of(const tier_view *view, char **low) {
  int64_t span = view->size;
  *low = view->data;
  for (int d = 0; d < view->rank; d++) {
    int64_t reach = view->dimensions[d].stride * (view->dimensions[d].extent - 1);
    span += llabs(reach);
    if (reach < 0) *low += reach;
  }
  return (size_t)span;
}

static bool has_gaps(const tier_staged *staged) {
  char *low;
  return span_of(&staged->host, &low) / (size_t)staged->host.size > (size_t)staged->count;
}

static tier_status transfer(const tier_gpu *gpu, const tier_staged *staged, bool to_gpu) {
  char *low;
  size_t span = span_of(&staged->host, &low);
  if (!has_gaps(staged))
    return to_gpu ? tier_gpu_copy_now(gpu, staged->address, low, span)
                  : tier_gpu_copy_now(gpu, low, staged->address, span);

  size_t size = (size_t)staged->host.size;
  size_t bytes = (size_t)staged->count * size;
  char *packed = malloc(bytes);
  if (!packed) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory to pack %zu bytes of a strided host array", bytes);
  for (int64_t i = 0; to_gpu && i < staged->count; i++)
    memcpy(packed + (size_t)i * size, tier_view_at(&staged->host, i), size);
  tier_status status = to_gpu ? tier_gpu_copy_now(gpu, staged->address, packed, bytes)
                              : tier_gpu_copy_now(gpu, packed, staged->address, bytes);
  for (int64_t i = 0; !to_gpu && status == TIER_OK && i < staged->count; i++)
    memcpy(tier_view_at(&staged->host, i), packed + (size_t)i * size, size);
  free(packed);
  return status;
}

typedef enum role { INPUT, OUTPUT, PARTLY_WRITTEN } role;

static tier_status stage_view(tier_gpu_call *call, const char *name, tier_view *view, int64_t count, role use) {
  const tier_gpu *gpu = call->gpu;
  tier_residence residence = count && view->data ? gpu->platform->locate(view->data, gpu->number) : TIER_ON_THIS_GPU;
  if (residence == TIER_ON_THIS_GPU) return TIER_OK;
  if (residence == TIER_ON_OTHER_GPU) return TIER_REFUSE("%s is in the memory of another GPU than the device's", name);
  if (gpu->platform->is_capturing(gpu->queue))
    return TIER_REFUSE("%s is in host memory, so this call cannot be captured in a graph", name);

  tier_staged *staged = &call->staged[call->staged_count];
  *staged = (tier_staged){NULL, *view, count, use != INPUT};
  char *low;
  size_t span = span_of(view, &low);
  bool packs = has_gaps(staged);
  TIER_TRY(tier_gpu_allocate(gpu, &staged->address, packs ? (size_t)count * (size_t)view->size : span, false));
  call->staged_count++;
  call->waits = true;
  if (packs)
    tier_view_vector(view, staged->address, count, view->size);
  else
    view->data = (char *)staged->address + (view->data - low);
  return use == OUTPUT ? TIER_OK : transfer(gpu, staged, true);
}

/* `address` points to the job's pointer to the vector. */
static tier_status stage_vector(tier_gpu_call *call, const char *name, void *address, int size, int64_t count,
                                role use) {
  tier_view view;
  void *data;
  memcpy(&data, address, sizeof data);
  tier_view_vector(&view, data, count, size);
  TIER_TRY(stage_view(call, name, &view, count, use));
  memcpy(address, &view.data, sizeof view.data);
  return TIER_OK;
}

tier_status tier_stage_arrays(tier_gpu_call *call) {
  tier_job *job = &call->args.common.job;
  tier_segments *segments = &job->segments;
  bool has_marks = segments->cut >= TIER_CUT_OFFSETS;
  TIER_TRY(stage_view(call, "in", &job->in, job->count, INPUT));
  TIER_TRY(stage_view(call, "options.factors", &job->factors, job->count, INPUT));
  TIER_TRY(stage_view(call, "out", &job->out, job->scan ? job->count : segments->count,
                      has_marks ? PARTLY_WRITTEN : OUTPUT));
  if (!has_marks) return TIER_OK;
  bool offsets = segments->cut == TIER_CUT_OFFSETS;
  const char *name = offsets ? "options.offsets" : segments->cut == TIER_CUT_KEYS ? "options.keys" : "options.heads";
  TIER_TRY(stage_vector(call, name, &segments->marks, segments->mark_size, offsets ? segments->count + 1 : job->count,
                        INPUT));
  TIER_TRY(stage_vector(call, "options.out_keys", &segments->out_keys, segments->mark_size, segments->count,
                        PARTLY_WRITTEN));
  return stage_vector(call, "options.out_count", &segments->out_count, sizeof(int64_t), 1, OUTPUT);
}

tier_status tier_unstage_arrays(tier_gpu_call *call, tier_status status) {
  for (const tier_staged *staged = call->staged; staged < call->staged + call->staged_count; staged++) {
    if (status == TIER_OK && staged->is_output) status = transfer(call->gpu, staged, false);
    call->gpu->platform->release(staged->address); /* which waits for the kernels that use it */
  }
  return status;
}
