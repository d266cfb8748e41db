/* A GPU, or the lockstep executor, as a device. */
#include "gpu/device.h"

#include <stdlib.h>

#include "core/error.h"

/* Even two columns share their cache lines, which separate rows of tiles would each read again. */
enum { FEWEST_COLUMNS = 2 };

static const char *const platform_names[] = {
    [TIER_ON_LOCKSTEP] = "lockstep", [TIER_ON_CUDA] = "cuda", [TIER_ON_HIP] = "hip"};

tier_status tier_gpu_check(const tier_gpu *gpu, const char *error) {
  if (!error) return TIER_OK;
  /* The executor has set the message already, and it must not be printed onto itself. */
  return error == tier_last_error() ? TIER_ERROR_DEVICE
                                    : TIER_FAIL(TIER_ERROR_DEVICE, "%s: %s", platform_names[gpu->id], error);
}

tier_status tier_gpu_copy(const tier_gpu *gpu, void *to, const void *from, size_t size) {
  return tier_gpu_check(gpu, gpu->platform->copy(to, from, size, gpu->queue));
}

tier_status tier_gpu_copy_now(const tier_gpu *gpu, void *to, const void *from, size_t size) {
  TIER_TRY(tier_gpu_copy(gpu, to, from, size));
  return tier_gpu_check(gpu, gpu->platform->wait(gpu->queue));
}

static tier_status check_operator(const tier_gpu *gpu, const tier_plan *plan) {
  if (!plan->custom) return TIER_OK;
  const tier_custom_kernels *kernels = plan->custom->kernels;
  if (!kernels)
    return TIER_REFUSE("options.custom is a run-time callback, which only the CPU can call: use <tierfold/operator.h>");
  if (kernels->gpu[0] && kernels->gpu[0]->platform == (int32_t)gpu->id) return TIER_OK;
  return TIER_REFUSE("options.custom was not compiled for %s", platform_names[gpu->id]);
}

static tier_status run_call(tier_gpu *gpu, const tier_plan *plan) {
  tier_gpu_call call;
  call.args.common = (tier_gpu_args){.job = plan->job};
  memcpy(call.args.items, plan->job.has_init ? plan->init.bytes : plan->absent.bytes, (size_t)plan->item_size);
  memcpy(call.args.items + plan->item_size, plan->absent.bytes, (size_t)plan->item_size);

  call.gpu = gpu;
  call.plan = plan;
  call.state = NULL;
  call.staged_count = 0;
  call.waits = plan->carry || plan->exact || gpu->id == TIER_ON_LOCKSTEP;
  if (call.waits && gpu->platform->is_capturing(gpu->queue))
    return TIER_REFUSE("options.stream lives on the host, so its calls cannot be captured in a graph");
  TIER_TRY(tier_find_scratch(gpu, &call.scratch));

  tier_status status = tier_stage_arrays(&call);
  if (status == TIER_OK) status = tier_launch_job(&call);
  if (status == TIER_OK && call.waits && call.args.common.marks) status = tier_collect_fault(gpu, call.scratch, 1);
  status = tier_unstage_arrays(&call, status);
  if (status == TIER_OK && call.waits)
    status = call.state ? tier_commit_state(&call) : tier_gpu_check(gpu, gpu->platform->wait(gpu->queue));
  /* A kernel that the executor stopped has left its tickets half taken. */
  if (status == TIER_ERROR_DEVICE && gpu->id == TIER_ON_LOCKSTEP) tier_free_scratches(gpu);
  return status;
}

static tier_status collect_queued_fault(tier_gpu *gpu, const tier_plan *unused) {
  (void)unused;
  for (const tier_scratch *scratch = gpu->scratches; scratch; scratch = scratch->next)
    if (scratch->queue == gpu->queue && scratch->control) return tier_collect_fault(gpu, scratch, 0);
  return tier_gpu_check(gpu, gpu->platform->wait(gpu->queue));
}

/* Runs a step with the handle locked and its GPU current. */
static tier_status on_gpu(tier_gpu *gpu, tier_status (*step)(tier_gpu *, const tier_plan *), const tier_plan *plan) {
  int number = gpu->number;
  TIER_TRY(tier_gpu_check(gpu, gpu->platform->swap_gpu(&number)));
  pthread_mutex_lock(&gpu->mutex);
  tier_status status = step(gpu, plan);
  pthread_mutex_unlock(&gpu->mutex);
  if (number != gpu->number) (void)gpu->platform->swap_gpu(&number);
  return status;
}

static tier_status run_plan(tier_device *device, const tier_plan *plan) {
  TIER_TRY(check_operator((tier_gpu *)device, plan));
  return on_gpu((tier_gpu *)device, run_call, plan);
}

static tier_status wait_for_queue(tier_device *device) {
  return on_gpu((tier_gpu *)device, collect_queued_fault, NULL);
}

static const char *describe(const tier_device *device) { return ((const tier_gpu *)device)->description; }

static void set_gpu_stream(tier_device *device, void *gpu_stream) {
  tier_gpu *gpu = (tier_gpu *)device;
  if (gpu->id != TIER_ON_LOCKSTEP) gpu->queue = gpu_stream;
}

static void close_device(tier_device *device) {
  tier_gpu *gpu = (tier_gpu *)device;
  tier_free_scratches(gpu);
  if (gpu->ending) gpu->platform->release_pinned(gpu->ending);
  pthread_mutex_destroy(&gpu->mutex);
  free(gpu);
}

static const tier_backend backend = {FEWEST_COLUMNS, run_plan,       describe,      close_device,
                                     NULL,           set_gpu_stream, wait_for_queue};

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
  const char *missing = platform->probe(found.number, found.description, sizeof found.description);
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
