/* The platform table of the CUDA module and of the HIP module, whose runtimes differ mostly in name. */
#include <stdio.h>

#include <tierfold/kernels/gpu/platform.h>

#include "gpu/platform.h"

#define GPU(name) TIER_RUNTIME(name)
#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    if (const char *error_ = tier_runtime_error(call)) return error_;                                                  \
  } while (0)

#ifdef TIER_PLATFORM_HIP
#include "gpu/runtime_hip.h"
#else
#include "gpu/runtime_cuda.h"
#endif

static const char *swap_gpu(int *number) {
  int wanted = *number;
  TRY(GPU(GetDevice)(number));
  return wanted == *number ? NULL : tier_runtime_error(GPU(SetDevice)(wanted));
}

static const char *probe(int number, char *description, size_t size) {
  int count = 0;
  if (const char *missing = count_gpus(&count)) return missing;
  if (number >= count) {
    (void)snprintf(description, size, "there is no GPU %d: this machine has %d", number, count);
    return description;
  }
  gpu_properties properties;
  TRY(GPU(GetDeviceProperties)(&properties, number));
  if (const char *error = swap_gpu(&number)) return error;
  GPU(FuncAttributes) attributes;
  const char *unfit = tier_runtime_error(GPU(FuncGetAttributes)(&attributes, tier_the_shared_kernels()->join_runs));
  (void)swap_gpu(&number);
  (void)snprintf(description, size, "%.80s, compute capability %d.%d, %d multiprocessors%s%s", properties.name,
                 properties.major, properties.minor, properties.multiProcessorCount,
                 unfit ? ", cannot run this build's kernels: " : "", unfit ? unfit : "");
  return unfit ? description : NULL;
}

static bool is_capturing(void *queue) {
  GPU(StreamCaptureStatus) status = GPU(StreamCaptureStatusNone);
  return tier_runtime_error(GPU(StreamIsCapturing)((GPU(Stream_t))queue, &status)) ||
         status != GPU(StreamCaptureStatusNone);
}

static const char *clear(void *address, size_t size, void *queue) {
  return tier_runtime_error(GPU(MemsetAsync)(address, 0, size, (GPU(Stream_t))queue));
}

static const char *wait(void *queue) { return tier_runtime_error(GPU(StreamSynchronize)((GPU(Stream_t))queue)); }

/* On a queue of its own, so that a capture does not record it and nothing of the caller's is waited for. */
static const char *clear_now(void *address, size_t size) {
  GPU(Stream_t) queue;
  TRY(GPU(StreamCreateWithFlags)(&queue, GPU(StreamNonBlocking)));
  const char *error = clear(address, size, queue);
  if (!error) error = wait(queue);
  (void)GPU(StreamDestroy)(queue);
  return error;
}

/* A capture in progress forbids allocation, unless the thread says that it knows what it is doing. */
struct relaxed_capture {
  GPU(StreamCaptureMode) mode = GPU(StreamCaptureModeRelaxed);
  relaxed_capture() { (void)GPU(ThreadExchangeStreamCaptureMode)(&mode); }
  ~relaxed_capture() { (void)GPU(ThreadExchangeStreamCaptureMode)(&mode); }
};

static void release(void *address) {
  relaxed_capture relaxed;
  (void)tier_runtime_error(GPU(Free)(address));
}

static const char *allocate(void **address, size_t size, bool zeroed) {
  relaxed_capture relaxed;
  TRY(GPU(Malloc)(address, size));
  const char *error = zeroed ? clear_now(*address, size) : NULL;
  if (error) release(*address);
  return error;
}

static const char *allocate_pinned(void **address, size_t size) {
  relaxed_capture relaxed;
  return tier_runtime_error(host_allocate(address, size));
}

static void release_pinned(void *address) {
  relaxed_capture relaxed;
  (void)tier_runtime_error(host_free(address));
}

static const char *copy(void *to, const void *from, size_t size, void *queue) {
  return tier_runtime_error(GPU(MemcpyAsync)(to, from, size, GPU(MemcpyDefault), (GPU(Stream_t))queue));
}

extern "C" TIER_API const tier_platform *tier_module_platform(void) {
  static const tier_platform platform = {TIER_VERSION,
                                         tier_built_in_kernel,
                                         tier_built_in_quick,
                                         tier_built_in_direct,
                                         tier_the_shared_kernels,
                                         probe,
                                         swap_gpu,
                                         locate,
                                         is_capturing,
                                         allocate,
                                         release,
                                         allocate_pinned,
                                         release_pinned,
                                         copy,
                                         clear,
                                         wait};
  return &platform;
}
