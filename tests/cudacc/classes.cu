// CUB's warp and block collectives, on operands whose results do not depend on the order. nvcc builds it with CUB
// itself, and with TIERFOLD_CLASSES defined, with tierfold's classes in its place.
#ifdef TIERFOLD_CLASSES
#include <tierfold/collectives.hpp>
namespace cub = tierfold;
#else
#include <cub/cub.cuh>
#endif
#include <cuda/functional>

#include "show.cuh"

// x -> scale * x + shift. It does not commute, and has a constructor.
struct Line {
  unsigned scale = 1, shift = 0;
  Line() = default;
  __device__ Line(unsigned seed) : scale(mix(seed) | 1), shift(mix(~seed)) {}
};

struct Then {
  __device__ Line operator()(Line a, const Line &b) const {
    a.scale *= b.scale;
    a.shift = a.shift * b.scale + b.shift;
    return a;
  }
};

template <int WIDTH> __global__ void warp_reduces() {
  using Numbers = cub::WarpReduce<int, WIDTH>;
  using Lines = cub::WarpReduce<Line, WIDTH>;
  __shared__ typename Numbers::TempStorage numbers[6][32];
  __shared__ typename Lines::TempStorage lines[3][32];
  int group = threadIdx.x / WIDTH, rank = threadIdx.x % WIDTH, x = mix(threadIdx.x) >> 8, flag = x % 3 == 0;
  int after_tail = threadIdx.x && (mix(threadIdx.x - 1) >> 8) % 3 == 0, result;
  auto larger = [limit = 1 << 23](int a, int b) { return min(limit, max(a, b)); };
  if (result = Numbers(numbers[0][group]).Sum(x), !rank) NOTE(result);
  if (result = Numbers(numbers[1][group]).Sum(x, 3), !rank) NOTE(result);
  if (result = Numbers(numbers[2][group]).Reduce(x, larger), !rank) NOTE(result);
  if (result = Numbers(numbers[3][group]).Reduce(x, cuda::minimum<>()), !rank) NOTE(result);
  if (result = Numbers(numbers[4][group]).HeadSegmentedSum(x, flag), !rank || flag) NOTE(result);
  if (result = Numbers(numbers[5][group]).TailSegmentedSum(x, flag), !rank || after_tail) NOTE(result);
  Line line;
  if (line = Lines(lines[0][group]).Reduce(Line(x), Then()), !rank) NOTE(line);
  if (line = Lines(lines[1][group]).Reduce(Line(x), Then(), 5), !rank) NOTE(line);
  if (line = Lines(lines[2][group]).HeadSegmentedReduce(Line(x), flag, Then()), !rank || flag) NOTE(line);
}

template <int WIDTH> __global__ void warp_scans() {
  __shared__ typename cub::WarpScan<float, WIDTH>::TempStorage numbers[3][32];
  __shared__ typename cub::WarpScan<Line, WIDTH>::TempStorage lines[3][32];
  int group = threadIdx.x / WIDTH;
  float x = mix(threadIdx.x) % 1000, out, all;
  cub::WarpScan<float, WIDTH>(numbers[0][group]).InclusiveSum(x, out);
  NOTE(out);
  cub::WarpScan<float, WIDTH>(numbers[1][group]).ExclusiveSum(x, out, all);
  NOTE(make_float2(out, all));
  NOTE(cub::WarpScan<float, WIDTH>(numbers[2][group]).Broadcast(x, 2));
  Line own(threadIdx.x), in, ex;
  cub::WarpScan<Line, WIDTH>(lines[0][group]).InclusiveScan(own, in, Then(), ex);
  NOTE(Then()(in, ex));
  cub::WarpScan<Line, WIDTH>(lines[1][group]).ExclusiveScan(own, ex, Line(7), Then(), in);
  NOTE(Then()(in, ex));
  cub::WarpScan<Line, WIDTH>(lines[2][group]).Scan(own, in, ex, Line(7), Then());
  NOTE(Then()(in, ex));
}

struct Running {
  int total;
  __device__ int operator()(int aggregate) { return (total += aggregate) - aggregate; }
};

template <int X, int Y, int COUNT> __global__ void blocks() {
  using Reduce = cub::BlockReduce<float, X, cub::BLOCK_REDUCE_RAKING, Y>;
  using Scan = cub::BlockScan<int, X, cub::BLOCK_SCAN_WARP_SCANS, Y>;
  using Lines = cub::BlockScan<Line, X, cub::BLOCK_SCAN_RAKING, Y>;
  __shared__ typename Reduce::TempStorage reduce[4];
  __shared__ typename Scan::TempStorage scan[5];
  __shared__ typename Lines::TempStorage lines[2];
  int rank = threadIdx.y * X + threadIdx.x, whole[COUNT], out, all;
  float real[COUNT], result;
  Line own[COUNT], total;
  for (int i = 0; i < COUNT; i++) own[i] = Line(real[i] = whole[i] = mix(rank * COUNT + i) % 1000);
  if (result = Reduce(reduce[0]).Sum(real[0]), !rank) NOTE(result);
  if (result = Reduce(reduce[1]).Sum(real[0], 19), !rank) NOTE(result);
  if (result = Reduce(reduce[2]).Sum(real), !rank) NOTE(result);
  if (result = Reduce(reduce[3]).Reduce(real, cuda::maximum<>()), !rank) NOTE(result);
  Scan(scan[0]).ExclusiveSum(whole[0], out, all);
  NOTE(make_int2(out, all));
  Scan(scan[1]).InclusiveScan(whole[0], out, cuda::maximum<>());
  NOTE(out);
  Scan(scan[2]).ExclusiveScan(whole[0], out, 500, cuda::minimum<>());
  NOTE(out);
  Running running = {9};
  Scan(scan[3]).InclusiveSum(whole[0], out, running);
  Scan(scan[4]).ExclusiveSum(whole, whole, running);
  NOTE(make_int2(out + whole[0], whole[COUNT - 1]));
  Lines(lines[0]).InclusiveScan(own, own, Then(), total);
  NOTE(Then()(own[COUNT / 2], total));
  Lines(lines[1]).ExclusiveScan(own, own, Line(3), Then());
  NOTE(Then()(own[0], own[COUNT - 1]));
}

// A class for 1024 threads, in a smaller block.
__global__ void fewer_threads() {
  __shared__ cub::BlockReduce<int, 1024>::TempStorage storage;
  int result = cub::BlockReduce<int, 1024>(storage).Reduce(threadIdx.x, cuda::std::plus<>(), blockDim.x);
  if (threadIdx.x == 0) NOTE(result);
}

int main() {
  RUN(warp_reduces<32>, 1, 64);
  RUN(warp_reduces<8>, 1, 64);
  RUN(warp_reduces<7>, 1, 7);
  RUN(warp_scans<32>, 1, 64);
  RUN(warp_scans<7>, 1, 7);
  RUN((blocks<128, 1, 4>), 1, 128);
  RUN((blocks<50, 3, 3>), 1, dim3(50, 3));
  RUN(fewer_threads, 1, 96);
}
