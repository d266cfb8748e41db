// oneTBB's reduce and scan of f32, with the vector loops inside them.
#include <functional>

#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/parallel_scan.h>

#include "work.h"

using range = tbb::blocked_range<int64_t>;

// Large enough to hide the cost of a task, and small enough to balance the shortest arrays that are timed.
constexpr int64_t GRAIN = 1 << 14;

void tbb_sum(const work *w) {
  auto in = static_cast<const float *>(w->in);
  auto add = [=](range part, float sum) { return sum + peer_loops->sum_f32(in + part.begin(), part.size()); };
  *static_cast<float *>(w->out) = tbb::parallel_reduce(range(0, w->count, GRAIN), 0.0F, add, std::plus<float>());
}

void tbb_scan(const work *w) {
  auto in = static_cast<const float *>(w->in);
  auto out = static_cast<float *>(w->out);
  auto pass = [=](range part, float sum, bool is_final) {
    if (is_final) return peer_loops->scan_f32(sum, in + part.begin(), out + part.begin(), part.size());
    return sum + peer_loops->sum_f32(in + part.begin(), part.size());
  };
  tbb::parallel_scan(range(0, w->count, GRAIN), 0.0F, pass, std::plus<float>());
}
