/* Scratch memory on a GPU. No two calls that can run at once ever share any:
 *
 * - A queue's calls run in order, so a call takes the scratch that its queue used last. Failing that it takes one whose
 *   last call has finished. So there are only as many as queues have been busy at once, and a warm call allocates
 * nothing.
 * - A captured call can be replayed at any time and on any queue, so it has its own for as long as its graph lives. */
#include <stdlib.h>

#include "core/error.h"
#include "gpu/device.h"

enum { SMALLEST_BUFFER = 4096 };

tier_status tier_gpu_allocate(const tier_gpu *gpu, void **address, size_t size, bool zeroed) {
  const char *error = gpu->platform->allocate(address, size, zeroed);
  return error ? TIER_FAIL(TIER_ERROR_MEMORY, "no device memory for %zu bytes: %s", size, error) : TIER_OK;
}

/* Makes *buffer at least `size` bytes: a power of two of them if it starts as zeros. */
static tier_status reserve(const tier_gpu *gpu, tier_buffer **buffer, size_t size, bool zeroed) {
  size_t had = *buffer ? (*buffer)->size : 0;
  if (had >= size && had) return TIER_OK;
  size_t grown = had ? 2 * had : SMALLEST_BUFFER;
  while (zeroed && grown < size) grown *= 2;
  tier_buffer *made = malloc(sizeof *made);
  if (!made) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory to keep track of scratch");
  *made = (tier_buffer){*buffer, NULL, grown < size ? size : grown};
  const tier_status status = tier_gpu_allocate(gpu, &made->address, made->size, zeroed);
  if (status == TIER_OK)
    *buffer = made;
  else
    free(made);
  return status;
}

/* After a reset the memory is gone already, and its addresses may be another's. */
static void empty(const tier_gpu *gpu, tier_scratch *scratch, bool was_reset) {
  tier_buffer **lists[] = {&scratch->control, &scratch->totals, &scratch->plain, &scratch->sorted,
                           &scratch->dimensions};
  for (int i = 0; i < 5; i++)
    while (*lists[i]) {
      tier_buffer *buffer = *lists[i];
      *lists[i] = buffer->older;
      if (!was_reset) gpu->platform->release(buffer->address);
      free(buffer);
    }
  if (scratch->mark && !was_reset) gpu->platform->release_mark(scratch->mark);
  scratch->mark = NULL;
}

static void lock(tier_gpu *gpu, const tier_visit *visit) {
  pthread_mutex_lock(&gpu->mutex);
  if (gpu->context == visit->context) return;
  for (tier_scratch *scratch = gpu->scratches; scratch; scratch = scratch->next) empty(gpu, scratch, true);
  gpu->faults = NULL;
  gpu->context = visit->context;
}

static bool is_idle(const tier_gpu *gpu, const tier_scratch *scratch) {
  if (scratch->is_captured) return !atomic_load(&scratch->is_in_graph);
  return !scratch->mark || gpu->platform->has_passed(scratch->mark);
}

/* A graph does not get a queue's scratch, which is often far larger than it needs. */
static tier_scratch *find(const tier_gpu *gpu, const tier_visit *visit) {
  for (tier_scratch *scratch = gpu->scratches; scratch && !visit->is_capturing; scratch = scratch->next)
    if (!scratch->is_taken && !scratch->is_captured && scratch->queue_id == visit->queue_id) return scratch;
  for (tier_scratch *scratch = gpu->scratches; scratch; scratch = scratch->next)
    if (!scratch->is_taken && (scratch->is_captured || !visit->is_capturing) && is_idle(gpu, scratch)) return scratch;
  return NULL;
}

static void leave_graph(void *scratch) { atomic_store(&((tier_scratch *)scratch)->is_in_graph, false); }

static tier_status take(tier_gpu_call *call) {
  if (call->scratch) return TIER_OK;
  tier_gpu *gpu = call->gpu;
  const tier_visit *visit = &call->visit;
  lock(gpu, visit);
  tier_scratch *scratch = find(gpu, visit);
  if (!scratch && (scratch = calloc(1, sizeof *scratch))) {
    tier_scratch **end = &gpu->scratches; /* the queues' own are mostly older than the graphs', and are found first */
    while (*end) end = &(*end)->next;
    *end = scratch;
  }
  if (scratch) {
    scratch->is_taken = true;
    scratch->is_captured = visit->is_capturing;
    scratch->queue_id = visit->queue_id;
  }
  pthread_mutex_unlock(&gpu->mutex);
  if (!scratch) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory to keep track of scratch");

  call->scratch = scratch;
  const tier_platform *platform = gpu->platform;
  if (!visit->is_capturing)
    return platform->follow_mark && scratch->mark
               ? tier_gpu_check(gpu, platform->follow_mark(scratch->mark, visit->queue))
               : TIER_OK;
  atomic_store(&scratch->is_in_graph, true);
  return platform->watch_graph ? tier_gpu_check(gpu, platform->watch_graph(visit->queue, leave_graph, scratch))
                               : TIER_OK;
}

tier_status tier_reserve_ledger(tier_gpu_call *call, int64_t words) {
  TIER_TRY(take(call));
  tier_scratch *scratch = call->scratch;
  TIER_TRY(reserve(call->gpu, &scratch->control, sizeof(tier_gpu_control), true));
  TIER_TRY(reserve(call->gpu, &scratch->totals, (size_t)words * sizeof(uint64_t), true));
  call->args.ledger = (tier_ledger){scratch->control->address, scratch->totals->address,
                                    (int64_t)(scratch->totals->size / sizeof(uint64_t)), 0};
  return TIER_OK;
}

tier_status tier_reserve_plain(tier_gpu_call *call, size_t size, char **address) {
  TIER_TRY(take(call));
  TIER_TRY(reserve(call->gpu, &call->scratch->plain, size, false));
  *address = call->scratch->plain->address;
  return TIER_OK;
}

tier_status tier_reserve_sorted(tier_gpu_call *call, size_t size, char **address) {
  TIER_TRY(take(call));
  TIER_TRY(reserve(call->gpu, &call->scratch->sorted, size, false));
  *address = call->scratch->sorted->address;
  return TIER_OK;
}

tier_status tier_reserve_dimensions(tier_gpu_call *call) {
  TIER_TRY(take(call));
  TIER_TRY(reserve(call->gpu, &call->scratch->dimensions, TIER_MOST_DIMENSIONS * sizeof(tier_gpu_dimension), false));
  call->args.many_dimensions = call->scratch->dimensions->address;
  return TIER_OK;
}

tier_status tier_return_scratch(tier_gpu_call *call, tier_status status) {
  tier_gpu *gpu = call->gpu;
  tier_scratch *scratch = call->scratch;
  if (!scratch) return status;
  if (!scratch->is_captured) {
    if (status != TIER_ERROR_DEVICE) {
      const char *error = gpu->platform->set_mark(&scratch->mark, call->visit.queue);
      if (error) status = tier_gpu_check(gpu, error);
    }
    /* A call that broke off may have left its tickets half taken. */
    if (status == TIER_ERROR_DEVICE) empty(gpu, scratch, false);
  }
  pthread_mutex_lock(&gpu->mutex);
  scratch->is_taken = false;
  pthread_mutex_unlock(&gpu->mutex);
  return status;
}

bool tier_free_scratches(tier_gpu *gpu, const tier_visit *visit) {
  lock(gpu, visit);
  for (tier_scratch **link = &gpu->scratches; *link;) {
    tier_scratch *scratch = *link;
    if (gpu->platform->watch_graph && atomic_load(&scratch->is_in_graph)) {
      link = &scratch->next;
      continue;
    }
    *link = scratch->next;
    empty(gpu, scratch, false);
    free(scratch);
  }
  if (gpu->faults && !gpu->scratches) gpu->platform->release_pinned(gpu->faults);
  pthread_mutex_unlock(&gpu->mutex);
  return !gpu->scratches;
}

/* ---- Refusals. Each queue has a slot for them, and graphs share the first, since they may run on any queue. ---- */

static int slot_of(const tier_visit *visit) {
  return visit->is_capturing ? 0 : 1 + (int)(visit->queue_id % (TIER_FAULT_SLOTS - 1));
}

tier_status tier_reserve_fault(tier_gpu_call *call) {
  tier_gpu *gpu = call->gpu;
  if (call->waits) {
    call->args.fault = &call->args.ledger.control->fault;
    return TIER_OK;
  }
  const size_t size = TIER_FAULT_SLOTS * sizeof(tier_gpu_fault);
  const char *error = NULL;
  lock(gpu, &call->visit);
  if (!gpu->faults && !(error = gpu->platform->allocate_pinned((void **)&gpu->faults, size)))
    memset(gpu->faults, 0, size);
  if (!error) call->args.fault = gpu->faults + slot_of(&call->visit);
  pthread_mutex_unlock(&gpu->mutex);
  return error ? TIER_FAIL(TIER_ERROR_MEMORY, "no pinned memory for %zu bytes: %s", size, error) : TIER_OK;
}

static tier_status refuse(tier_gpu_fault fault) {
  if (fault.cut == TIER_CUT_NONE) return TIER_OK;
  if (fault.cut == TIER_CUT_OFFSETS) return tier_refuse_offset(fault.index, fault.value, fault.limit);
  if (fault.cut == TIER_CUT_GROUPS || fault.cut == TIER_BAD_ORDER)
    return tier_refuse_index(fault.cut == TIER_BAD_ORDER, fault.index, fault.value, fault.limit);
  return tier_refuse_segments(fault.value, fault.limit);
}

tier_status tier_collect_own_fault(const tier_gpu_call *call) {
  tier_gpu_fault fault;
  TIER_TRY(tier_gpu_copy_now(call, &fault, call->args.fault, sizeof fault));
  if (fault.cut != TIER_CUT_NONE)
    TIER_TRY(tier_gpu_check(call->gpu, call->gpu->platform->clear(call->args.fault, sizeof fault, call->visit.queue)));
  return refuse(fault);
}

tier_status tier_collect_queued_fault(tier_gpu *gpu, const tier_visit *visit) {
  tier_gpu_fault fault = {TIER_CUT_NONE, 0, 0, 0};
  lock(gpu, visit);
  if (gpu->faults) {
    tier_gpu_fault *own = gpu->faults + slot_of(visit), *found = own->cut == TIER_CUT_NONE ? gpu->faults : own;
    fault = *found;
    if (fault.cut != TIER_CUT_NONE) found->cut = TIER_CUT_NONE;
  }
  pthread_mutex_unlock(&gpu->mutex);
  return refuse(fault);
}
