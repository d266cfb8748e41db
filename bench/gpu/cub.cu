/* CUB's ways to do the benchmark's jobs. CUB_PEER names the function that this build defines. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#if CUB_VERSION >= 300500
#include <cub/device/device_segmented_scan.cuh>
#endif
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include "job.h"

namespace {

using cub::DeviceReduce;
using cub::DeviceScan;
using cub::DeviceSegmentedReduce;

/* Sums of 16-bit floats are made in f32, as tierfold's are. */
struct add_as_floats {
  __host__ __device__ float operator()(float a, float b) const { return a + b; }
};

struct nan_to_zero {
  __host__ __device__ float operator()(float x) const { return x != x ? 0 : x; }
};

struct add_logarithms {
  __host__ __device__ float operator()(float a, float b) const { return fmaxf(a, b) + log1pf(expf(-fabsf(a - b))); }
};

struct compose_maps {
  __host__ __device__ float2 operator()(float2 first, float2 second) const {
    return {second.x * first.x, second.x * first.y + second.y};
  }
};

struct load_map {
  const float *factors, *terms;
  __host__ __device__ float2 operator()(int i) const { return {factors[i], terms[i]}; }
};

struct term_of {
  __host__ __device__ float operator()(float2 map) const { return map.y; }
};

struct peers {
  job what;
  arrays at;
  cub_context context;
  std::vector<contender> found;

  /* `call` takes the scratch and its size. */
  template <class Call> void add(Call call) {
    std::string release = std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
                          std::to_string(CUB_SUBMINOR_VERSION);
    auto run = [call, context = context] {
      size_t bytes = context.scratch_bytes;
      must_cuda(call(context.scratch, bytes));
    };
    found.push_back({"CUB " + release, run});
  }

// clang-format off
#define ADD(function, ...) \
  add([=, stream = context.stream](void *scratch, size_t &bytes) { return function(scratch, bytes, __VA_ARGS__, stream); })
  // clang-format on

  template <class T> void vectors() {
    auto *in = reinterpret_cast<const T *>(at.in);
    auto *out = reinterpret_cast<T *>(at.out);
    int count = int(what.count);
    bool sums = (what.op == TIER_SUM || what.op == TIER_EXACT) && what.out_type == what.type && !what.exclusive;
    if constexpr (sizeof(T) == 2) {
      if (sums && what.scan) ADD(DeviceScan::InclusiveScanInit, in, out, add_as_floats{}, 0.0F, count);
      if (sums && !what.scan) ADD(DeviceReduce::Reduce, in, out, count, add_as_floats{}, 0.0F);
    } else {
      if (sums && what.scan) ADD(DeviceScan::InclusiveSum, in, out, count);
      if (sums && !what.scan) ADD(DeviceReduce::Sum, in, out, count);
    }
    if (what.scan) return;
    auto *index = reinterpret_cast<int64_t *>(at.out);
    if (what.op == TIER_MAX) ADD(DeviceReduce::Max, in, out, count);
    if (what.op == TIER_ARGMAX) ADD(DeviceReduce::ArgMax, in, reinterpret_cast<T *>(index + 1), index, count);
  }

  void widening_sums() {
    auto *in = reinterpret_cast<const int32_t *>(at.in);
    auto *out = reinterpret_cast<int64_t *>(at.out);
    int count = int(what.count);
    if (what.scan) ADD(DeviceScan::InclusiveScanInit, in, out, cuda::std::plus<>{}, int64_t{0}, count);
    if (!what.scan) ADD(DeviceReduce::Sum, in, out, count);
  }

  void other_float_vectors(const float *in, float *out, int count) {
    if (what.op == TIER_MIN) ADD(DeviceReduce::Min, in, out, count);
    if (what.op == TIER_NANSUM)
      ADD(DeviceReduce::TransformReduce, in, out, count, cuda::std::plus<>{}, nan_to_zero{}, 0.0F);
    if (what.op == TIER_MAX && what.scan) ADD(DeviceScan::InclusiveScan, in, out, cuda::maximum<>{}, count);
    if (what.op == TIER_LOGADDEXP) ADD(DeviceScan::InclusiveScan, in, out, add_logarithms{}, count);
    if (what.exclusive) ADD(DeviceScan::ExclusiveSum, in, out, count);
    if (what.op != TIER_AFFINE) return;
    auto maps = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), load_map{in + count, in});
    ADD(DeviceScan::InclusiveScan, maps, thrust::make_transform_output_iterator(out, term_of{}), compose_maps{}, count);
    ADD(DeviceScan::InclusiveScan, reinterpret_cast<const float2 *>(in), reinterpret_cast<float2 *>(out),
        compose_maps{}, count);
    found.back().name += " pairs"; /* ready-made, and so of other values */
    found.back().gives_results = false;
  }

  void float_segments(const float *in, float *out, int count) {
    const int32_t *marks = at.marks;
    int64_t segments = at.segments;
    if (what.segments == cut::keys) {
      auto *runs = reinterpret_cast<int *>(out + count);
      if (what.scan) ADD(DeviceScan::InclusiveSumByKey, marks, in, out, count, cuda::std::equal_to<>{});
      if (!what.scan)
        ADD(DeviceReduce::ReduceByKey, marks, thrust::make_discard_iterator(), in, out, runs, cuda::std::plus<>{},
            count);
      return;
    }
    if (!what.scan) ADD(DeviceSegmentedReduce::Sum, in, out, segments, marks, marks + 1);
#if CUB_VERSION >= 300500
    int length = int(what.length);
    if (what.scan) ADD(cub::DeviceSegmentedScan::InclusiveSegmentedSum, in, out, marks, marks + 1, segments);
    if (what.scan || what.segments != cut::fixed) return;
    ADD(DeviceSegmentedReduce::Sum, in, out, segments, length);
    found.back().name += " fixed";
#endif
  }

  void find() {
    auto *in = reinterpret_cast<const float *>(at.in);
    auto *out = reinterpret_cast<float *>(at.out);
    if (what.segments != cut::none) {
      if (what.segments != cut::columns && what.type == TIER_F32 && what.op == TIER_SUM)
        float_segments(in, out, int(what.count));
      return;
    }
    if (what.type == TIER_U8) vectors<uint8_t>();
    if (what.type == TIER_I32) vectors<int32_t>();
    if (what.type == TIER_F16) vectors<__half>();
    if (what.type == TIER_BF16) vectors<__nv_bfloat16>();
    if (what.type == TIER_F32) vectors<float>();
    if (what.type == TIER_F64) vectors<double>();
    if (what.type == TIER_F32) other_float_vectors(in, out, int(what.count));
    if (what.op == TIER_SUM && what.out_type == TIER_I64) widening_sums();
  }
};

} // namespace

std::vector<contender> CUB_PEER(const job &what, const arrays &at, const cub_context &context) {
  peers all = {what, at, context, {}};
  all.find();
  return all.found;
}
