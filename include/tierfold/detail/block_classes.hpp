// BlockReduce and BlockScan. collectives.hpp includes this.
#ifndef TIERFOLD_DETAIL_BLOCK_CLASSES_HPP
#define TIERFOLD_DETAIL_BLOCK_CLASSES_HPP

#include "calls.hpp"

namespace tierfold {

// There is one order, so these change nothing.
enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS,
  BLOCK_REDUCE_WARP_REDUCTIONS_NONDETERMINISTIC
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

namespace detail {

// As in CUB, a block may be smaller than its class says if all of its `valid` threads are there.
template <int X, int Y, int Z> TIER_MEMBER tier_block block_of(tier_site site, int valid = INT32_MAX) {
  tier_block block = {X * Y * Z, Y * Z == 1 ? tier_thread_index(TIER_X) : tier_thread_rank(), INT32_MAX, false, site};
#ifdef TIER_PLATFORM_LOCKSTEP
  int threads = tier_block_threads();
  tier_require(site,
               block.rank == tier_thread_rank() && threads <= block.threads &&
                   (threads == block.threads || valid <= threads),
               "the block has another shape than the template arguments of this class say");
  block.threads = threads;
#endif
  return tier_block_first_at(site, block, valid);
}

} // namespace detail

// Results are in every thread, and calls need no barrier between them.
template <class T, int BLOCK_DIM_X, BlockReduceAlgorithm ALGORITHM = BLOCK_REDUCE_WARP_REDUCTIONS, int BLOCK_DIM_Y = 1,
          int BLOCK_DIM_Z = 1, int LEGACY_ARCH = 0>
class BlockReduce {
public:
  using TempStorage = detail::NoStorage;

  TIER_MEMBER explicit BlockReduce(tier_site caller = TIER_CALLER) : site(caller) {}
  TIER_MEMBER BlockReduce(TempStorage &, tier_site caller = TIER_CALLER) : site(caller) {}

  template <class Op> TIER_MEMBER T Reduce(T input, Op op, int valid = INT32_MAX) {
    return detail::calls<T>(op).tier_block_reduce_op(block(valid), input).value;
  }
  template <int COUNT, class Op> TIER_MEMBER T Reduce(const T (&inputs)[COUNT], Op op) {
    detail::Held<T> items[COUNT];
    TIER_GPU_UNROLL
    for (int i = 0; i < COUNT; i++) items[i] = inputs[i];
    return detail::calls<T>(op).tier_block_reduce_items_op(block(), items, COUNT).value;
  }

  TIER_MEMBER T Sum(T input, int valid = INT32_MAX) { return Reduce(input, tierfold::Sum(), valid); }
  template <int COUNT> TIER_MEMBER T Sum(const T (&inputs)[COUNT]) { return Reduce(inputs, tierfold::Sum()); }

  // The items in[0..length), or map(0) to map(length - 1), with the bits of the array calls.
  template <class Op = tierfold::Sum> TIER_MEMBER T ReduceRange(const T *in, int64_t length, Op op = Op()) {
    return detail::calls<T>(op).tier_block_reduce_map_op(block(), nullptr, in, length).value;
  }
  template <class Map, class Op = tierfold::Sum> TIER_MEMBER T ReduceMap(Map map, int64_t length, Op op = Op()) {
    auto calls = detail::calls<T>(op);
    return calls.tier_block_reduce_map_op(block(), &decltype(calls)::template call_map<Map>, &map, length).value;
  }

private:
  TIER_MEMBER tier_block block(int valid = INT32_MAX) const {
    return detail::block_of<BLOCK_DIM_X, BLOCK_DIM_Y, BLOCK_DIM_Z>(site, valid);
  }

  tier_site site;
};

// Calls need no barrier between them. A `callback` is called by the first wave with the aggregate, and what its first
// lane returns goes before all results.
template <class T, int BLOCK_DIM_X, BlockScanAlgorithm ALGORITHM = BLOCK_SCAN_RAKING, int BLOCK_DIM_Y = 1,
          int BLOCK_DIM_Z = 1, int LEGACY_ARCH = 0>
class BlockScan {
public:
  using TempStorage = detail::NoStorage;

  TIER_MEMBER explicit BlockScan(tier_site caller = TIER_CALLER) : site(caller) {}
  TIER_MEMBER BlockScan(TempStorage &, tier_site caller = TIER_CALLER) : site(caller) {}

#define TIER_FORMS(Sum_, Scan_, EXCLUSIVE)                                                                             \
  template <class Op> TIER_MEMBER void Scan_(T input, T &output, Op op) {                                              \
    scan<1, EXCLUSIVE>(&input, &output, nullptr, op);                                                                  \
  }                                                                                                                    \
  template <class Op> TIER_MEMBER void Scan_(T input, T &output, T init, Op op) {                                      \
    scan<1, EXCLUSIVE>(&input, &output, &init, op);                                                                    \
  }                                                                                                                    \
  template <class Op> TIER_MEMBER void Scan_(T input, T &output, Op op, T &aggregate) {                                \
    aggregate = scan<1, EXCLUSIVE>(&input, &output, nullptr, op);                                                      \
  }                                                                                                                    \
  template <class Op> TIER_MEMBER void Scan_(T input, T &output, T init, Op op, T &aggregate) {                        \
    aggregate = scan<1, EXCLUSIVE>(&input, &output, &init, op);                                                        \
  }                                                                                                                    \
  template <class Op, class Callback> TIER_MEMBER void Scan_(T input, T &output, Op op, Callback &callback) {          \
    scan_after<1, EXCLUSIVE>(&input, &output, op, callback);                                                           \
  }                                                                                                                    \
  template <int N, class Op> TIER_MEMBER void Scan_(const T(&input)[N], T(&output)[N], Op op) {                        \
    scan<N, EXCLUSIVE>(input, output, nullptr, op);                                                                    \
  }                                                                                                                    \
  template <int N, class Op> TIER_MEMBER void Scan_(const T(&input)[N], T(&output)[N], T init, Op op) {                \
    scan<N, EXCLUSIVE>(input, output, &init, op);                                                                      \
  }                                                                                                                    \
  template <int N, class Op> TIER_MEMBER void Scan_(const T(&input)[N], T(&output)[N], Op op, T &aggregate) {          \
    aggregate = scan<N, EXCLUSIVE>(input, output, nullptr, op);                                                        \
  }                                                                                                                    \
  template <int N, class Op> TIER_MEMBER void Scan_(const T(&input)[N], T(&output)[N], T init, Op op, T &aggregate) {  \
    aggregate = scan<N, EXCLUSIVE>(input, output, &init, op);                                                          \
  }                                                                                                                    \
  template <int N, class Op, class Callback>                                                                           \
  TIER_MEMBER void Scan_(const T(&input)[N], T(&output)[N], Op op, Callback &callback) {                               \
    scan_after<N, EXCLUSIVE>(input, output, op, callback);                                                             \
  }                                                                                                                    \
  template <class In, class Out, class... Last> TIER_MEMBER void Sum_(const In &input, Out &output, Last &...last) {   \
    Scan_(input, output, Sum(), last...);                                                                              \
  }
  TIER_FORMS(InclusiveSum, InclusiveScan, false)
  TIER_FORMS(ExclusiveSum, ExclusiveScan, true)
#undef TIER_FORMS

  // Writes the inclusive scan of in[0..length), or of map(0) to map(length - 1), and returns the total.
  template <class Op = Sum> TIER_MEMBER T ScanRange(const T *in, int64_t length, T *out, Op op = Op()) {
    return detail::calls<T>(op).tier_block_scan_map_op(block(), nullptr, in, length, (Item *)out).value;
  }
  template <class Map, class Op = Sum> TIER_MEMBER T ScanMap(Map map, int64_t length, T *out, Op op = Op()) {
    auto calls = detail::calls<T>(op);
    auto *load = &decltype(calls)::template call_map<Map>;
    return calls.tier_block_scan_map_op(block(), load, &map, length, (Item *)out).value;
  }

private:
  using Item = detail::Held<T>;

  TIER_MEMBER tier_block block() const { return detail::block_of<BLOCK_DIM_X, BLOCK_DIM_Y, BLOCK_DIM_Z>(site); }

  // Returns the aggregate.
  template <int N, bool EXCLUSIVE, class Op> TIER_MEMBER T scan(const T *input, T *output, const T *init, Op op) {
    Item items[N], start = init ? *init : input[0];
    TIER_GPU_UNROLL
    for (int i = 0; i < N; i++) items[i] = input[i];
    Item aggregate = detail::calls<T>(op).tier_block_scan_items_op(
        block(), items, N, init ? &start : nullptr, EXCLUSIVE ? nullptr : items, EXCLUSIVE ? items : nullptr);
    TIER_GPU_UNROLL
    for (int i = 0; i < N; i++) output[i] = items[i].value;
    return aggregate.value;
  }

  template <int N, bool EXCLUSIVE, class Op, class Callback>
  TIER_MEMBER void scan_after(const T *input, T *output, Op op, Callback &callback) {
    TIER_SHARED(Item, prefix, 1);
    T aggregate = scan<N, EXCLUSIVE>(input, output, nullptr, op);
    int rank = block().rank;
    if (rank < tier_wave_size()) {
      Item returned = static_cast<T>(callback(aggregate));
      if (rank == 0) *prefix = returned;
    }
    tier_block_barrier_at(site, TIER_NO_COUNT);
    auto calls = detail::calls<T>(op);
    TIER_GPU_UNROLL
    for (int i = 0; i < N; i++) {
      bool is_first = EXCLUSIVE && i == 0 && rank == 0;
      output[i] = calls.tier_result_op(is_first ? *prefix : calls.tier_combine_op(*prefix, output[i]), true).value;
    }
  }

  tier_site site;
};

} // namespace tierfold

#endif
