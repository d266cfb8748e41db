// Planted bugs, each with its corrected twin. Usage: faults NAME [fixed]
// A comment of the form "at: NAME" marks each line that the report must name.
#include <vector>

#define KERNEL(name) __global__ void name(int *data, bool fixed)

enum { WORDS = 1000 };
extern __shared__ int dynamic[];
__device__ unsigned tickets;
__device__ int lock;

KERNEL(global_sum) {
  if (fixed) atomicAdd(data, 1);
  if (!fixed) *data += 1; // at: global_sum
}

KERNEL(shared_sum) {
  __shared__ int sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  if (fixed) atomicAdd(&sum, 1);
  if (!fixed) sum += 1; // at: shared_sum
  __syncthreads();
  data[blockIdx.x] = sum;
}

KERNEL(volatile_sum) {
  if (fixed) atomicAdd(data, 1);
  if (!fixed) *(volatile int *)data += 1; // at: volatile_sum
}

KERNEL(between_blocks) {
  if (threadIdx.x == 0) data[fixed ? blockIdx.x : 0] = blockIdx.x; // at: between_blocks
}

// In index order, each thread happens to find what it wants.
KERNEL(read_after_write) {
  __shared__ int slots[128];
  slots[threadIdx.x] = threadIdx.x; // at: read_after_write
  if (fixed) __syncthreads();
  data[blockIdx.x * 128 + threadIdx.x] = slots[threadIdx.x / 2]; // at: read_after_write
}

KERNEL(read_before_write) {
  dynamic[threadIdx.x] = 1; // at: read_before_write
  if (fixed) __syncthreads();
  data[blockIdx.x * 128 + threadIdx.x] = dynamic[127 - threadIdx.x]; // at: read_before_write
}

KERNEL(write_after_read) {
  __shared__ int value;
  if (threadIdx.x == 127) value = 1;
  __syncthreads();
  data[blockIdx.x * 128 + threadIdx.x] = value; // at: write_after_read
  if (fixed) __syncthreads();
  __syncwarp();
  if (threadIdx.x == 127) value = 2; // at: write_after_read
}

KERNEL(warp_synchronous) {
  __shared__ volatile int slots[128];
  slots[threadIdx.x] = 1;
  __syncthreads();
  for (int half = 16; half > 0 && threadIdx.x < 32; half /= 2) {
    int other = slots[threadIdx.x + half]; // at: warp_synchronous
    if (fixed) __syncwarp();
    slots[threadIdx.x] += other; // at: warp_synchronous
    if (fixed) __syncwarp();
  }
}

KERNEL(half_a_warp) {
  __shared__ char slots[128];
  slots[threadIdx.x] = 1; // at: half_a_warp
  __syncwarp(0xffff << (threadIdx.x & 16));
  data[blockIdx.x * 128 + threadIdx.x] = slots[threadIdx.x ^ (fixed ? 15 : 16)]; // at: half_a_warp
}

KERNEL(zeroed_too_late) {
  __shared__ int bins[128];
  bins[threadIdx.x] = 0; // at: zeroed_too_late
  if (fixed) __syncthreads();
  atomicAdd(&bins[threadIdx.x / 8], 1); // at: zeroed_too_late
}

KERNEL(missing_fence) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    data[1 + blockIdx.x] = blockIdx.x; // at: missing_fence
    if (fixed) __threadfence();
    is_last = atomicInc(&tickets, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x) atomicAdd(data, data[1 + threadIdx.x]); // at: missing_fence
  if (is_last && threadIdx.x == 0) tickets = 0;
}

KERNEL(leaky_lock) {
  while (atomicCAS(&lock, 0, 1) != 0) continue;
  if (fixed) __threadfence();
  *data += 1; // at: leaky_lock
  if (fixed) __threadfence();
  atomicExch(&lock, 0);
}

KERNEL(plain_flag) {
  if (threadIdx.x > 0 || blockIdx.x > 1) return;
  if (fixed && blockIdx.x == 0)
    while (!*(volatile int *)data) continue;
  if (fixed && blockIdx.x == 1) *(volatile int *)data = 1;
  if (!fixed && blockIdx.x == 0)
    while (!*data) continue;                // at: plain_flag
  if (!fixed && blockIdx.x == 1) *data = 1; // at: plain_flag
}

KERNEL(unset) {
  __shared__ int slots[128];
  if (fixed || threadIdx.x < 100 || blockIdx.x == 0) slots[threadIdx.x] = 1;
  __syncthreads();
  data[blockIdx.x * 128 + threadIdx.x] = slots[127 - threadIdx.x]; // at: unset
}

KERNEL(never_zeroed) {
  __shared__ int count;
  if (fixed && threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1); // at: never_zeroed
}

KERNEL(past_shared) {
  __shared__ int slots[128];
  slots[threadIdx.x + !fixed] = 1; // at: past_shared
}

KERNEL(past_dynamic) { dynamic[threadIdx.x * (fixed ? 1 : 400)] = 1; } // at: past_dynamic

KERNEL(past_device) {
  int i = blockIdx.x * 256 + threadIdx.x + 128;
  if (!fixed || i < WORDS) data[i] = 1; // at: past_device
}

KERNEL(before_device) { atomicAdd(&data[(int)threadIdx.x - !fixed], 1); } // at: before_device

KERNEL(misaligned) { *(long *)(data + 1 + fixed) = 1; } // at: misaligned

KERNEL(a_mebibyte) {
  __shared__ int slots[1 << 18]; // at: a_mebibyte
  if (!fixed) slots[threadIdx.x] = 1;
}

KERNEL(divergent_barrier) {
  if (fixed || threadIdx.x < 64) __syncthreads(); // at: divergent_barrier
  __syncthreads();                                // at: divergent_barrier
}

KERNEL(wrong_mask) {
  if (threadIdx.x % 32 < 8) __shfl_xor_sync(fixed ? 0xff : ~0U, 1, 1); // at: wrong_mask
  __syncthreads();
}

KERNEL(division) { data[blockIdx.x * 128 + threadIdx.x] = 100 / (data[999] + fixed); } // at: division

__global__ void __launch_bounds__(64) bounded() {} // at: launch_bounds

__global__ void store(int *data) { data[threadIdx.x] = 1; } // at: host_pointer freed_pointer null_pointer

static int host_array[WORDS];

static bool on_the_host(const char *name, int *data, bool fixed) {
  std::vector<int> host(WORDS + 1);
  if (!strcmp(name, "host_pointer")) store<<<1, 1>>>(fixed ? data : host.data());
  if (!strcmp(name, "static_pointer")) store<<<1, 1>>>(fixed ? data : host_array); // at: static_pointer
  if (!strcmp(name, "null_pointer")) store<<<1, 1>>>(fixed ? data : nullptr);
  if (!strcmp(name, "freed_pointer") && (fixed || !cudaFree(data))) store<<<1, 1>>>(data);
  if (!strcmp(name, "device_pointer")) printf("%d\n", fixed ? host[0] : data[0]); // at: device_pointer
  if (!strcmp(name, "large_block")) bounded<<<1, dim3(8, fixed ? 8 : 129)>>>();   // at: large_block
  if (!strcmp(name, "large_grid")) bounded<<<dim3(1, fixed ? 2 : 65536), 1>>>();  // at: large_grid
  if (!strcmp(name, "large_dynamic")) bounded<<<1, 1, (48 << 10) + !fixed>>>();   // at: large_dynamic
  if (!strcmp(name, "launch_bounds")) bounded<<<1, fixed ? 64 : 128>>>();
  size_t bytes = (WORDS + !fixed) * sizeof(int);
  if (!strcmp(name, "long_copy")) cudaMemcpy(data, host.data(), bytes, cudaMemcpyHostToDevice); // at: long_copy
  return true;
}

int main(int argc, char **argv) {
  int *data;
  cudaMalloc(&data, WORDS * sizeof(int));
  cudaMemset(data, 0, WORDS * sizeof(int));
#define TRY(kernel) (strcmp(argv[1], #kernel) == 0 && (kernel<<<4, 128, 128 * sizeof(int)>>>(data, argc > 2), true))
  TRY(global_sum) || TRY(shared_sum) || TRY(volatile_sum) || TRY(between_blocks) || TRY(read_after_write) ||
      TRY(read_before_write) || TRY(write_after_read) || TRY(warp_synchronous) || TRY(half_a_warp) ||
      TRY(zeroed_too_late) || TRY(missing_fence) || TRY(leaky_lock) || TRY(plain_flag) || TRY(unset) ||
      TRY(never_zeroed) || TRY(past_shared) || TRY(past_dynamic) || TRY(past_device) || TRY(before_device) ||
      TRY(misaligned) || TRY(a_mebibyte) || TRY(divergent_barrier) || TRY(wrong_mask) || TRY(division) ||
      on_the_host(argv[1], data, argc > 2);
}
