// What tierfold's classes have beyond CUB's: ranges with the order of the array calls, and items of any kind.
#include <tierfold/collectives.hpp>

#include "show.cuh"

constexpr int LENGTH = 3001;

__device__ float item(int i) { return (int)mix(i) * 0x1p-31F; }

// The definition of docs/order.md, for the first n of LENGTH items.
template <class Map> __device__ float total(Map map, int n) {
  float blocks[12], sum = 0;
  for (int i = 0; i < n; i++) {
    int level = 0;
    for (sum = map(i); i >> level & 1; level++) sum = __fadd_rn(blocks[level], sum);
    blocks[level] = sum;
  }
  for (int level = __ffs(n); level < 12; level++)
    if (n >> level & 1) sum = __fadd_rn(blocks[level], sum);
  return sum;
}

__device__ float in[LENGTH], out[2][LENGTH];

// It has no default constructor, and its product must not be fused into the sum.
struct Real {
  __device__ explicit Real(float x) : value(x) {}
  float value;
};

__global__ void ranges() {
  for (int i = threadIdx.x; i < LENGTH; i += blockDim.x) in[i] = item(i);
  __syncthreads();
  auto square = [](int64_t i) { return in[i] * in[i]; };
  auto rounded_square = [](int i) { return __fmul_rn(in[i], in[i]); };
  float sum = total(item, LENGTH), squares = total(rounded_square, LENGTH);
  assert(tierfold::WarpReduce<float>().ReduceRange(in, LENGTH) == sum);
  assert((tierfold::WarpReduce<float, 8>().ReduceMap(square, LENGTH) == squares));
  assert((tierfold::BlockReduce<float, 64>().ReduceRange(in, LENGTH) == sum));
  assert((tierfold::BlockReduce<float, 64>().ReduceMap(square, LENGTH) == squares));
  assert((tierfold::BlockScan<float, 64>().ScanRange(in, LENGTH, out[0]) == sum));
  if (threadIdx.x < 32) assert((tierfold::WarpScan<float, 32>().ScanMap(square, LENGTH, out[1]) == squares));
  __syncthreads();
  int at = threadIdx.x * 47;
  assert(out[0][at] == total(item, at + 1) && out[1][at] == total(rounded_square, at + 1));

  auto add = [](Real a, Real b) { return Real(a.value + b.value); };
  Real own(square(threadIdx.x));
  tierfold::BlockScan<Real, 64>().InclusiveScan(own, own, add);
  assert(own.value == total(rounded_square, threadIdx.x + 1));

  float pair[] = {in[2 * threadIdx.x], in[2 * threadIdx.x + 1]}, first = tierfold::WarpReduce<float, 32>().Sum(pair);
  assert(threadIdx.x || first == total(item, 64));
  float partial = -1;
  tierfold::WarpScan<float, 32>().InclusiveScanPartial(in[threadIdx.x % 32], partial, tierfold::Sum(), 11);
  assert(partial == (threadIdx.x % 32 < 11 ? total(item, threadIdx.x % 32 + 1) : -1));
  using Pair = tierfold::KeyValuePair<int, float>;
  Pair best = tierfold::BlockReduce<Pair, 64>().Reduce(Pair(threadIdx.x, threadIdx.x % 10), tierfold::ArgMax());
  assert(best.key == 9);
  NOTE(make_float2(sum, own.value));
}

int main() { RUN(ranges, 1, 64); }
