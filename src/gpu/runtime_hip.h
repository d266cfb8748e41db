/* What runtime.cu needs that only HIP spells this way. */
typedef hipDeviceProp_t gpu_properties;

static hipError_t host_allocate(void **address, size_t size) {
  return hipHostMalloc(address, size, hipHostMallocMapped);
}
static hipError_t host_free(void *address) { return hipHostFree(address); }

static const char *count_gpus(int *count) {
  hipError_t error = hipGetDeviceCount(count);
  const char *text = tier_runtime_error(error);
  return error == hipErrorNoDevice ? "no AMD GPU or driver was found" : text;
}

static const char *make_current(tier_visit *visit) {
  int home = 0;
  TRY(hipGetDevice(&home));
  visit->context = 1; /* HIP cannot tell that a GPU was reset */
  visit->home = (void *)(intptr_t)home;
  visit->has_moved = home != visit->number;
  return visit->has_moved ? tier_runtime_error(hipSetDevice(visit->number)) : NULL;
}

static void leave(const tier_visit *visit) {
  if (visit->has_moved) (void)hipSetDevice((int)(intptr_t)visit->home);
}

static void *name_plainly(void *queue) { return queue; }

/* An address may be another stream's by now, or each thread's own, so a call follows the last that used its scratch. */
static const char *identify_queue(tier_visit *visit) {
  visit->queue_id = (uintptr_t)visit->queue;
  return NULL;
}

static const char *follow_mark(void *mark, void *queue) {
  return tier_runtime_error(hipStreamWaitEvent((hipStream_t)queue, (hipEvent_t)mark, 0));
}

/* So a graph's scratch lasts until the handle is closed. */
static const char *(*const watch_graph)(void *, void (*)(void *), void *) = NULL;

static tier_residence locate(const void *address, const tier_visit *visit) {
  hipPointerAttribute_t attributes;
  if (tier_runtime_error(hipPointerGetAttributes(&attributes, address))) return TIER_ON_HOST;
  if (attributes.isManaged) return TIER_ON_THIS_GPU;
#if HIP_VERSION_MAJOR >= 6
  if (attributes.type != hipMemoryTypeDevice) return TIER_ON_HOST;
#else
  if (attributes.memoryType != hipMemoryTypeDevice) return TIER_ON_HOST;
#endif
  return attributes.device == visit->number ? TIER_ON_THIS_GPU : TIER_ON_OTHER_GPU;
}
