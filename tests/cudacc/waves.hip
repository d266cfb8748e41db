// HIP's launches and names, and its calls that act on the lanes that are active. It checks itself, at any wave size.
#include <hip/hip_runtime.h>
#include <hipcub/hipcub.hpp>

__device__ int wave_sum(int x) {
  // clang-format off
  for(int span=warpSize/2;span>0;span/=2)x+= __shfl_xor(x, span);
  // clang-format on
  return x;
}

// How many lanes of a wave have a number that `every` divides.
__device__ int multiples(int every) { return (warpSize + every - 1) / every; }

__device__ int votes_unless(bool leaves) {
  if (leaves) return 0;
  return __popcll(__ballot(1));
}

__global__ void branches(int *passed) {
  int lane = threadIdx.x % warpSize;
  if (lane % 3 == 0)
    assert(__popcll(__ballot(1)) == multiples(3));
  else if (lane == 1)
    assert(wave_sum(5) == 5);
  assert(wave_sum(1) == warpSize);

#define EITHER(condition, statement)                                                                                   \
  if (condition)                                                                                                       \
    statement;                                                                                                         \
  else                                                                                                                 \
    statement
  EITHER(lane % 2, assert(__popcll(__ballot(1)) == warpSize / 2));

  for (int round = 2; round < 5; round++) {
    assert(__all(1) && __shfl(lane, warpSize - 1) == warpSize - 1);
    if (lane % round) continue;
    assert(__popcll(__activemask()) == multiples(round));
  }

  int trips = 0;
  do assert(__popcll(__ballot(1)) == warpSize - trips);
  while (trips++ < lane);
  assert(wave_sum(1) == warpSize);

  assert(votes_unless(lane % 2) == (lane % 2 ? 0 : warpSize / 2));
  assert(votes_unless(false) == warpSize);
  assert(__ballot_sync(~0ULL, lane == warpSize - 1) == 1ULL << (warpSize - 1));
  atomicAdd(passed, 1);
}

template <class T, int THREADS> __global__ void sums(T *out, T scale) {
  HIP_DYNAMIC_SHARED(T, totals)
  __shared__ typename hipcub::WarpReduce<T>::TempStorage storage[THREADS / 32];
  float2 twice = 2.0F * make_float2(hipThreadIdx_x, 1) + make_float2(0, 1);
  T total = hipcub::WarpReduce<T>(storage[threadIdx.x / warpSize]).Reduce(twice.x * scale + twice.y, hipcub::Sum());
  if (__lane_id() == 0) totals[threadIdx.x / warpSize] = total;
  __syncthreads();
  if (threadIdx.x < THREADS / warpSize) atomicAdd(out, totals[threadIdx.x]);
}

int main() {
  hipDeviceProp_t properties;
  int *numbers, found[2];
  if (hipGetDeviceProperties(&properties, 0) != hipSuccess || hipMalloc(&numbers, sizeof found) != hipSuccess) return 1;
  hipMemset(numbers, 0, sizeof found);
  branches<<<2, 128>>>(numbers);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(sums<int, 256>), dim3(1), dim3(256), 8 * sizeof(int), 0, numbers + 1, 5);
  hipMemcpy(found, numbers, sizeof found, hipMemcpyDeviceToHost);
  printf("wave %d: %d %d %s\n", properties.warpSize, found[0], found[1], hipGetErrorName(hipDeviceSynchronize()));
  return hipFree(numbers);
}
