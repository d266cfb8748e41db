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

static tier_residence locate(const void *address, int number) {
  hipPointerAttribute_t attributes;
  if (tier_runtime_error(hipPointerGetAttributes(&attributes, address))) return TIER_ON_HOST;
  if (attributes.isManaged) return TIER_ON_THIS_GPU;
#if HIP_VERSION_MAJOR >= 6
  if (attributes.type != hipMemoryTypeDevice) return TIER_ON_HOST;
#else
  if (attributes.memoryType != hipMemoryTypeDevice) return TIER_ON_HOST;
#endif
  return attributes.device == number ? TIER_ON_THIS_GPU : TIER_ON_OTHER_GPU;
}
