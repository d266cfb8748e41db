/* What runtime.cu needs that only CUDA spells this way. */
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

static tier_residence locate(const void *address, int number) {
  cudaPointerAttributes attributes;
  if (tier_runtime_error(cudaPointerGetAttributes(&attributes, address))) return TIER_ON_HOST;
  if (attributes.type == cudaMemoryTypeManaged) return TIER_ON_THIS_GPU;
  if (attributes.type != cudaMemoryTypeDevice) return TIER_ON_HOST;
  return attributes.device == number ? TIER_ON_THIS_GPU : TIER_ON_OTHER_GPU;
}
