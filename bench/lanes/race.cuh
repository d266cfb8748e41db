// What the two GPU benchmarks of the lanes share: the classes of both libraries, the clock, and the report's row.
#ifndef TIERFOLD_BENCH_LANES_RACE_CUH
#define TIERFOLD_BENCH_LANES_RACE_CUH

#include <vector>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include <tierfold/collectives.hpp>

#include "../../examples/lanes/launch.h"
#include "report.h"

#define LIBRARY(Name, space, is_peer)                                                                                  \
  struct Name {                                                                                                        \
    static constexpr bool is_cub = is_peer;                                                                            \
    template <class T, int WIDTH> using WarpReduce = space::WarpReduce<T, WIDTH>;                                      \
    template <class T, int WIDTH> using WarpScan = space::WarpScan<T, WIDTH>;                                          \
    template <class T, int SIZE, int ALGORITHM>                                                                        \
    using BlockReduce = space::BlockReduce<T, SIZE, space::BlockReduceAlgorithm(ALGORITHM)>;                           \
    template <class T, int SIZE, int ALGORITHM>                                                                        \
    using BlockScan = space::BlockScan<T, SIZE, space::BlockScanAlgorithm(ALGORITHM)>;                                 \
  };
LIBRARY(Cub, cub, true)
LIBRARY(Tierfold, tierfold, false)

struct Time {
  double median, spread; // in microseconds
  bool operator<(const Time &other) const { return median < other.median; }
};

template <class Launch> static Time time_of(Launch launch) {
  constexpr int REPEATS = 7;
  cudaEvent_t start, stop;
  require_gpu(cudaEventCreate(&start));
  require_gpu(cudaEventCreate(&stop));
  double times[REPEATS];
  for (double &time : times) {
    require_gpu(cudaEventRecord(start));
    launch();
    require_gpu(cudaGetLastError());
    require_gpu(cudaEventRecord(stop));
    require_gpu(cudaEventSynchronize(stop));
    float milliseconds;
    require_gpu(cudaEventElapsedTime(&milliseconds, start, stop));
    time = 1000 * milliseconds;
  }
  require_gpu(cudaEventDestroy(start));
  require_gpu(cudaEventDestroy(stop));
  return {median(times, REPEATS), spread(times, REPEATS)};
}

template <class T> static std::vector<T> download(const T *items, size_t count) {
  std::vector<T> copy(count);
  require_gpu(cudaMemcpy(copy.data(), items, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

static void start_race(int argc, char **argv) {
  tier_device *device;
  must(tier_device_open("cuda", &device));
  report_start(argc, argv, device);
  tier_device_close(device);
}

static void report_race(Time ours, Time peer, double most_time, bool ours_right, bool peer_right) {
  char cub[32];
  snprintf(cub, sizeof cub, "CUB %d.%d.%d", CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
  report_row(cub, {ours.median, peer.median, 0, ours.spread, peer.spread}, {0, most_time}, ours_right, peer_right);
}

#endif
