// Shuffles, votes, matches and reduces among the lanes of a warp.
#ifndef TIER_CUDA_WARP_HPP
#define TIER_CUDA_WARP_HPP

#include "language.hpp"

namespace tier_cuda {

TIER_CUDA_INLINE int lane() { return tier_lockstep_self()->lane; }

// In a wave of 64, a mask of 32 bits stands for both halves, of the lanes that are active.
template <class Mask> uint64_t members(Mask mask, const char *site) {
  if (sizeof mask > 4) return (uint64_t)mask;
  return warpSize == 32 ? (uint32_t)mask : (uint32_t)mask * 0x100000001 & tier_lockstep_active_lanes(site);
}

// And a result of 32 bits is of the caller's half.
template <class Mask> auto like(uint64_t lanes) {
  if constexpr (sizeof(Mask) > 4)
    return (unsigned long long)lanes;
  else
    return (unsigned)(lanes >> (lane() & 32));
}

// As CUDA's overloads have it, a narrow integer travels as an int.
template <class T> using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int), int, T>;

template <class T> T shuffle(uint64_t lanes, T value, int source, const char *site) {
  T received = value;
  tier_lockstep_shuffle(site, -1, lanes, source, &value, &received, sizeof value, TIER_TYPE_OF(&value));
  return received;
}

enum class From { index, up, down, across };

inline int source_of(From from, int operand, int width, const char *site) {
  if (width < 1 || width > warpSize || (width & (width - 1)))
    tier_lockstep_fail(site, "a shuffle's width must be a power of two up to warpSize");
  int self = lane(), first = self & -width, step = operand & (warpSize - 1);
  switch (from) {
  case From::index: return first + (operand & (width - 1));
  case From::up: return self - step < first ? self : self - step;
  case From::down: return self + step < first + width ? self + step : self;
  default: return (self ^ step) < first + width ? self ^ step : self;
  }
}

inline uint64_t ballot(uint64_t lanes, bool vote, const char *site) {
  return tier_lockstep_ballot(site, -1, lanes, vote);
}

// The lanes that came, and of those, the ones with the caller's value.
struct Match {
  uint64_t all, equal;
};

template <class T> Match match(uint64_t lanes, T value, const char *site) {
  static_assert(sizeof value <= sizeof(uint64_t), "a match takes at most 8 bytes");
  uint64_t own = 0, values[64];
  __builtin_memcpy(&own, &value, sizeof value);
  Match found = {tier_lockstep_gather(site, lanes, own, values), 0};
  for (int i = 0; i < 64; i++)
    if (found.all >> i & 1 && values[i] == own) found.equal |= (uint64_t)1 << i;
  return found;
}

template <class T, class Op> T reduce(uint64_t lanes, T value, Op op, const char *site) {
  uint64_t values[64], others = tier_lockstep_gather(site, lanes, (uint64_t)value, values) & ~((uint64_t)1 << lane());
  for (; others; others &= others - 1) value = op(value, (T)values[__builtin_ctzll(others)]);
  return value;
}

} // namespace tier_cuda

// Each call comes with a mask, and as HIP and older CUDA have it, without.
#define TIER_CUDA_SHUFFLE(name, from)                                                                                  \
  template <class Mask, class T>                                                                                       \
  tier_cuda::Promoted<T> name##_sync(Mask mask, T value, int operand, int width = warpSize, TIER_CUDA_CALLER) {        \
    int source = tier_cuda::source_of(tier_cuda::From::from, operand, width, site);                                    \
    return tier_cuda::shuffle<tier_cuda::Promoted<T>>(tier_cuda::members(mask, site), value, source, site);            \
  }                                                                                                                    \
  template <class T> tier_cuda::Promoted<T> name(T value, int operand, int width = warpSize, TIER_CUDA_CALLER) {       \
    return name##_sync(tier_lockstep_active_lanes(site), value, operand, width, site);                                 \
  }
TIER_CUDA_SHUFFLE(__shfl, index)
TIER_CUDA_SHUFFLE(__shfl_up, up)
TIER_CUDA_SHUFFLE(__shfl_down, down)
TIER_CUDA_SHUFFLE(__shfl_xor, across)

#ifdef __HIPCC__
typedef unsigned long long tier_cuda_mask;
#else
typedef unsigned tier_cuda_mask;
#endif

inline tier_cuda_mask __activemask(TIER_CUDA_CALLER) {
  return tier_cuda::like<tier_cuda_mask>(tier_lockstep_active_lanes(site));
}

template <class Mask = tier_cuda_mask> void __syncwarp(Mask mask = ~Mask(), TIER_CUDA_CALLER) {
  tier_lockstep_wave_barrier(site, tier_cuda::members(mask, site));
}

template <class Mask> auto __ballot_sync(Mask mask, int vote, TIER_CUDA_CALLER) {
  return tier_cuda::like<Mask>(tier_cuda::ballot(tier_cuda::members(mask, site), vote, site));
}
template <class Mask> int __any_sync(Mask mask, int vote, TIER_CUDA_CALLER) {
  return tier_cuda::ballot(tier_cuda::members(mask, site), vote, site) != 0;
}
template <class Mask> int __all_sync(Mask mask, int vote, TIER_CUDA_CALLER) { return !__any_sync(mask, !vote, site); }
template <class Mask> int __uni_sync(Mask mask, int vote, TIER_CUDA_CALLER) {
  tier_cuda::Match found = tier_cuda::match(tier_cuda::members(mask, site), vote != 0, site);
  return found.equal == found.all;
}

inline tier_cuda_mask __ballot(int vote, TIER_CUDA_CALLER) {
  return tier_cuda::like<tier_cuda_mask>(tier_cuda::ballot(tier_lockstep_active_lanes(site), vote, site));
}
inline int __any(int vote, TIER_CUDA_CALLER) { return __any_sync(tier_lockstep_active_lanes(site), vote, site); }
inline int __all(int vote, TIER_CUDA_CALLER) { return __all_sync(tier_lockstep_active_lanes(site), vote, site); }

template <class Mask, class T> auto __match_any_sync(Mask mask, T value, TIER_CUDA_CALLER) {
  return tier_cuda::like<Mask>(tier_cuda::match(tier_cuda::members(mask, site), value, site).equal);
}
template <class Mask, class T> auto __match_all_sync(Mask mask, T value, int *all_equal, TIER_CUDA_CALLER) {
  tier_cuda::Match found = tier_cuda::match(tier_cuda::members(mask, site), value, site);
  *all_equal = found.equal == found.all;
  return tier_cuda::like<Mask>(*all_equal ? found.all : 0);
}

#define TIER_CUDA_REDUCE(name, joined)                                                                                 \
  template <class Mask, class T> auto name(Mask mask, T value, TIER_CUDA_CALLER) {                                     \
    using Word = tier_cuda::Promoted<T>;                                                                               \
    static_assert(std::is_integral_v<Word> && sizeof(Word) == 4, "a warp's reduce takes int or unsigned");             \
    auto op = [](Word a, Word b) { return (Word)(joined); };                                                           \
    return tier_cuda::reduce<Word>(tier_cuda::members(mask, site), value, op, site);                                   \
  }
TIER_CUDA_REDUCE(__reduce_add_sync, (unsigned)a + (unsigned)b)
TIER_CUDA_REDUCE(__reduce_min_sync, b < a ? b : a)
TIER_CUDA_REDUCE(__reduce_max_sync, b > a ? b : a)
TIER_CUDA_REDUCE(__reduce_and_sync, a &b)
TIER_CUDA_REDUCE(__reduce_or_sync, a | b)
TIER_CUDA_REDUCE(__reduce_xor_sync, a ^ b)

#endif
