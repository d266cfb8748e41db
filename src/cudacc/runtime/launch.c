/* Launches: a card's limits on them, the executor's settings, and the trace. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cudacc/runtime/runtime.h"

enum { MAX_ARGUMENT_BYTES = 32764, USUAL_RESIDENT = 4 };

/* The kernels that have asked for more dynamic shared memory. */
typedef struct allowance {
  struct allowance *next;
  const void *kernel;
  size_t bytes;
} allowance;

static allowance *allowances;

cudaError_t tier_cuda_set_attribute(const void *kernel, enum cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  if (value < 0 || value > TIER_LOCKSTEP_MAX_SHARED) return tier_cuda_error(cudaErrorInvalidValue);
  tier_lock();
  allowance *known = allowances;
  while (known && known->kernel != kernel) known = known->next;
  if (!known) {
    known = tier_must_allocate(sizeof *known);
    *known = (allowance){allowances, kernel, 0};
    allowances = known;
  }
  known->bytes = (size_t)value;
  tier_unlock();
  return cudaSuccess;
}

/* A kernel whose template arguments are deduced has no address here, and gets the most that any has asked for. */
static size_t dynamic_limit(const tier_cuda_launch_request *request) {
  size_t limit = request->is_hip ? HIP_SHARED : DEFAULT_SHARED;
  for (const allowance *known = allowances; known; known = known->next)
    if ((!request->kernel || known->kernel == request->kernel) && known->bytes > limit) limit = known->bytes;
  return limit;
}

static uint64_t volume(const unsigned size[3]) { return (uint64_t)size[0] * size[1] * size[2]; }

static cudaError_t refuse(const tier_cuda_launch_request *request, cudaError_t error, const char *what, uint64_t value,
                          uint64_t limit) {
  tier_complain("a launch past a card's limits, of %s at %s\n  %s is %llu, and must be from 1 to %llu", request->name,
                request->site, what, (unsigned long long)value, (unsigned long long)limit);
  return tier_cuda_error(error);
}

static cudaError_t check_limits(const tier_cuda_launch_request *request) {
  const unsigned *grid = request->grid, *block = request->block;
  const struct {
    const char *what;
    uint64_t value, limit;
  } sizes[] = {{"blockDim.x", block[0], TIER_LOCKSTEP_MAX_THREADS},
               {"blockDim.y", block[1], TIER_LOCKSTEP_MAX_THREADS},
               {"blockDim.z", block[2], request->is_hip ? TIER_LOCKSTEP_MAX_THREADS : MAX_BLOCK_Z},
               {"the number of threads in a block", volume(block), TIER_LOCKSTEP_MAX_THREADS},
               {"gridDim.x", grid[0], INT32_MAX},
               {"gridDim.y", grid[1], MAX_GRID_YZ},
               {"gridDim.z", grid[2], MAX_GRID_YZ},
               {"the size of the arguments", request->arguments_size, MAX_ARGUMENT_BYTES}};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
    if (sizes[i].value < 1 || sizes[i].value > sizes[i].limit)
      return refuse(request, cudaErrorInvalidConfiguration, sizes[i].what, sizes[i].value, sizes[i].limit);
  if (request->shared_bytes > dynamic_limit(request))
    return refuse(request, cudaErrorInvalidValue, "the size of the dynamic shared memory", request->shared_bytes,
                  dynamic_limit(request));
  if (request->is_cooperative && volume(grid) > TIER_LOCKSTEP_MAX_RESIDENT)
    return refuse(request, cudaErrorCooperativeLaunchTooLarge, "the number of blocks that must run at once",
                  volume(grid), TIER_LOCKSTEP_MAX_RESIDENT);
  return cudaSuccess;
}

/* The first launch is drawn, of any kernel or of one whose name holds TIERFOLD_LOCKSTEP_TRACE_KERNEL. */
static const char *trace_path(const char *kernel) {
  static bool is_drawn;
  const char *path = getenv("TIERFOLD_LOCKSTEP_TRACE"), *wanted = getenv("TIERFOLD_LOCKSTEP_TRACE_KERNEL");
  if (is_drawn || !path || !*path || (wanted && !strstr(kernel, wanted))) return NULL;
  is_drawn = true;
  return path;
}

static void draw(tier_recording *recording, const char *path) {
  const char *extension = strrchr(path, '.');
  tier_drawing drawing = extension && strcasecmp(extension, ".svg") == 0 ? TIER_DRAW_SVG : TIER_DRAW_TABLE;
  FILE *file = fopen(path, "w");
  if (file && tier_recording_draw(recording, drawing, NULL, file) != TIER_OK) tier_fatal("%s", tier_last_error());
  if (!file || ferror(file) || fclose(file) != 0) tier_fatal("cannot write the trace to %s: %s", path, strerror(errno));
  tier_recording_destroy(recording);
}

static void run(const tier_cuda_launch_request *request) {
  tier_lockstep_config config = {.wave_size = tier_cuda_ids.wave_size,
                                 .seed = tier_setting("TIERFOLD_LOCKSTEP_SEED", 0)};
  memcpy(config.grid, request->grid, sizeof config.grid);
  memcpy(config.block, request->block, sizeof config.block);
  /* A grid that the device's properties say will fit may wait for all its blocks. */
  config.resident_blocks =
      volume(request->grid) <= TIER_LOCKSTEP_MAX_RESIDENT ? TIER_LOCKSTEP_MAX_RESIDENT : USUAL_RESIDENT;
  const char *trace = trace_path(request->name);
  if (trace && tier_recording_create(&config.recording) != TIER_OK) tier_fatal("%s", tier_last_error());

  size_t usual = request->is_hip ? HIP_SHARED : DEFAULT_SHARED;
  tier_start_shared(request->shared_bytes, dynamic_limit(request) > usual ? TIER_LOCKSTEP_MAX_SHARED : usual, usual);
  cuda_launch launch = {request->name, request->site, (uintptr_t)request->arguments, request->arguments_size,
                        request->is_cooperative};
  tier_launch.cuda = &launch;
  tier_status status = tier_lockstep_launch_as_cuda((const void *)request->run, request->arguments, &config);
  tier_launch.cuda = NULL;
  if (trace) draw(config.recording, trace);
  if (status != TIER_OK)
    tier_fatal("a fault in %s, launched at %s\n  %s", request->name, request->site, tier_last_error());
}

cudaError_t tier_cuda_launch(const tier_cuda_launch_request *request) {
  if (tier_thread) tier_fatal("a launch from a kernel is not covered, at %s", request->site);
  tier_lock();
  cudaError_t error = check_limits(request);
  if (error == cudaSuccess) run(request);
  tier_unlock();
  return error;
}

/* The checks on accesses cannot tell the host's static data from __device__ variables, but only the first has an
 * address that host code may take. */
void tier_cuda_check_argument(const volatile void *pointer, int index, const char *kernel, const char *site) {
  tier_lock();
  if (!tier_find_region((uintptr_t)pointer) && tier_is_in_image((uintptr_t)pointer))
    tier_fatal("a host pointer in a kernel: argument %d of %s, launched at %s, points to a static variable", index + 1,
               kernel, site);
  tier_unlock();
}
