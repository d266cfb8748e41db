/* What the tests of CUDA's streams and graphs share. It follows suite.h. */
#ifndef TIERFOLD_TESTS_CUDA_SUITE_H
#define TIERFOLD_TESTS_CUDA_SUITE_H

#include <semaphore.h>
#include <time.h>

#include <cuda_runtime_api.h>

#define assert_cuda(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")

/* A new handle on a stream of its own, which the default stream does not wait for. */
typedef struct queue {
  tier_device *device;
  cudaStream_t stream;
} queue;

static inline queue open_queue(void) {
  queue q = {0};
  assert_cuda(cudaStreamCreateWithFlags(&q.stream, cudaStreamNonBlocking));
  assert_true(succeeded(tier_device_open(tested.name, &q.device)));
  assert_true(succeeded(tier_device_set_gpu_stream(q.device, q.stream)));
  return q;
}

static inline void close_queue(queue q) {
  tier_device_close(q.device);
  assert_cuda(cudaStreamDestroy(q.stream));
}

/* Holds up a stream until it is opened. It gives up in the end, so that a call that waits cannot hang. */
typedef struct gate {
  sem_t opened;
  bool gave_up;
} gate;

static inline void wait_at_gate(void *pointer) {
  gate *g = pointer;
  g->gave_up = sem_timedwait(&g->opened, &(struct timespec){time(NULL) + 10, 0}) != 0;
}

static inline void close_gate(gate *g, cudaStream_t stream) {
  sem_init(&g->opened, 0, 0);
  assert_cuda(cudaLaunchHostFunc(stream, wait_at_gate, g));
}

#endif
