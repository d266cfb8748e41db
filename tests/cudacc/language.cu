// The forms of launches and of shared memory, variables on the device, and the runtime's calls.
#include <algorithm>
#include <vector>

#include "show.cuh"

namespace kernels {
template <class T, int SCALE> __global__ void scaled(T x) { NOTE(x * SCALE); }
template <class T> __global__ void deduced(const T *none, T x, int *also_none) { NOTE(none || also_none ? 0 : x); }
__global__ void overloaded(int x) { NOTE(x); }
__global__ void overloaded(float x) { NOTE(x + 1); }
__global__ void __launch_bounds__(64, 2) converted(double x, const int *none, int2 pair, int last = 5) {
  NOTE(x + !none + pair.y + last);
}
template <class F> __global__ void apply(F f) { NOTE(f(threadIdx.x)); }
} // namespace kernels

__global__ void indices() {
  NOTE(threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z);
  NOTE(blockIdx.x + 10 * blockIdx.y + 100 * gridDim.y + 1000 * blockDim.z + warpSize);
}

static void launches() {
  dim3 gridDim(2, 3), blockDim(3, 4, 5);
  int calls = 0;
  // clang-format off
  RUN(indices, gridDim, blockDim);
  kernels::scaled<std::common_type<short, int>::type, (8 >> 1)>
      <<<std::max<int>(1, 2),
         64 >> 1>>>(++calls);
  show("over several lines");
  ::kernels::deduced << <1, 3, 0, cudaStreamPerThread >> > (static_cast<const float *>(nullptr), 1.5F, NULL);
  show("deduced");
  // clang-format on
  if (calls == 1)
    kernels::overloaded<<<1, 1>>>(2.0F);
  else
    kernels::overloaded<<<1, 1>>>(2);
  show("overloaded");
  kernels::converted<<<1, 2>>>(1, 0, {2, 3}, 4);
  show("converted");
  kernels::converted<<<1, 2>>>(1, nullptr, make_int2(2, 3));
  show("with a default");
  void (*table[])(int) = {kernels::scaled<int, 2>, kernels::scaled<int, 3>};
  table[calls]<<<1, 4>>>(7);
  show("from a table");
  kernels::apply<<<1, 4>>>([=] __device__(int i) { return i + calls; });
  show("a lambda");
  void *arguments[] = {&calls};
  MUST(cudaLaunchKernel((void *)kernels::scaled<int, 9>, dim3(1), dim3(2), arguments, 0, 0));
  show("cudaLaunchKernel");
}

extern __shared__ float pool[];
__shared__ int at_file_scope;
__constant__ int weights[4] = {1, 2, 3, 4};
__managed__ int managed = 3;
__device__ unsigned finished;

template <class T> __device__ T *dynamic_as() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return reinterpret_cast<T *>(bytes);
}

template <class T, int N> __device__ __noinline__ T neighbour(T value) {
  __shared__ T slots[N];
  auto slot = [](int i) -> T & { return slots[i % N]; };
  slot(threadIdx.x) = value;
  __syncthreads();
  return slot(threadIdx.x + 1);
}

__global__ void shared_memory() {
  __shared__ int tile[8][9], single;
  static volatile __shared__ short narrow[64];
  __shared__ union {
    std::pair<int, int> *pointer;
    char bytes[64];
  } either;
  int i = threadIdx.x;
  tile[i / 8][i % 8] = i + blockIdx.x;
  narrow[i] = either.bytes[i] = i;
  pool[i] = weights[i % 4];
  if (i == 0) single = at_file_scope = managed + blockIdx.x;
  __syncthreads();
  NOTE(tile[i % 8][i / 8] + single * at_file_scope);
  NOTE(narrow[63 - i] + either.bytes[i ^ 1]);
  NOTE(dynamic_as<float>()[63 - i]);
  NOTE(neighbour<int, 64>(i) + neighbour<float, 64>(2 * i));
}

// Each block keeps its shared memory while it waits for all the others.
__global__ void waiting_blocks() {
  __shared__ int own[32];
  own[threadIdx.x] = blockIdx.x * 100 + threadIdx.x;
  if (threadIdx.x == 0) {
    atomicAdd(&finished, 1);
    while (*(volatile unsigned *)&finished < gridDim.x) continue;
  }
  __syncthreads();
  NOTE(own[31 - threadIdx.x]);
}

__global__ void much_shared_memory() {
  pool[20000 + threadIdx.x] = threadIdx.x;
  __syncthreads();
  NOTE(pool[20001 - threadIdx.x]);
}

__global__ void barriers() {
  if (threadIdx.x >= 70) return;
  NOTE(__syncthreads_count(threadIdx.x % 3 == 0));
  NOTE(!!__syncthreads_or(threadIdx.x == 69) + 2 * !!__syncthreads_and(threadIdx.x < 69));
}

__global__ void heap() {
  int *own = (int *)malloc(2 * sizeof(int));
  int *other = new int[threadIdx.x + 1];
  own[1] = other[threadIdx.x] = threadIdx.x;
  NOTE(max(own[1], other[own[1]]));
  delete[] other;
  free(own);
}

__global__ void doubles(int *items, int *also) {
  items[threadIdx.x] *= 2;
  if (threadIdx.x == 3) printf("thread %d has %d and %d\n", threadIdx.x, items[3], ++*also);
}

static void runtime() {
  int *device, *pinned, *both;
  std::vector<int> host = {1, 2, 3, 4};
  cudaStream_t stream;
  cudaEvent_t start, stop;
  MUST(cudaMalloc(&device, 16));
  MUST(cudaMallocHost(&pinned, 16));
  MUST(cudaMallocManaged(&both, 16));
  MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  MUST(cudaEventCreate(&start));
  MUST(cudaEventCreate(&stop));
  MUST(cudaEventRecord(start, stream));
  MUST(cudaMemcpyAsync(device, host.data(), 16, cudaMemcpyHostToDevice, stream));
  doubles<<<1, 4, 0, stream>>>(device, &managed);
  MUST(cudaMemcpyAsync(pinned, device, 16, cudaMemcpyDeviceToHost, stream));
  MUST(cudaEventRecord(stop, stream));
  MUST(cudaStreamSynchronize(stream));
  std::copy(pinned, pinned + 4, both);
  doubles<<<1, 4>>>(both, pinned);
  MUST(cudaDeviceSynchronize());
  float milliseconds = -1;
  MUST(cudaEventElapsedTime(&milliseconds, start, stop));
  printf("%d %d %d, timed %d\n", both[3], pinned[0], managed, milliseconds >= 0);

  void *too_large;
  printf("%s\n", cudaGetErrorName(cudaMalloc(&too_large, (size_t)1 << 50)));
  printf("%s\n", cudaGetErrorString(cudaPeekAtLastError()));
  printf("%s\n", cudaGetErrorString(cudaGetLastError()));
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
  printf("%s\n", cudaGetErrorString(cudaSetDevice(99)));
  printf("%s\n", cudaGetErrorString(cudaFree(host.data())));
  cudaGetLastError();
  MUST(cudaFree(device));
  MUST(cudaFree(both));
  MUST(cudaFreeHost(pinned));
  MUST(cudaEventDestroy(start));
  MUST(cudaEventDestroy(stop));
  MUST(cudaStreamDestroy(stream));
}

int main() {
  launches();
  int other_weights[] = {7, 8};
  MUST(cudaMemcpyToSymbol(weights, other_weights, sizeof other_weights, sizeof(int)));
  RUN(shared_memory, 6, 64, 64 * sizeof(float));
  RUN(waiting_blocks, 5, 32);
  MUST(cudaFuncSetAttribute(much_shared_memory, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000));
  RUN(much_shared_memory, 1, 2, 90000);
  RUN(barriers, 2, 128);
  RUN(heap, 1, 8);
  runtime();
}
