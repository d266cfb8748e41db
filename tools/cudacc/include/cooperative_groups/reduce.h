// Cooperative groups' reduce and scans. Operands are grouped as in CUDA's own, so that floats round alike.
#ifndef _COOPERATIVE_GROUPS_REDUCE_H
#define _COOPERATIVE_GROUPS_REDUCE_H

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define TIER_CUDA_FUNCTOR(name, joined)                                                                                \
  template <class T> struct name {                                                                                     \
    T operator()(T a, T b) const { return joined; }                                                                    \
  };
TIER_CUDA_FUNCTOR(plus, a + b)
TIER_CUDA_FUNCTOR(less, b < a ? b : a)
TIER_CUDA_FUNCTOR(greater, a < b ? b : a)
TIER_CUDA_FUNCTOR(bit_and, a &b)
TIER_CUDA_FUNCTOR(bit_or, a | b)
TIER_CUDA_FUNCTOR(bit_xor, a ^ b)

template <class T, class Op = plus<T>>
auto inclusive_scan(const details::warp_group &group, T value, Op op = Op(), TIER_CUDA_CALLER) {
  decltype(op(value, value)) total = value;
  for (unsigned span = 1; span < group.size(); span *= 2) {
    auto earlier = group.shfl_up(total, span, site);
    if (span <= group.thread_rank()) total = op(total, earlier);
  }
  return total;
}

template <class T, class Op = plus<T>>
auto exclusive_scan(const details::warp_group &group, T value, Op op = Op(), TIER_CUDA_CALLER) {
  auto before = group.shfl_up(inclusive_scan(group, value, op, site), 1, site);
  return group.thread_rank() ? before : decltype(before)();
}

template <class T, class Op> auto reduce(const details::warp_group &group, T value, Op op, TIER_CUDA_CALLER) {
  return group.shfl(inclusive_scan(group, value, op, site), group.size() - 1, site);
}

template <unsigned SIZE, class Parent, class T, class Op>
auto reduce(const thread_block_tile<SIZE, Parent> &tile, T value, Op op, TIER_CUDA_CALLER) {
  decltype(op(value, value)) total = value;
  for (unsigned span = SIZE / 2; span > 0; span /= 2) total = op(total, tile.shfl_xor(total, span, site));
  return total;
}

} // namespace cooperative_groups

#endif
