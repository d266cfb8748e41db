// What the test programs share. They print what their kernels found, and the .txt beside each is what nvcc's build of
// it printed on a GPU.
#ifndef TIERFOLD_TESTS_CUDACC_SHOW_CUH
#define TIERFOLD_TESTS_CUDACC_SHOW_CUH

#include <cstdio>
#include <cstdlib>

#define MUST(call)                                                                                                     \
  do {                                                                                                                 \
    if (cudaError_t error = (call)) printf("line %d: %s\n", __LINE__, cudaGetErrorString(error)), exit(1);             \
  } while (0)

constexpr int LINES = 400, SLOTS = 512;
__device__ unsigned long long notes[LINES][SLOTS];

// Each thread may note one value on each line of the source.
#define NOTE(...) note(__LINE__, __VA_ARGS__)

template <class T> __device__ void note(int line, T value) {
  unsigned long long bits = 0;
  memcpy(&bits, &value, sizeof value);
  int block = blockIdx.y * gridDim.x + blockIdx.x, threads = blockDim.x * blockDim.y * blockDim.z;
  notes[line][block * threads + (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] = bits + 1;
}

// Prints a hash of the threads' values for each line that has any.
inline void show(const char *title) {
  static unsigned long long found[LINES][SLOTS];
  void *address;
  MUST(cudaGetLastError());
  MUST(cudaMemcpyFromSymbol(found, notes, sizeof found));
  MUST(cudaGetSymbolAddress(&address, notes));
  MUST(cudaMemset(address, 0, sizeof found));
  printf("%s:", title);
  for (auto &line : found) {
    unsigned long long hash = 0;
    for (unsigned long long bits : line) hash = (hash ^ hash >> 29 ^ bits) * 0x9E3779B97F4A7C15;
    if (hash) printf(" %04llx", hash >> 48);
  }
  printf("\n");
}

__host__ __device__ inline unsigned mix(unsigned x) {
  x = (x + 1) * 0x9E3779B1;
  return (x ^ x >> 15) * 0x2c1b3c6d;
}

// Launches a kernel that has no arguments, and shows its notes.
#define RUN(kernel, ...)                                                                                               \
  kernel<<<__VA_ARGS__>>>();                                                                                           \
  show(#kernel)

#endif
