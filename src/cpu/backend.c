/* The CPU as a device. */
#include <stdlib.h>

#include "core/device.h"
#include "core/error.h"
#include "cpu/run.h"

/* With fewer, a row is too short for vectors, and each column is sooner gathered by itself. */
enum { FEWEST_COLUMNS = 16 };

typedef struct cpu_device {
  tier_device device;
  int threads; /* 0: OpenMP's default */
} cpu_device;

static void prepare(tier_cpu_run *run, const tier_plan *plan, const tier_isa *isa, int threads) {
  run->plan = plan;
  run->job = &plan->job;
  run->isa = isa;
  run->size = plan->item_size;
  run->threads = threads;
  run->prefetch = run->folds = false;
  run->numbers = tier_has_numbers(plan->kernel) ? tier_numbers_of(isa, plan->kernel) : NULL;
  const tier_custom_kernels *inlined = plan->custom ? plan->custom->kernels : NULL;
  if (inlined) {
    run->kernel = inlined->cpu[plan->job.reverse];
  } else if (plan->custom) {
    tier_callback_kernel_init(&run->callback, plan->custom, plan->job.reverse);
    run->kernel = &run->callback.kernel;
  } else {
    run->kernel = plan->kernel == TIER_KERNEL_EXACT ? NULL : isa->kernels[plan->kernel];
  }
}

static tier_status run_plan(tier_device *device, const tier_plan *plan) {
  const tier_isa *isa = tier_choose_isa();
  if (!isa) return TIER_ERROR_ARGUMENT;
  tier_cpu_run run;
  prepare(&run, plan, isa, ((cpu_device *)device)->threads);
  const tier_view *in = &plan->job.in;
  run.prefetch = tier_is_far(plan->job.first + plan->job.count, in->size);
  run.folds =
      tier_has_fold(plan->kernel, &plan->job.form) && in->dimensions[0].stride == in->size && !plan->job.reverse;
  switch (plan->job.segments.cut) {
  case TIER_CUT_NONE: tier_run_segment(&run, 0, plan->job.count, 0, run.threads); return TIER_OK;
  case TIER_CUT_COLUMNS: tier_run_columns(&run); return TIER_OK;
  default: return tier_run_segments(&run);
  }
}

void tier_cpu_push(const tier_plan *plan, tier_carry *carry, int level, const void *total) {
  tier_cpu_run run;
  prepare(&run, plan, tier_baseline_isa(), 1);
  tier_rows_push(tier_single_items(&run), carry, level, total, true);
}

static const char *describe(const tier_device *device) {
  (void)device;
  const tier_isa *isa = tier_choose_isa();
  return isa ? isa->description : "no CPU path, since TIERFOLD_ISA names no instruction set";
}

static void close_device(tier_device *device) { free(device); }

static void set_threads(tier_device *device, int threads) { ((cpu_device *)device)->threads = threads; }

const tier_backend tier_cpu_backend = {FEWEST_COLUMNS, run_plan, describe, close_device, set_threads, NULL, NULL};

static cpu_device default_device = {{&tier_cpu_backend}, 0};
tier_device *const tier_default_device = &default_device.device;

tier_status tier_cpu_open(tier_device **device) {
  if (!tier_choose_isa()) return TIER_ERROR_ARGUMENT;
  cpu_device *made = malloc(sizeof *made);
  if (!made) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory for a device handle");
  *made = default_device;
  *device = &made->device;
  return TIER_OK;
}
