/* Launches a kernel on whichever platform the file is compiled for: CUDA, HIP or the lockstep executor.
 * Made for examples and tests, so every failure ends the program. */
#ifndef TIERFOLD_EXAMPLES_LAUNCH_H
#define TIERFOLD_EXAMPLES_LAUNCH_H

#include <stdio.h>
#include <stdlib.h>

#include <tierfold/simt.h>

#define HOST_FUNCTION static inline __attribute__((unused))

enum { EXIT_SKIPPED = 77 };

HOST_FUNCTION void require(bool holds, const char *message) {
  if (holds) return;
  fprintf(stderr, "%s\n", message);
  exit(EXIT_FAILURE);
}

#ifdef TIER_PLATFORM_LOCKSTEP

#include <tierfold/lockstep.h>

static tier_lockstep_config launch_config;

/* Returns the wave size. On the executor, the program's arguments are [WAVE_SIZE [SEED]]. */
HOST_FUNCTION int launch_start(int argc, char **argv) {
  launch_config.wave_size = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 32;
  launch_config.seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
  return launch_config.wave_size;
}

/* Later launches are recorded, and launch_print_trace() prints the last. A GPU has no trace to print. */
HOST_FUNCTION void launch_record(void) {
  require(tier_recording_create(&launch_config.recording) == TIER_OK, "out of memory");
}

HOST_FUNCTION void launch_print_trace(void) {
  tier_status status = tier_recording_draw(launch_config.recording, TIER_DRAW_TABLE, NULL, stdout);
  require(status == TIER_OK, tier_last_error());
}

/* Zeroed memory that both the host and kernels can use. */
HOST_FUNCTION void *launch_allocate(size_t size) {
  void *memory = calloc(1, size ? size : 1);
  require(memory != NULL, "out of memory");
  return memory;
}

HOST_FUNCTION void launch_free(void *memory) { free(memory); }

/* Returns when the kernel is done. */
HOST_FUNCTION void launch_3d(const void *kernel, int blocks, const int threads[3], const void *args) {
  launch_config.grid[0] = blocks;
  memcpy(launch_config.block, threads, sizeof launch_config.block);
  tier_status status = tier_lockstep_launch(kernel, args, &launch_config);
  require(status == TIER_OK, tier_last_error());
}

#else

#ifdef TIER_PLATFORM_HIP
/* HIP's own are in ROCm's device libraries, which plain clang lacks. */
#define expf __builtin_expf
#define fmaf __builtin_fmaf
#define GPU(name) hip##name
#define GPU_HOST_ALLOCATE hipHostMalloc
#define GPU_HOST_FREE hipHostFree
#define GPU_WAVE_SIZE hipDeviceAttributeWarpSize
#else
#define GPU(name) cuda##name
#define GPU_HOST_ALLOCATE cudaMallocHost
#define GPU_HOST_FREE cudaFreeHost
#define GPU_WAVE_SIZE cudaDevAttrWarpSize
#endif

HOST_FUNCTION void require_gpu(GPU(Error_t) error) { require(error == GPU(Success), GPU(GetErrorString)(error)); }

HOST_FUNCTION int launch_start(int, char **) {
  int wave_size = 0;
  GPU(Error_t) error = GPU(DeviceGetAttribute)(&wave_size, GPU_WAVE_SIZE, 0);
  if (error == GPU(Success)) return wave_size;
  printf("skipped: no usable GPU (%s)\n", GPU(GetErrorString)(error));
  exit(EXIT_SKIPPED);
}

HOST_FUNCTION void *launch_allocate(size_t size) {
  void *memory = NULL;
  require_gpu(GPU_HOST_ALLOCATE(&memory, size));
  return memset(memory, 0, size);
}

HOST_FUNCTION void launch_record(void) {}
HOST_FUNCTION void launch_print_trace(void) {}

HOST_FUNCTION void launch_free(void *memory) { require_gpu(GPU_HOST_FREE(memory)); }

HOST_FUNCTION void launch_3d(const void *kernel, int blocks, const int threads[3], const void *args) {
  void *arguments[] = {(void *)args};
  require_gpu(GPU(LaunchKernel)(kernel, dim3(blocks), dim3(threads[0], threads[1], threads[2]), arguments, 0, 0));
  require_gpu(GPU(DeviceSynchronize)());
}

#endif

HOST_FUNCTION void launch(const void *kernel, int blocks, int threads, const void *args) {
  const int shape[3] = {threads, 1, 1};
  launch_3d(kernel, blocks, shape, args);
}

#endif
