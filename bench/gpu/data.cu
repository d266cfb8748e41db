/* Makes and compares the GPU benchmark's arrays where they lie. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "job.h"

namespace {

constexpr int BLOCKS = 2048, THREADS = 256;

__device__ int64_t first_index() { return int64_t{blockIdx.x} * THREADS + threadIdx.x; }

__device__ uint64_t split_mix(uint64_t z) {
  z = (z + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

__global__ void fill(tier_type type, void *items, int64_t count, bool spread) {
  for (int64_t i = first_index(); i < count; i += BLOCKS * THREADS) {
    uint64_t bits = split_mix(i);
    double value = double(bits >> 11) * 0x1p-52 - 1;
    if (spread) value = copysign(1 + fabs(value), value) * exp10f(float(bits & 2047) * (20.0F / 2048) - 10);
    if (type == TIER_U8) static_cast<uint8_t *>(items)[i] = uint8_t(bits);
    if (type == TIER_I32) static_cast<int32_t *>(items)[i] = int32_t(value * 1000);
    if (type == TIER_F16) static_cast<__half *>(items)[i] = float(value);
    if (type == TIER_BF16) static_cast<__nv_bfloat16 *>(items)[i] = float(value);
    if (type == TIER_F32) static_cast<float *>(items)[i] = float(value);
    if (type == TIER_F64) static_cast<double *>(items)[i] = value;
  }
}

__global__ void number_segments(const int32_t *offsets, int64_t segments, int32_t *keys, int64_t count) {
  for (int64_t i = first_index(); i < count; i += BLOCKS * THREADS) {
    int64_t low = 0;
    for (int64_t step = int64_t{1} << 31; step; step /= 2)
      if (low + step < segments && offsets[low + step] <= i) low += step;
    keys[i] = int32_t(low);
  }
}

__device__ unsigned found;

__global__ void read(const uint4 *chunks, int64_t count) {
  unsigned all = 0;
  for (int i = 0; i < 4; i++) {
    int64_t index = (int64_t{blockIdx.x} * 4 + i) * THREADS + threadIdx.x;
    uint4 chunk = index < count ? chunks[index] : uint4{};
    all ^= chunk.x ^ chunk.y ^ chunk.z ^ chunk.w;
  }
  if (all == 0x9E3779B9) found = 1; /* so that the loads are kept */
}

template <class T> struct alignas(16) chunk { T items[16 / sizeof(T)]; };

template <class T> __global__ void add(const void *a, const void *b, void *sum) {
  chunk<T> x = static_cast<const chunk<T> *>(a)[first_index()], y = static_cast<const chunk<T> *>(b)[first_index()];
  for (size_t i = 0; i < 16 / sizeof(T); i++) x.items[i] += y.items[i];
  static_cast<chunk<T> *>(sum)[first_index()] = x;
}

__device__ double real_at(tier_type type, const void *items, int64_t i) {
  if (type == TIER_F16) return float(static_cast<const __half *>(items)[i]);
  if (type == TIER_BF16) return float(static_cast<const __nv_bfloat16 *>(items)[i]);
  return type == TIER_F32 ? static_cast<const float *>(items)[i] : static_cast<const double *>(items)[i];
}

__global__ void compare_bytes(const char *a, const char *b, int64_t count) {
  for (int64_t i = first_index(); i < count; i += BLOCKS * THREADS)
    if (a[i] != b[i]) found = 1;
}

/* The relative part allows for one rounding to bf16. */
__global__ void compare_reals(tier_type type, const void *a, const void *b, int64_t count, double tolerance) {
  for (int64_t i = first_index(); i < count; i += BLOCKS * THREADS) {
    double x = real_at(type, a, i), y = real_at(type, b, i);
    if (!(fabs(x - y) <= tolerance + fabs(x) / 100)) found = 1;
  }
}

} // namespace

void fill_items(tier_type type, void *items, int64_t count, bool spread, cudaStream_t stream) {
  fill<<<BLOCKS, THREADS, 0, stream>>>(type, items, count, spread);
}

void offsets_to_keys(const int32_t *offsets, int64_t segments, int32_t *keys, int64_t count, cudaStream_t stream) {
  number_segments<<<BLOCKS, THREADS, 0, stream>>>(offsets, segments, keys, count);
}

/* Of f32 or bf16, in whole blocks. */
void add_arrays(tier_type type, const void *a, const void *b, void *sum, int64_t count, cudaStream_t stream) {
  const auto kernel = type == TIER_F32 ? add<float> : add<__nv_bfloat16>;
  kernel<<<count * tier_type_size(type) / 16 / THREADS, THREADS, 0, stream>>>(a, b, sum);
}

void read_bytes(const void *bytes, size_t size, cudaStream_t stream) {
  size_t chunks = (size + sizeof(uint4) - 1) / sizeof(uint4);
  read<<<(chunks - 1) / (4 * THREADS) + 1, THREADS, 0, stream>>>(static_cast<const uint4 *>(bytes), chunks);
}

bool same_results(tier_type type, const void *a, const void *b, int64_t count, int64_t terms, cudaStream_t stream) {
  unsigned differs = 0;
  must_cuda(cudaMemcpyToSymbolAsync(found, &differs, sizeof differs, 0, cudaMemcpyDefault, stream));
  if (terms && type >= TIER_F16)
    compare_reals<<<BLOCKS, THREADS, 0, stream>>>(type, a, b, count, 0.003 * sqrt(double(terms)));
  else
    compare_bytes<<<BLOCKS, THREADS, 0, stream>>>(static_cast<const char *>(a), static_cast<const char *>(b),
                                                  count * tier_type_size(type));
  must_cuda(cudaGetLastError());
  must_cuda(cudaMemcpyFromSymbolAsync(&differs, found, sizeof differs, 0, cudaMemcpyDefault, stream));
  must_cuda(cudaStreamSynchronize(stream));
  return !differs;
}
