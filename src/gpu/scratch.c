/* Scratch memory on a GPU. It only grows, so that a warm call allocates nothing. */
#include <stdlib.h>

#include "core/error.h"
#include "gpu/device.h"

/* A buffer starts at this size, so that small calls of differing lengths do not each make it grow. */
enum { SMALLEST_BUFFER = 64 * 1024 };

tier_status tier_gpu_allocate(const tier_gpu *gpu, void **address, size_t size, bool zeroed) {
  const char *error = gpu->platform->allocate(address, size, zeroed);
  return error ? TIER_FAIL(TIER_ERROR_MEMORY, "no device memory for %zu bytes: %s", size, error) : TIER_OK;
}

tier_status tier_reserve(const tier_gpu *gpu, tier_buffer **buffer, size_t size, bool zeroed) {
  size_t had = *buffer ? (*buffer)->size : 0;
  if (had >= size && had) return TIER_OK;
  size_t grown = had ? 2 * had : SMALLEST_BUFFER;
  while (zeroed && grown < size) grown *= 2;
  tier_buffer made = {*buffer, NULL, grown < size ? size : grown};
  tier_buffer *kept = malloc(sizeof *kept);
  if (!kept) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory to keep track of scratch");
  tier_status status = tier_gpu_allocate(gpu, &made.address, made.size, zeroed);
  if (status != TIER_OK) {
    free(kept);
    return status;
  }
  *kept = made;
  *buffer = kept;
  return TIER_OK;
}

tier_status tier_find_scratch(tier_gpu *gpu, tier_scratch **scratch) {
  tier_scratch *found = gpu->scratches;
  while (found && found->queue != gpu->queue) found = found->next;
  if (!found) {
    found = malloc(sizeof *found);
    if (!found) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory to keep track of scratch");
    *found = (tier_scratch){.next = gpu->scratches, .queue = gpu->queue};
    gpu->scratches = found;
  }
  *scratch = found;
  return tier_reserve(gpu, &found->control, sizeof(tier_gpu_control), true);
}

static void free_buffers(const tier_gpu *gpu, tier_buffer *buffer) {
  while (buffer) {
    tier_buffer *older = buffer->older;
    gpu->platform->release(buffer->address);
    free(buffer);
    buffer = older;
  }
}

void tier_free_scratches(tier_gpu *gpu) {
  while (gpu->scratches) {
    tier_scratch *scratch = gpu->scratches;
    gpu->scratches = scratch->next;
    free_buffers(gpu, scratch->control);
    free_buffers(gpu, scratch->totals);
    free_buffers(gpu, scratch->plain);
    free(scratch);
  }
}

tier_status tier_collect_fault(const tier_gpu *gpu, const tier_scratch *scratch, int which) {
  tier_gpu_fault *recorded = &((tier_gpu_control *)scratch->control->address)->faults[which];
  tier_gpu_fault fault;
  TIER_TRY(tier_gpu_copy_now(gpu, &fault, recorded, sizeof fault));
  if (fault.cut == TIER_CUT_NONE) return TIER_OK;
  TIER_TRY(tier_gpu_check(gpu, gpu->platform->clear(recorded, sizeof fault, gpu->queue)));
  if (fault.cut == TIER_CUT_OFFSETS) return tier_refuse_offset(fault.index, fault.value, fault.limit);
  return tier_refuse_segments(fault.value, fault.limit);
}
