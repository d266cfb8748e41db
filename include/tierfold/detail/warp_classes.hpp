// WarpReduce and WarpScan. collectives.hpp includes this.
#ifndef TIERFOLD_DETAIL_WARP_CLASSES_HPP
#define TIERFOLD_DETAIL_WARP_CLASSES_HPP

#include "calls.hpp"

namespace tierfold {
namespace detail {

// The width that stands for the wave's, which the executor knows only at run time. CUDA source expects 32.
#if defined(TIER_CUDACC) && !defined(__HIPCC__)
constexpr int DEFAULT_WIDTH = 32;
#else
constexpr int DEFAULT_WIDTH = 0;
#endif

// As in CUB, a logical warp of a power of two is taken to be all there.
template <int WIDTH> TIER_MEMBER tier_group logical_warp(tier_site site) {
  int width = WIDTH ? WIDTH : tier_wave_size();
#ifndef TIER_PLATFORM_LOCKSTEP
  if (tier_is_power_of_two(width)) return tier_full_group(site, width);
#endif
  return tier_warp_group_at(site, width);
}

} // namespace detail

// Results are in the first lane of the logical warp, or of each segment. Those of ranges are in every lane.
template <class T, int LOGICAL_WARP_THREADS = detail::DEFAULT_WIDTH, int LEGACY_ARCH = 0> class WarpReduce {
public:
  using TempStorage = detail::NoStorage;

  TIER_MEMBER explicit WarpReduce(tier_site site = TIER_CALLER)
      : group(detail::logical_warp<LOGICAL_WARP_THREADS>(site)) {}
  TIER_MEMBER WarpReduce(TempStorage &, tier_site site = TIER_CALLER) : WarpReduce(site) {}

  template <class Op> TIER_MEMBER T Reduce(T input, Op op) { return fold(group, input, op); }
  template <class Op> TIER_MEMBER T Reduce(T input, Op op, int valid_items) {
    return fold(tier_group_first_at(group.site, group, valid_items), input, op);
  }
  template <class Op, int COUNT> TIER_MEMBER T Reduce(const T (&inputs)[COUNT], Op op) {
    return Reduce(thread_total<COUNT>(inputs, op), op);
  }
  template <template <class, size_t> class Array, class Op, size_t COUNT>
  TIER_MEMBER T Reduce(const Array<T, COUNT> &inputs, Op op) {
    return Reduce(thread_total<COUNT>(&inputs[0], op), op);
  }

  template <class Flag, class Op> TIER_MEMBER T HeadSegmentedReduce(T input, Flag flag, Op op) {
    return fold(segment(flag ? true : false, false), input, op);
  }
  template <class Flag, class Op> TIER_MEMBER T TailSegmentedReduce(T input, Flag flag, Op op) {
    return fold(segment(flag ? true : false, true), input, op);
  }

  template <class Input> TIER_MEMBER T Sum(const Input &input) { return Reduce(input, tierfold::Sum()); }
  template <class Input> TIER_MEMBER T Min(const Input &input) { return Reduce(input, tierfold::Min()); }
  template <class Input> TIER_MEMBER T Max(const Input &input) { return Reduce(input, tierfold::Max()); }
  TIER_MEMBER T Sum(T input, int valid_items) { return Reduce(input, tierfold::Sum(), valid_items); }
  TIER_MEMBER T Min(T input, int valid_items) { return Reduce(input, tierfold::Min(), valid_items); }
  TIER_MEMBER T Max(T input, int valid_items) { return Reduce(input, tierfold::Max(), valid_items); }
  template <class Flag> TIER_MEMBER T HeadSegmentedSum(T input, Flag flag) {
    return HeadSegmentedReduce(input, flag, tierfold::Sum());
  }
  template <class Flag> TIER_MEMBER T TailSegmentedSum(T input, Flag flag) {
    return TailSegmentedReduce(input, flag, tierfold::Sum());
  }

  // The items in[0..length), or map(0) to map(length - 1), with the bits of the array calls.
  template <class Op = tierfold::Sum> TIER_MEMBER T ReduceRange(const T *in, int64_t length, Op op = Op()) {
    return detail::calls<T>(op).tier_warp_reduce_map_op(group, nullptr, in, length).value;
  }
  template <class Map, class Op = tierfold::Sum> TIER_MEMBER T ReduceMap(Map map, int64_t length, Op op = Op()) {
    auto calls = detail::calls<T>(op);
    return calls.tier_warp_reduce_map_op(group, &decltype(calls)::template call_map<Map>, &map, length).value;
  }

private:
  template <class Op> static TIER_MEMBER T fold(tier_group lanes, T input, Op op) {
    auto calls = detail::calls<T>(op);
    auto total = calls.tier_warp_fold_op(lanes, calls.tier_admit_op(input));
    return calls.tier_result_op(total, tier_group_has_any(lanes)).value;
  }

  template <int COUNT, class Op> static TIER_MEMBER T thread_total(const T *inputs, Op op) {
    static_assert(COUNT <= TIER_REGISTER_ITEMS, "a lane holds at most 32 items");
    auto calls = detail::calls<T>(op);
    detail::Held<T> items[COUNT];
    TIER_GPU_UNROLL
    for (int i = 0; i < COUNT; i++) items[i] = calls.tier_admit_op(inputs[i]);
    return calls.tier_thread_total_op(items, COUNT, COUNT).value;
  }

  // All segments make the call together, so they can share each shuffle.
  TIER_MEMBER tier_group segment(bool flag, bool at_tails) const {
    tier_group part = tier_group_split_at(group.site, group, flag, at_tails);
#ifndef TIER_PLATFORM_LOCKSTEP
    part.callers = group.callers;
#endif
    return part;
  }

  tier_group group;
};

template <class T, int LOGICAL_WARP_THREADS = detail::DEFAULT_WIDTH, int LEGACY_ARCH = 0> class WarpScan {
public:
  using TempStorage = detail::NoStorage;

  TIER_MEMBER explicit WarpScan(tier_site site = TIER_CALLER)
      : group(detail::logical_warp<LOGICAL_WARP_THREADS>(site)) {}
  TIER_MEMBER WarpScan(TempStorage &, tier_site site = TIER_CALLER) : WarpScan(site) {}

// Each form comes whole, and as NAMEPartial, which takes `valid` operands and leaves the other lanes' outputs alone.
#define TIER_FORMS(Name, inclusive, exclusive)                                                                         \
  template <class Op> TIER_MEMBER void Name(T input, T &output, Op op) {                                               \
    scan(group, input, nullptr, op, inclusive, exclusive, nullptr);                                                    \
  }                                                                                                                    \
  template <class Op> TIER_MEMBER void Name(T input, T &output, T init, Op op) {                                       \
    scan(group, input, &init, op, inclusive, exclusive, nullptr);                                                      \
  }                                                                                                                    \
  template <class Op> TIER_MEMBER void Name(T input, T &output, Op op, T &aggregate) {                                 \
    scan(group, input, nullptr, op, inclusive, exclusive, &aggregate);                                                 \
  }                                                                                                                    \
  template <class Op> TIER_MEMBER void Name(T input, T &output, T init, Op op, T &aggregate) {                         \
    scan(group, input, &init, op, inclusive, exclusive, &aggregate);                                                   \
  }                                                                                                                    \
  template <class Op> TIER_MEMBER void Name##Partial(T input, T &output, Op op, int valid) {                           \
    scan(first(valid), input, nullptr, op, inclusive, exclusive, nullptr);                                             \
  }                                                                                                                    \
  template <class Op> TIER_MEMBER void Name##Partial(T input, T &output, T init, Op op, int valid) {                   \
    scan(first(valid), input, &init, op, inclusive, exclusive, nullptr);                                               \
  }                                                                                                                    \
  template <class Op> TIER_MEMBER void Name##Partial(T input, T &output, Op op, int valid, T &aggregate) {             \
    scan(first(valid), input, nullptr, op, inclusive, exclusive, &aggregate);                                          \
  }                                                                                                                    \
  template <class Op> TIER_MEMBER void Name##Partial(T input, T &output, T init, Op op, int valid, T &aggregate) {     \
    scan(first(valid), input, &init, op, inclusive, exclusive, &aggregate);                                            \
  }
  TIER_FORMS(InclusiveScan, &output, nullptr)
  TIER_FORMS(ExclusiveScan, nullptr, &output)
#undef TIER_FORMS

  TIER_MEMBER void InclusiveSum(T input, T &output) { InclusiveScan(input, output, Sum()); }
  TIER_MEMBER void InclusiveSum(T input, T &output, T &aggregate) { InclusiveScan(input, output, Sum(), aggregate); }
  TIER_MEMBER void ExclusiveSum(T input, T &output) { ExclusiveScan(input, output, Sum()); }
  TIER_MEMBER void ExclusiveSum(T input, T &output, T &aggregate) { ExclusiveScan(input, output, Sum(), aggregate); }

  template <class Op> TIER_MEMBER void Scan(T input, T &inclusive, T &exclusive, Op op) {
    scan(group, input, nullptr, op, &inclusive, &exclusive, nullptr);
  }
  template <class Op> TIER_MEMBER void Scan(T input, T &inclusive, T &exclusive, T init, Op op) {
    scan(group, input, &init, op, &inclusive, &exclusive, nullptr);
  }
  template <class Op> TIER_MEMBER void ScanPartial(T input, T &inclusive, T &exclusive, Op op, int valid) {
    scan(first(valid), input, nullptr, op, &inclusive, &exclusive, nullptr);
  }
  template <class Op> TIER_MEMBER void ScanPartial(T input, T &inclusive, T &exclusive, T init, Op op, int valid) {
    scan(first(valid), input, &init, op, &inclusive, &exclusive, nullptr);
  }

  TIER_MEMBER T Broadcast(T input, unsigned lane) {
    return tier_shuffle_at(group.site, group.size, group.callers, input, group.first + (int)lane, true, TIER_MAX_WAVE);
  }

  // Writes the inclusive scan of in[0..length), or of map(0) to map(length - 1), and returns the total.
  template <class Op = Sum> TIER_MEMBER T ScanRange(const T *in, int64_t length, T *out, Op op = Op()) {
    return detail::calls<T>(op).tier_warp_scan_map_op(group, nullptr, in, length, (detail::Held<T> *)out).value;
  }
  template <class Map, class Op = Sum> TIER_MEMBER T ScanMap(Map map, int64_t length, T *out, Op op = Op()) {
    auto calls = detail::calls<T>(op);
    auto *load = &decltype(calls)::template call_map<Map>;
    return calls.tier_warp_scan_map_op(group, load, &map, length, (detail::Held<T> *)out).value;
  }

private:
  TIER_MEMBER tier_group first(int valid) const { return tier_group_first_at(group.site, group, valid); }

  template <class Op>
  static TIER_MEMBER void scan(tier_group lanes, T input, const T *init, Op op, T *inclusive, T *exclusive,
                               T *aggregate) {
    detail::Held<T> start = init ? *init : input;
    auto results = detail::calls<T>(op).tier_warp_scan_after_op(lanes, input, init ? &start : nullptr);
    if (inclusive && tier_group_has_item(lanes)) *inclusive = results.inclusive.value;
    if (exclusive && tier_group_has_item(lanes)) *exclusive = results.exclusive.value;
    if (aggregate) *aggregate = results.aggregate.value;
  }

  tier_group group;
};

} // namespace tierfold

#endif
