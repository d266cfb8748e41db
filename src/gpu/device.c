/* A GPU, or the lockstep executor, as a device. */
#include "gpu/device.h"

#include <stdlib.h>

#include "core/error.h"

static const char *const platform_names[] = {
    [TIER_ON_LOCKSTEP] = "lockstep", [TIER_ON_CUDA] = "cuda", [TIER_ON_HIP] = "hip"};

tier_status tier_gpu_check(const tier_gpu *gpu, const char *error) {
  if (!error) return TIER_OK;
  /* The executor has set the message already, and it must not be printed onto itself. */
  return error == tier_last_error() ? TIER_ERROR_DEVICE
                                    : TIER_FAIL(TIER_ERROR_DEVICE, "%s: %s", platform_names[gpu->id], error);
}

tier_status tier_gpu_copy(const tier_gpu_call *call, void *to, const void *from, size_t size) {
  return tier_gpu_check(call->gpu, call->gpu->platform->copy(to, from, size, call->visit.queue));
}

tier_status tier_gpu_copy_now(const tier_gpu_call *call, void *to, const void *from, size_t size) {
  TIER_TRY(tier_gpu_copy(call, to, from, size));
  return tier_gpu_check(call->gpu, call->gpu->platform->wait(call->visit.queue));
}

static tier_status find_kernels(const tier_gpu *gpu, const tier_plan *plan, const tier_gpu_kernels **kernels) {
  if (!plan->custom) {
    *kernels = plan->id == TIER_ID_NONE ? NULL : gpu->platform->kernels(plan->id);
    return TIER_OK;
  }
  if (!plan->side)
    return TIER_REFUSE("options.custom is a run-time callback, which only the CPU can call: use <tierfold/operator.h>");
  *kernels = plan->side->gpu ? plan->side->gpu() : NULL;
  if (*kernels && (*kernels)->platform == (uint8_t)gpu->id) return TIER_OK;
  return TIER_REFUSE("options.custom was not compiled for %s", platform_names[gpu->id]);
}

static tier_status enter(tier_gpu *gpu, tier_visit *visit) {
  *visit = (tier_visit){.number = gpu->number, .queue = atomic_load_explicit(&gpu->queue, memory_order_relaxed)};
  const char *error = gpu->platform->enter(visit);
  if (error) gpu->platform->leave(visit);
  return tier_gpu_check(gpu, error);
}

tier_status tier_call_on_gpu(tier_device *device, tier_status (*steps)(tier_gpu_call *call, void *work), void *work) {
  tier_gpu *gpu = (tier_gpu *)device;
  tier_gpu_call call;
  call.gpu = gpu;
  call.plan = NULL;
  call.args.fault = NULL;
  call.scratch = NULL;
  call.staged_count = 0;
  call.waits = gpu->id == TIER_ON_LOCKSTEP;
  call.commit = NULL;
  call.follows = false;
  TIER_TRY(enter(gpu, &call.visit));
  tier_status status = steps(&call, work);
  if (status == TIER_OK && call.waits && call.args.fault) status = tier_collect_own_fault(&call);
  status = tier_unstage_arrays(&call, status);
  if (status == TIER_OK && call.waits)
    status = call.commit ? call.commit(&call) : tier_gpu_check(gpu, gpu->platform->wait(call.visit.queue));
  status = tier_return_scratch(&call, status);
  gpu->platform->leave(&call.visit);
  return status;
}

tier_status tier_open_plan(tier_gpu_call *call, const tier_plan *plan) {
  call->plan = plan;
  TIER_TRY(find_kernels(call->gpu, plan, &call->kernels));
  call->args = (tier_gpu_args){.job = plan->job};
  call->args.job.has_init |= plan->job.inits.data != NULL;
  if (plan->job.mask.data) memcpy(call->args.masked, plan->filler.item, sizeof call->args.masked);
  return TIER_OK;
}

static tier_status launch_plan(tier_gpu_call *call, void *work) {
  const tier_plan *plan = work;
  TIER_TRY(tier_open_plan(call, plan));
  if (plan->carry || plan->exact || (plan->wide && plan->wide->sums)) {
    if (call->visit.is_capturing)
      return TIER_REFUSE("options.stream lives on the host, so its calls cannot be captured in a graph: only a wide "
                         "stream's can, and not op exact's");
    if (plan->job.verb == TIER_VERB_REDUCE) call->args.job.out.data = NULL; /* the host writes that */
    call->waits = true;
    call->commit = tier_commit_state;
  }
  TIER_TRY(tier_stage_arrays(call));
  return tier_launch_job(call);
}

static tier_status run_plan(tier_device *device, const tier_plan *plan) {
  return tier_call_on_gpu(device, launch_plan, (void *)plan);
}

static tier_status wait_for_queue(tier_device *device) {
  tier_gpu *gpu = (tier_gpu *)device;
  tier_visit visit;
  TIER_TRY(enter(gpu, &visit));
  if (visit.is_capturing)
    tier_private_set_error(TIER_REASON_CAPTURING,
                           "device has a GPU stream that is capturing a graph, so it cannot wait");
  tier_status status = visit.is_capturing ? TIER_ERROR_ARGUMENT : tier_gpu_check(gpu, gpu->platform->wait(visit.queue));
  if (status == TIER_OK) status = tier_collect_queued_fault(gpu, &visit);
  gpu->platform->leave(&visit);
  return status;
}

static const char *describe(const tier_device *device) { return ((const tier_gpu *)device)->description; }

static void set_gpu_stream(tier_device *device, void *gpu_stream) {
  tier_gpu *gpu = (tier_gpu *)device;
  if (gpu->id != TIER_ON_LOCKSTEP) atomic_store_explicit(&gpu->queue, gpu_stream, memory_order_relaxed);
}

/* The handle's queue may be gone by now, so this visits the GPU with none. */
static bool free_if_unused(tier_gpu *gpu) {
  tier_visit visit = {.number = gpu->number, .skips_queue = true};
  (void)gpu->platform->enter(&visit); /* if that fails, the context is 0, and the memory counts as gone */
  const bool is_unused = tier_free_scratches(gpu, &visit);
  gpu->platform->leave(&visit);
  if (is_unused) {
    pthread_mutex_destroy(&gpu->mutex);
    free(gpu);
  }
  return is_unused;
}

/* A graph may outlive the handle that it was captured with. What it needs is freed by a later close. */
static void close_device(tier_device *device) {
  static tier_gpu *_Atomic closed;
  tier_gpu *gpu = (tier_gpu *)device;
  gpu->next_closed = atomic_exchange(&closed, NULL);
  for (tier_gpu *next; gpu; gpu = next) {
    next = gpu->next_closed;
    if (free_if_unused(gpu)) continue;
    gpu->next_closed = NULL;
    while (!atomic_compare_exchange_weak(&closed, &gpu->next_closed, gpu)) continue;
  }
}

static const tier_backend backend = {run_plan, describe, close_device, NULL, set_gpu_stream, wait_for_queue};

tier_status tier_gpu_open(tier_platform_id id, int number, tier_device **device) {
  bool lockstep = id == TIER_ON_LOCKSTEP;
  const tier_platform *platform = &tier_lockstep_platform;
  if (!lockstep) TIER_TRY(tier_load_platform(platform_names[id], &platform));
  tier_gpu found = {.device = {&backend},
                    .platform = platform,
                    .id = id,
                    .number = number >= 0 ? number
                              : lockstep  ? 32
                                          : 0};
  const char *missing =
      platform->probe(found.number, &found.multiprocessors, found.description, sizeof found.description);
  if (missing) return TIER_FAIL(TIER_ERROR_UNAVAILABLE, "%s is unavailable: %s", platform_names[id], missing);

  tier_gpu *gpu = malloc(sizeof *gpu);
  if (!gpu) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory for a device handle");
  *gpu = found;
  pthread_mutex_init(&gpu->mutex, NULL);
  if (lockstep) {
    const char *seed = getenv("TIERFOLD_LOCKSTEP_SEED");
    gpu->lockstep = (tier_lockstep_config){.wave_size = gpu->number, .seed = seed ? strtoull(seed, NULL, 10) : 0};
    gpu->queue = &gpu->lockstep;
  }
  *device = &gpu->device;
  return TIER_OK;
}
