// The atomic functions. They are templates, so a program's own overload, as of atomicAdd for double, is no conflict.
#ifndef TIER_CUDA_ATOMICS_HPP
#define TIER_CUDA_ATOMICS_HPP

#include "language.hpp"

namespace tier_cuda {

// The second parameter takes no part in deduction.
template <class T> using Operand = std::common_type_t<T>;

template <class T> TIER_CUDA_INLINE T exchange(T *address, T value, bool is_guess) {
  static_assert(sizeof value <= 16, "an atomic takes at most 16 bytes");
  tier_cuda_atomic_exchange(address, &value, sizeof value, is_guess);
  return value;
}

template <class T> TIER_CUDA_INLINE T peek(const T *address) {
  T value;
  tier_cuda_atomic_read(address, &value, sizeof value);
  return value;
}

template <class T> T add(T a, T b) { return (T)(a + b); }
inline float2 add(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
inline float4 add(float4 a, float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }

} // namespace tier_cuda

// Each comes for the device, the block and the system, which are all one here.
#define TIER_CUDA_SCOPES(define, name, ...)                                                                            \
  define(name, __VA_ARGS__) define(name##_block, __VA_ARGS__) define(name##_system, __VA_ARGS__)

#define TIER_CUDA_UPDATE(name, is_guess, next)                                                                         \
  template <class T> TIER_CUDA_INLINE T name(T *address, tier_cuda::Operand<T> value) {                                \
    T old = tier_cuda::peek(address);                                                                                  \
    return tier_cuda::exchange<T>(address, next, is_guess);                                                            \
  }

#define TIER_CUDA_EXCHANGE(name, is_guess)                                                                             \
  template <class T> TIER_CUDA_INLINE T name(T *address, tier_cuda::Operand<T> value) {                                \
    return tier_cuda::exchange(address, value, is_guess);                                                              \
  }

#define TIER_CUDA_SWAP(name, is_guess)                                                                                 \
  template <class T>                                                                                                   \
  TIER_CUDA_INLINE T name(T *address, tier_cuda::Operand<T> expected, tier_cuda::Operand<T> value) {                   \
    T old = tier_cuda::peek(address);                                                                                  \
    return tier_cuda::exchange(address, memcmp(&old, &expected, sizeof old) == 0 ? value : old, is_guess);             \
  }

TIER_CUDA_SCOPES(TIER_CUDA_UPDATE, atomicAdd, false, tier_cuda::add(old, value))
TIER_CUDA_SCOPES(TIER_CUDA_UPDATE, atomicSub, false, old - value)
TIER_CUDA_SCOPES(TIER_CUDA_UPDATE, atomicAnd, false, old &value)
TIER_CUDA_SCOPES(TIER_CUDA_UPDATE, atomicOr, false, old | value)
TIER_CUDA_SCOPES(TIER_CUDA_UPDATE, atomicXor, false, old ^ value)
TIER_CUDA_SCOPES(TIER_CUDA_UPDATE, atomicInc, false, old >= value ? 0 : old + 1)
TIER_CUDA_SCOPES(TIER_CUDA_UPDATE, atomicDec, false, old == 0 || old > value ? value : old - 1)
TIER_CUDA_SCOPES(TIER_CUDA_UPDATE, atomicMin, true, value < old ? value : old)
TIER_CUDA_SCOPES(TIER_CUDA_UPDATE, atomicMax, true, value > old ? value : old)
TIER_CUDA_SCOPES(TIER_CUDA_EXCHANGE, atomicExch, false)
TIER_CUDA_SCOPES(TIER_CUDA_SWAP, atomicCAS, true)

#endif
