// Kernels that sum or scan each row of a matrix, with our calls and with CUB's. Usage: bench_lanes_rows [SUBSTRING]
#include <algorithm>

#include "race.cuh"

constexpr int THREADS = 256;
constexpr int64_t ITEMS = 3 << 25;

static void *matrix, *out;

// Small whole numbers, so that every order gives the same sums.
template <class T> __global__ void fill(T *items) {
  int64_t at = blockIdx.x * (int64_t)THREADS + threadIdx.x;
  items[at] = T((int)(at * 2654435761 >> 13 & 7) - 3);
}

template <class T, int COUNT> struct alignas(16) Pack { T items[COUNT]; };

// A block scans a row that its threads hold in registers, `rounds` times over.
template <class Library, int ALGORITHM, class T, int COUNT>
__global__ void __launch_bounds__(THREADS) scan_rows(const Pack<T, COUNT> *in, Pack<T, COUNT> *scans, int rounds) {
  using Block = typename Library::template BlockScan<T, THREADS, ALGORITHM>;
  __shared__ typename Block::TempStorage storage;
  size_t at = blockIdx.x * (size_t)THREADS + threadIdx.x;
  Pack<T, COUNT> own = in[at];
  for (int round = 0; round < rounds; round++) {
    if (round && Library::is_cub) __syncthreads();
    Block(storage).InclusiveSum(own.items, own.items);
  }
  scans[at] = own;
}

template <class Library, int ALGORITHM, class T, int COUNT> static Time time_scans(int rounds) {
  using Row = Pack<T, COUNT>;
  unsigned rows = ITEMS / (THREADS * COUNT) / rounds;
  return time_of([=] { scan_rows<Library, ALGORITHM><<<rows, THREADS>>>((const Row *)matrix, (Row *)out, rounds); });
}

template <class T, int COUNT> static void scans(const char *type) {
  fill<<<ITEMS / THREADS, THREADS>>>((T *)matrix);
  bool same = true;
  for (int rounds : {1, 32}) {
    if (!report_wants("GPU rows: scan of %d a thread%s, %s", COUNT, rounds > 1 ? " in a loop" : "", type)) continue;
    Time peer = std::min({time_scans<Cub, 0, T, COUNT>(rounds), time_scans<Cub, 1, T, COUNT>(rounds),
                          time_scans<Cub, 2, T, COUNT>(rounds)});
    std::vector<T> theirs = download((T *)out, 1 << 16);
    require_gpu(cudaMemset(out, 0, theirs.size() * sizeof(T)));
    Time ours = time_scans<Tierfold, 0, T, COUNT>(rounds);
    if (rounds == 1) same = download((T *)out, theirs.size()) == theirs; // later rounds overflow
    report_race(ours, peer, 1.3, same, true);
  }
}

enum Way { STRIDED, RANGE, MAP };

// A warp or a block sums a row.
template <class Reduce, int WORKERS, Way way>
__global__ void __launch_bounds__(THREADS) sum_rows(const float *in, float *sums, int length) {
  __shared__ typename Reduce::TempStorage storage[THREADS / WORKERS];
  unsigned row = blockIdx.x * (THREADS / WORKERS) + threadIdx.x / WORKERS;
  const float *items = in + row * (size_t)length;
  Reduce reduce(storage[threadIdx.x / WORKERS]);
  float sum = 0;
  if constexpr (way == RANGE) sum = reduce.ReduceRange(items, length);
  if constexpr (way == MAP) sum = reduce.ReduceMap([=](int64_t i) { return items[i]; }, length);
  if constexpr (way == STRIDED) {
    for (int i = threadIdx.x % WORKERS; i < length; i += WORKERS) sum += items[i];
    sum = reduce.Sum(sum);
  }
  if (threadIdx.x % WORKERS == 0) sums[row] = sum;
}

template <class Reduce, int WORKERS, Way way> static Time time_sums(int length, std::vector<float> &sums) {
  unsigned blocks = ITEMS / length / (THREADS / WORKERS);
  require_gpu(cudaMemset(out, 0, blocks * sizeof(float)));
  Time time =
      time_of([=] { sum_rows<Reduce, WORKERS, way><<<blocks, THREADS>>>((float *)matrix, (float *)out, length); });
  sums = download((float *)out, blocks);
  return time;
}

template <class Theirs, class Ours, int WORKERS> static void sums(const char *by, int length) {
  std::vector<float> theirs, ours;
  Time peer = time_sums<Theirs, WORKERS, STRIDED>(length, theirs);
  if (report_wants("GPU rows: sum by a %s, %d", by, length)) {
    Time time = time_sums<Ours, WORKERS, RANGE>(length, ours);
    report_race(time, peer, 1, ours == theirs, true);
  }
  if (report_wants("GPU rows: sum of a map by a %s, %d", by, length)) {
    Time time = time_sums<Ours, WORKERS, MAP>(length, ours);
    report_race(time, peer, 1, ours == theirs, true);
  }
}

int main(int argc, char **argv) {
  launch_start(argc, argv);
  require_gpu(cudaMalloc(&matrix, ITEMS * sizeof(float)));
  require_gpu(cudaMalloc(&out, ITEMS * sizeof(float)));
  start_race(argc, argv);
  scans<int, 12>("i32");
  scans<float, 12>("f32");
  scans<float, 16>("f32");
  fill<<<ITEMS / THREADS, THREADS>>>((float *)matrix);
  for (int length : {128, 768, 4096, 50257}) {
    sums<cub::WarpReduce<float>, tierfold::WarpReduce<float>, 32>("warp", length);
    sums<cub::BlockReduce<float, THREADS>, tierfold::BlockReduce<float, THREADS>, THREADS>("block", length);
  }
  return report_finish();
}
