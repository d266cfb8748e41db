/* What runtime.cu needs that only CUDA spells this way. */
#include <dlfcn.h>

#include <cuda.h>

typedef cudaDeviceProp gpu_properties;

static cudaError_t host_allocate(void **address, size_t size) {
  return cudaHostAlloc(address, size, cudaHostAllocMapped);
}
static cudaError_t host_free(void *address) { return cudaFreeHost(address); }

static const char *count_gpus(int *count) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) == cudaSuccess && !driver)
    return "no NVIDIA driver is installed (libcuda.so.1 was not found)";
  return tier_runtime_error(cudaGetDeviceCount(count));
}

/* The runtime cannot leave a thread without a context, nor tell one context from the next. */
struct driver_calls {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  decltype(&cuCtxGetCurrent) get_current = (decltype(get_current))dlsym(library, "cuCtxGetCurrent");
  decltype(&cuCtxSetCurrent) set_current = (decltype(set_current))dlsym(library, "cuCtxSetCurrent");
  decltype(&cuCtxGetId) get_id = (decltype(get_id))dlsym(library, "cuCtxGetId");
};

static const driver_calls &driver() {
  static const driver_calls calls;
  return calls;
}

static const char *make_current(tier_visit *visit) {
  CUcontext home = NULL;
  unsigned long long id = 0;
  int number = -1;
  (void)driver().get_current(&home);
  if (home) TRY(cudaGetDevice(&number));
  if (number != visit->number || driver().get_id(NULL, &id) != CUDA_SUCCESS) { /* as after a reset */
    visit->home = home;
    visit->has_moved = true;
    TRY(cudaSetDevice(visit->number));
    /* After a fault that the context cannot recover from, this gives that. */
    if (const CUresult error = driver().get_id(NULL, &id)) return cudaGetErrorString((cudaError_t)error);
  }
  visit->context = id + 1;
  return NULL;
}

static void leave(const tier_visit *visit) {
  if (visit->has_moved) (void)driver().set_current((CUcontext)visit->home);
}

/* In a user's operator that was built with --default-stream per-thread, NULL would mean another stream. */
static void *name_plainly(void *queue) { return queue ? queue : cudaStreamLegacy; }

/* Ids are never used twice, and each thread's own stream has one. */
static const char *identify_queue(tier_visit *visit) {
  unsigned long long id;
  TRY(cudaStreamGetId((cudaStream_t)visit->queue, &id));
  visit->queue_id = id;
  return NULL;
}

static const char *(*const follow_mark)(void *, void *) = NULL;

static const char *captured_graph(void *queue, cudaGraph_t *graph) {
  cudaStreamCaptureStatus status;
  TRY(cudaStreamGetCaptureInfo((cudaStream_t)queue, &status, NULL, graph));
  return status == cudaStreamCaptureStatusActive ? NULL : "the capture has been invalidated";
}

static const char *watch_graph(void *queue, void (*release)(void *), void *argument) {
  cudaGraph_t graph;
  cudaUserObject_t object;
  const char *error = captured_graph(queue, &graph);
  if (!error)
    error = tier_runtime_error(cudaUserObjectCreate(&object, argument, release, 1, cudaUserObjectNoDestructorSync));
  if (error) {
    release(argument);
    return error;
  }
  error = tier_runtime_error(cudaGraphRetainUserObject(graph, object));
  (void)cudaUserObjectRelease(object);
  return error;
}

/* What cudaMallocAsync gives during a capture is not memory yet, so only the graph knows of it. */
static bool is_allocated_by_graph(const char *address, void *queue) {
  cudaGraph_t graph;
  size_t count = 0;
  if (captured_graph(queue, &graph) || tier_runtime_error(cudaGraphGetNodes(graph, NULL, &count)) || !count)
    return false;
  cudaGraphNode_t *nodes = (cudaGraphNode_t *)malloc(count * sizeof *nodes);
  bool is_found = false;
  if (!nodes || tier_runtime_error(cudaGraphGetNodes(graph, nodes, &count))) count = 0;
  while (count-- && !is_found) {
    cudaGraphNodeType type;
    cudaMemAllocNodeParams allocation;
    is_found = cudaGraphNodeGetType(nodes[count], &type) == cudaSuccess && type == cudaGraphNodeTypeMemAlloc &&
               cudaGraphMemAllocNodeGetParams(nodes[count], &allocation) == cudaSuccess &&
               (uintptr_t)address - (uintptr_t)allocation.dptr < allocation.bytesize;
  }
  free(nodes);
  return is_found;
}

static tier_residence locate(const void *address, const tier_visit *visit) {
  cudaPointerAttributes attributes;
  if (tier_runtime_error(cudaPointerGetAttributes(&attributes, address))) attributes.type = cudaMemoryTypeUnregistered;
  if (attributes.type == cudaMemoryTypeManaged) return TIER_ON_THIS_GPU;
  if (attributes.type == cudaMemoryTypeDevice)
    return attributes.device == visit->number ? TIER_ON_THIS_GPU : TIER_ON_OTHER_GPU;
  return visit->is_capturing && is_allocated_by_graph((const char *)address, visit->queue) ? TIER_ON_THIS_GPU
                                                                                           : TIER_ON_HOST;
}
