/* Calls that CUDA lets run at once share no scratch, and scratch goes when its streams and graphs do. A fault here is
 * often a hang, so the program has a time limit. */
#include "suite.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "cuda_suite.h"

enum { COUNT = 1 << 24, ROUNDS = 20 };

/* A scan of many tiles, whose items are all one byte, repeated. */
typedef struct scan {
  uint32_t *in, *out;
  uint32_t item;
} scan;

static scan create_scan(int byte) {
  scan s = {gpu_allocate(COUNT * sizeof *s.in), gpu_allocate(COUNT * sizeof *s.out), 0x01010101U * (uint32_t)byte};
  gpu_fill(s.in, byte, COUNT * sizeof *s.in);
  gpu_fill(s.out, 0, COUNT * sizeof *s.out);
  return s;
}

static bool start(tier_device *device, const scan *s) {
  return succeeded(tier_scan(device, TIER_SUM, tier_vector(s->in, COUNT), tier_vector(s->out, COUNT), NULL));
}

static void start_on(tier_device *device, cudaStream_t stream, const scan *s) {
  assert_true(succeeded(tier_device_set_gpu_stream(device, stream)));
  assert_true(start(device, s));
}

/* Uses the scan up. */
static void assert_right(scan s) {
  static uint32_t got[COUNT];
  assert_cuda(cudaDeviceSynchronize());
  gpu_copy(got, s.out, sizeof got);
  for (uint32_t i = 0; i < COUNT; i++)
    if (got[i] != (i + 1) * s.item) fail_msg("item %u is wrong", i);
  gpu_free(s.in);
  gpu_free(s.out);
}

static cudaStream_t new_stream(void) {
  cudaStream_t stream = NULL;
  assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

static cudaGraph_t capture(queue q, const scan *s) {
  cudaGraph_t graph = NULL;
  assert_cuda(cudaStreamBeginCapture(q.stream, cudaStreamCaptureModeGlobal));
  start_on(q.device, q.stream, s);
  assert_cuda(cudaStreamEndCapture(q.stream, &graph));
  return graph;
}

/* Replays both at once, beside the scan `eager` on the stream that they were captured from. */
static void replay_together(queue q, cudaGraph_t first, cudaGraph_t second, const scan *eager) {
  cudaGraphExec_t replays[2];
  const cudaStream_t streams[] = {new_stream(), new_stream()};
  assert_cuda(cudaGraphInstantiate(&replays[0], first, 0));
  assert_cuda(cudaGraphInstantiate(&replays[1], second, 0));
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < 2; i++) assert_cuda(cudaGraphLaunch(replays[i], streams[i]));
    if (eager) start_on(q.device, q.stream, eager);
  }
  for (int i = 0; i < 2; i++) {
    assert_cuda(cudaGraphExecDestroy(replays[i]));
    assert_cuda(cudaStreamDestroy(streams[i]));
  }
}

TEST(graphs_of_one_stream_replay_together) {
  queue q = open_queue();
  const scan scans[] = {create_scan(1), create_scan(2), create_scan(3)};
  const cudaGraph_t graphs[] = {capture(q, &scans[0]), capture(q, &scans[1])};
  replay_together(q, graphs[0], graphs[1], &scans[2]);
  for (int i = 0; i < 2; i++) assert_cuda(cudaGraphDestroy(graphs[i]));
  for (int i = 0; i < 3; i++) assert_right(scans[i]);
  close_queue(q);
}

TEST(a_graph_outlives_its_handle_and_replays_beside_itself) {
  queue q = open_queue();
  const scan s = create_scan(4);
  cudaGraph_t graph = capture(q, &s);
  close_queue(q);
  const scan bystander = create_scan(5); /* which would get the memory that the handle gave up */
  replay_together(q, graph, graph, NULL);
  assert_cuda(cudaGraphDestroy(graph));
  assert_right(s);
  assert_true(start(tested.handle, &bystander));
  assert_right(bystander);
}

static void *scan_on_own_stream(void *s) {
  bool is_fine = true;
  for (int round = 0; round < ROUNDS; round++) is_fine &= start(tested.handle, s);
  return is_fine && succeeded(tier_device_wait(tested.handle)) ? s : NULL;
}

TEST(threads_share_a_handle_with_a_stream_each_or_with_one) {
  const cudaStream_t streams[] = {cudaStreamPerThread, NULL};
  for (int way = 0; way < COUNT_OF(streams); way++) {
    assert_true(succeeded(tier_device_set_gpu_stream(tested.handle, streams[way])));
    scan scans[] = {create_scan(1), create_scan(2), create_scan(3)};
    pthread_t threads[COUNT_OF(scans)];
    for (int i = 0; i < COUNT_OF(scans); i++)
      assert_false(pthread_create(&threads[i], NULL, scan_on_own_stream, &scans[i]));
    for (int i = 0; i < COUNT_OF(scans); i++) {
      void *result = NULL;
      assert_false(pthread_join(threads[i], &result));
      assert_non_null(result);
    }
    for (int i = 0; i < COUNT_OF(scans); i++) assert_right(scans[i]);
  }
}

TEST(a_stream_may_be_destroyed_with_work_pending) {
  queue q = open_queue();
  const scan scans[] = {create_scan(1), create_scan(2), create_scan(3)};
  for (int i = 0; i < COUNT_OF(scans); i++) {
    cudaStream_t stream = new_stream(); /* at the address of the last, as a rule */
    for (int round = 0; round < ROUNDS; round++) start_on(q.device, stream, &scans[i]);
    assert_cuda(cudaStreamDestroy(stream));
  }
  for (int i = 0; i < COUNT_OF(scans); i++) assert_right(scans[i]);
  close_queue(q);
}

/* Each of these calls needs 2 MiB of scratch, for its heads. */
TEST(scratch_does_not_pile_up_for_streams_and_graphs_that_are_gone) {
  enum { MANY = 100 };
  queue q = open_queue();
  const scan s = create_scan(0);
  const tier_options options = {.heads = tier_vector(s.in, COUNT)};
  cudaStream_t streams[MANY];
  for (int i = 0; i < MANY; i++) streams[i] = new_stream();
  size_t before = 0, after = 0, total = 0;
  for (int i = 0; i < MANY; i++) {
    if (i == 4) assert_cuda(cudaMemGetInfo(&before, &total));
    cudaGraph_t graph = NULL;
    assert_true(succeeded(tier_device_set_gpu_stream(q.device, streams[i])));
    if (i % 2) assert_cuda(cudaStreamBeginCapture(streams[i], cudaStreamCaptureModeGlobal));
    assert_true(succeeded(tier_scan(q.device, TIER_SUM, options.heads, tier_vector(s.out, COUNT), &options)));
    if (i % 2) assert_cuda(cudaStreamEndCapture(streams[i], &graph));
    if (i % 2) assert_cuda(cudaGraphDestroy(graph));
    assert_cuda(cudaStreamSynchronize(streams[i]));
    assert_cuda(cudaStreamDestroy(streams[i]));
  }
  assert_cuda(cudaMemGetInfo(&after, &total));
  assert_true(after + (32 << 20) > before);
  assert_right(s);
  close_queue(q);
}

TEST(memory_that_a_capture_allocates_is_the_gpus) {
  queue q = open_queue();
  const scan s = create_scan(6);
  scan inside = s;
  cudaGraph_t graph = NULL;
  cudaGraphExec_t replay = NULL;
  assert_cuda(cudaStreamBeginCapture(q.stream, cudaStreamCaptureModeGlobal));
  assert_cuda(cudaMallocAsync((void **)&inside.out, COUNT * sizeof *s.out, q.stream));
  assert_true(start(q.device, &inside));
  float on_host = 0;
  assert_int_equal(tier_reduce(q.device, TIER_SUM, tier_vector(&on_host, 1), tier_vector((float *)s.out, 1), NULL),
                   TIER_ERROR_ARGUMENT);
  assert_true(error_names("host"));
  assert_cuda(cudaMemcpyAsync(s.out, inside.out, COUNT * sizeof *s.out, cudaMemcpyDefault, q.stream));
  assert_cuda(cudaFreeAsync(inside.out, q.stream));
  assert_cuda(cudaStreamEndCapture(q.stream, &graph));
  assert_cuda(cudaGraphInstantiate(&replay, graph, 0));
  assert_cuda(cudaGraphLaunch(replay, q.stream));
  assert_right(s);
  assert_cuda(cudaGraphExecDestroy(replay));
  assert_cuda(cudaGraphDestroy(graph));
  close_queue(q);
}

static void *wait_for_handle(void *device) { return succeeded(tier_device_wait(device)) ? device : NULL; }

TEST(a_thread_that_waits_holds_up_no_other) {
  queue q = open_queue();
  const scan s = create_scan(7);
  assert_true(start(q.device, &s));
  static gate g;
  close_gate(&g, q.stream);
  pthread_t waiter;
  assert_false(pthread_create(&waiter, NULL, wait_for_handle, q.device));
  usleep(100000);
  assert_true(start(q.device, &s));
  sem_post(&g.opened);
  assert_false(pthread_join(waiter, NULL));
  assert_false(g.gave_up);
  assert_right(s);
  close_queue(q);
}

static void *context_after_a_call(void *s) {
  int (*get_current)(void **) = (int (*)(void **))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent");
  void *context = s;
  return start(tested.handle, s) && !get_current(&context) ? context : s;
}

/* Restoring "its GPU" would make a context on GPU 0, which takes memory there. */
TEST(a_thread_with_no_context_is_left_with_none) {
  scan s = create_scan(8);
  pthread_t thread;
  void *context = &s;
  assert_false(pthread_create(&thread, NULL, context_after_a_call, &s));
  assert_false(pthread_join(thread, &context));
  assert_null(context);
  assert_right(s);
}

TEST(a_handle_works_on_after_a_reset_and_leaves_new_memory_alone) {
  enum { SMALL = 64, SIZE = 4096 };
  scan s = create_scan(9);
  assert_true(start(tested.handle, &s));
  assert_cuda(cudaDeviceReset());
  s = create_scan(10);
  char *bystanders[SMALL], seen[SIZE], expected[SIZE] = {0};
  for (int i = 0; i < SMALL; i++) gpu_fill(bystanders[i] = gpu_allocate(SIZE), 0, SIZE);
  assert_true(start(tested.handle, &s));
  assert_right(s);
  for (int i = 0; i < SMALL; i++) {
    gpu_copy(seen, bystanders[i], SIZE);
    assert_memory_equal(seen, expected, SIZE);
    gpu_free(bystanders[i]);
  }
}

/* The process can do nothing on the GPU after this, so it comes last. */
TEST(a_call_after_a_sticky_fault_gives_the_devices_error) {
  if (getenv("NV_SANITIZER_INJECTION_PORT_BASE"))
    skip_because("compute-sanitizer would report the fault that it makes");
  const scan s = create_scan(11);
  const tier_array beyond = tier_strided(s.in, 1, (int64_t[]){2}, (int64_t[]){(int64_t)1 << 44});
  assert_true(succeeded(tier_reduce(tested.handle, TIER_SUM, beyond, tier_vector(s.out, 1), NULL)));
  assert_int_equal(tier_device_wait(tested.handle), TIER_ERROR_DEVICE);
  uint32_t on_host = 0;
  assert_int_equal(tier_reduce(tested.handle, TIER_SUM, tier_vector(s.in, 9), tier_vector(&on_host, 1), NULL),
                   TIER_ERROR_DEVICE);
  assert_true(error_names("illegal"));
}
