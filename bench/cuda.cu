/* The CUDA back end beside CUB, timed by events on one stream. Usage: bench_cuda [SUBSTRING].
 * Our outputs must have the bits of the CPU back end, which the tests hold to the sequential definition. */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include "report.h"

namespace {

constexpr int LARGE = 1 << 28;
constexpr int SEGMENTED = 1 << 26;
constexpr size_t CUB_SCRATCH = 1 << 28;

/* The same arrays exist on the host and on the GPU. */
struct arrays {
  float *in, *out;
  int32_t *offsets;
};

arrays host, gpu;
float *fetched;
void *cub_scratch;
tier_device *device;
cudaStream_t stream;

void must_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}

void copy(void *to, const void *from, size_t bytes) {
  must_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

const float *fetch_output(int64_t count) {
  copy(fetched, gpu.out, count * sizeof(float));
  must_cuda(cudaStreamSynchronize(stream));
  return fetched;
}

using contender = std::function<void()>;
using our_call = std::function<tier_status(tier_device *, const arrays &)>;
using cub_call = std::function<cudaError_t(size_t &scratch_bytes)>;

/* The contenders take turns, after two rounds to warm up. Returns each one's median. */
std::vector<double> race(const std::vector<contender> &in_turn, int rounds) {
  cudaEvent_t start, end;
  must_cuda(cudaEventCreate(&start));
  must_cuda(cudaEventCreate(&end));
  std::vector<std::vector<double>> samples(in_turn.size());
  for (int round = -2; round < rounds; round++)
    for (size_t i = 0; i < in_turn.size(); i++) {
      float milliseconds = 0;
      must_cuda(cudaEventRecord(start, stream));
      in_turn[i]();
      must_cuda(cudaEventRecord(end, stream));
      must_cuda(cudaEventSynchronize(end));
      must_cuda(cudaEventElapsedTime(&milliseconds, start, end));
      if (round >= 0) samples[i].push_back(milliseconds * 1e3);
    }
  must_cuda(cudaEventDestroy(start));
  must_cuda(cudaEventDestroy(end));
  std::vector<double> medians;
  for (auto &times : samples) medians.push_back(median(times.data(), rounds));
  return medians;
}

/* The first of `peers` must give our results, roughly; the fastest counts. With none, the copy is the peer. */
void compare(const char *peer_name, target aim, int64_t items, int64_t results, const our_call &ours,
             const std::vector<cub_call> &peers) {
  must(ours(nullptr, host));
  std::vector<contender> in_turn;
  for (const cub_call &peer : peers)
    in_turn.push_back([&] {
      size_t bytes = CUB_SCRATCH;
      must_cuda(peer(bytes));
    });
  bool peer_right = true;
  if (!peers.empty()) {
    in_turn[0]();
    peer_right = roughly_equal(host.out, fetch_output(results), results, items);
  }

  /* The copy runs apart, or whoever followed it would pay for writing its bytes back from L2. */
  int rounds = items < SEGMENTED ? 201 : 21;
  in_turn.push_back([&] { must(ours(device, gpu)); });
  std::vector<double> medians = race(in_turn, rounds);
  double copy_time = race({[&] { copy(gpu.out, gpu.in, items * sizeof(float)); }}, rounds)[0];
  must(ours(device, gpu)); /* over the copy's bytes, for the check */
  must(tier_device_wait(device));
  timing times = {medians.back(), peers.empty() ? copy_time : medians[0], copy_time};
  for (size_t i = 0; i < peers.size(); i++) times.peer = std::min(times.peer, medians[i]);
  report_row(peer_name, times, aim, !memcmp(fetch_output(results), host.out, results * sizeof(float)), peer_right);
}

void sum_row(int count, target aim) {
  if (!report_wants("gpu sum, %s", size_name(count))) return;
  auto ours = [=](tier_device *on, const arrays &a) {
    return tier_reduce(on, TIER_SUM, tier_vector(a.in, count), tier_vector(a.out, 1), nullptr);
  };
  auto cub = [=](size_t &bytes) { return cub::DeviceReduce::Sum(cub_scratch, bytes, gpu.in, gpu.out, count, stream); };
  compare("CUB", aim, count, 1, ours, {cub});
}

void scan_rows(int count, target aim) {
  for (bool exclusive : {false, true}) {
    if (!report_wants("gpu %s scan, %s", exclusive ? "exclusive" : "inclusive", size_name(count))) continue;
    tier_options options = {};
    options.exclusive = exclusive;
    auto ours = [&](tier_device *on, const arrays &a) {
      return tier_scan(on, TIER_SUM, tier_vector(a.in, count), tier_vector(a.out, count), &options);
    };
    auto cub = [=](size_t &bytes) {
      return exclusive ? cub::DeviceScan::ExclusiveSum(cub_scratch, bytes, gpu.in, gpu.out, count, stream)
                       : cub::DeviceScan::InclusiveSum(cub_scratch, bytes, gpu.in, gpu.out, count, stream);
    };
    compare("CUB", aim, count, count, ours, {cub});
  }
}

void segmented_row(int length, target aim) {
  if (!report_wants("gpu segmented sum, %s by %s", size_name(SEGMENTED), size_name(length))) return;
  int64_t segments = make_offsets(host.offsets, SEGMENTED, length);
  copy(gpu.offsets, host.offsets, (segments + 1) * sizeof(int32_t));
  auto ours = [=](tier_device *on, const arrays &a) {
    tier_options options = {};
    options.offsets = tier_vector(a.offsets, segments + 1);
    return tier_reduce(on, TIER_SUM, tier_vector(a.in, SEGMENTED), tier_vector(a.out, segments), &options);
  };
  auto cub = [=](size_t &bytes) {
    return cub::DeviceSegmentedReduce::Sum(cub_scratch, bytes, gpu.in, gpu.out, segments, gpu.offsets, gpu.offsets + 1,
                                           stream);
  };
  compare("CUB", aim, SEGMENTED, segments, ours, {cub});
}

/* bench_torch has these shapes beside their peer. */
void axis_row(int64_t rows, int64_t columns, int axis) {
  if (!report_wants("gpu scan of %s, %s x %s", axis ? "rows" : "columns", size_name(rows), size_name(columns))) return;
  const int64_t shape[] = {rows, columns};
  tier_options options = {};
  options.axes = TIER_AXIS(axis);
  auto ours = [&](tier_device *on, const arrays &a) {
    return tier_scan(on, TIER_SUM, tier_strided(a.in, 2, shape, nullptr), tier_strided(a.out, 2, shape, nullptr),
                     &options);
  };
  compare("the copy", {}, rows * columns, rows * columns, ours, {});
}

void stream_row(int count, int chunk) {
  if (!report_wants("gpu stream scan, %s in chunks of %s", size_name(count), size_name(chunk))) return;
  auto ours = [=](tier_device *on, const arrays &a) {
    tier_options options = {};
    tier_status status = tier_stream_create(TIER_SUM, TIER_F32, TIER_F32, 0, nullptr, &options.stream);
    for (int at = 0; at < count && status == TIER_OK; at += chunk) {
      int items = std::min(chunk, count - at);
      status = tier_scan(on, TIER_SUM, tier_vector(a.in + at, items), tier_vector(a.out + at, items), &options);
    }
    tier_stream_destroy(options.stream);
    return status;
  };
  auto one_call = [=](size_t &) {
    must(tier_scan(device, TIER_SUM, tier_vector(gpu.in, count), tier_vector(gpu.out, count), nullptr));
    return cudaSuccess;
  };
  compare("one call", {}, count, count, ours, {one_call});
}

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

/* CUB runs on our two arrays through iterators, and on ready-made pairs, whichever suits it better. */
void affine_row(int count, target aim) {
  if (!report_wants("gpu affine scan, %s", size_name(count))) return;
  auto ours = [=](tier_device *on, const arrays &a) {
    tier_options options = {};
    options.factors = tier_vector(a.in + count, count);
    return tier_scan(on, TIER_AFFINE, tier_vector(a.in, count), tier_vector(a.out, count), &options);
  };
  auto on_two_arrays = [=](size_t &bytes) {
    auto maps = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), load_map{gpu.in + count, gpu.in});
    auto terms = thrust::make_transform_output_iterator(gpu.out, term_of{});
    return cub::DeviceScan::InclusiveScan(cub_scratch, bytes, maps, terms, compose_maps{}, count, stream);
  };
  auto on_pairs = [=](size_t &bytes) {
    return cub::DeviceScan::InclusiveScan(cub_scratch, bytes, reinterpret_cast<float2 *>(gpu.in),
                                          reinterpret_cast<float2 *>(gpu.out), compose_maps{}, count, stream);
  };
  compare("CUB", aim, count, count, ours, {on_two_arrays, on_pairs});
}

void set_up() {
  const size_t bytes = LARGE * sizeof(float);
  const size_t offset_bytes = (SEGMENTED + 1) * sizeof(int32_t);
  must_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  must(tier_device_set_gpu_stream(device, stream));
  for (float **array : {&host.in, &host.out, &fetched}) *array = static_cast<float *>(must_allocate(bytes));
  host.offsets = static_cast<int32_t *>(must_allocate(offset_bytes));
  must_cuda(cudaMalloc(&gpu.in, bytes));
  must_cuda(cudaMalloc(&gpu.out, bytes));
  must_cuda(cudaMalloc(&gpu.offsets, offset_bytes));
  must_cuda(cudaMalloc(&cub_scratch, CUB_SCRATCH));
  fill_random(host.in, LARGE);
  copy(gpu.in, host.in, bytes);
}

} // namespace

int main(int argc, char **argv) {
  tier_status status = tier_device_open("cuda", &device);
  if (status == TIER_ERROR_UNAVAILABLE) {
    printf("CUDA beside CUB: skipped: %s\n", tier_last_error());
    return 77;
  }
  must(status);
  set_up();
  printf("CUB %d.%d.%d\n", CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
  report_start(argc, argv, device);

  auto faster = [](double times) { return target{times, 0}; };
  auto at_most = [](double times) { return target{0, times}; };
  sum_row(1 << 20, {});
  sum_row(LARGE, at_most(1.05));
  scan_rows(1 << 16, faster(1.3));
  scan_rows(1 << 20, faster(1.3));
  scan_rows(1 << 24, {});
  scan_rows(LARGE, faster(1));
  for (int length : {4, 32, 1 << 24, int{PARETO}}) segmented_row(length, faster(10));
  for (int length : {256, 4096, 1 << 20}) segmented_row(length, at_most(1.15));
  affine_row(LARGE / 2, faster(1));
  for (int chunk : {1 << 26, 70000001}) stream_row(LARGE, chunk);
  axis_row(1 << 24, 16, 1);
  axis_row(1 << 14, 1 << 14, 0);
  axis_row(1 << 14, 1 << 14, 1);
  axis_row(256, 1 << 20, 1);

  tier_device_close(device);
  return report_finish();
}
