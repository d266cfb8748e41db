/* A back end is a table of functions, and its device handles start with a pointer to that table. */
#ifndef TIERFOLD_CORE_DEVICE_H
#define TIERFOLD_CORE_DEVICE_H

#include "core/plan.h"

typedef struct tier_backend {
  int64_t fewest_columns; /* see tier_plan_arrays */
  tier_status (*run)(tier_device *device, const tier_plan *plan);
  const char *(*describe)(const tier_device *device);
  void (*close)(tier_device *device);
  /* NULL where they do not apply. */
  void (*set_threads)(tier_device *device, int threads);
  void (*set_gpu_stream)(tier_device *device, void *gpu_stream);
  tier_status (*wait)(tier_device *device);
} tier_backend;

struct tier_device {
  const tier_backend *backend;
};

/* What each back end offers to the core. `number` is what follows the colon in a name, or -1. */
extern __attribute__((visibility("hidden"))) const tier_backend tier_cpu_backend;
extern tier_device *const tier_default_device;
tier_status tier_cpu_open(tier_device **device);
tier_status tier_gpu_open(tier_platform_id platform, int number, tier_device **device);

/* Carries out a short call between plain vectors with no plan, and returns true; or does nothing. */
struct tier_method;
bool tier_cpu_reduce_at_once(const struct tier_method *method, const void *in, void *out, int64_t count);
bool tier_cpu_scan_at_once(const struct tier_method *method, const void *in, void *out, int64_t count, bool exclusive);
bool tier_cpu_scan_back_at_once(const struct tier_method *method, const void *in, void *out, int64_t count,
                                bool exclusive);

/* The same, from a carry that it brings up to date. In a reduce, `out` may be NULL. */
bool tier_cpu_continue_at_once(const struct tier_method *method, tier_carry *carry, const void *in, void *out,
                               int64_t count, bool scan, bool exclusive);

/* Appends a block to a carry in host memory, with the plan's operator. */
void tier_cpu_push(const tier_plan *plan, tier_carry *carry, int level, const void *total);

#endif
