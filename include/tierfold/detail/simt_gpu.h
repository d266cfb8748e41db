/* The part of simt.h that CUDA and HIP spell alike. The platform's header moves single words. */
#ifndef TIERFOLD_DETAIL_SIMT_GPU_H
#define TIERFOLD_DETAIL_SIMT_GPU_H

#include <type_traits>

#define TIER_DEVICE static __device__ __forceinline__ __attribute__((unused))
#define TIER_GPU_UNROLL TIER_UNROLL
#define TIER_SHARED(type, name, count) __shared__ type name[count]

#define TIER_GPU_KERNEL(name, type, args, bounds, qualifier)                                                           \
  TIER_DEVICE void TIER_JOIN(name, _body)(const type *args);                                                           \
  static __global__ void bounds name(const qualifier type tier_args) { TIER_JOIN(name, _body)(&tier_args); }           \
  TIER_DEVICE void TIER_JOIN(name, _body)(const type *args)

/* Only the executor has a use for source lines, checks and notes. */
typedef const char *tier_site;
#define TIER_HERE nullptr
#define tier_require(site, holds, message) ((void)0)
#define tier_note_at(site, label, value, active) ((void)(active))

TIER_DEVICE int tier_along(tier_axis axis, dim3 all) {
  return (int)(axis == TIER_X ? all.x : axis == TIER_Y ? all.y : all.z);
}

TIER_DEVICE uint32_t tier_shuffle_word(tier_mask members, uint32_t word, int lane, int window);
TIER_DEVICE uint32_t tier_swap_word(tier_mask members, uint32_t word, int span);

template <class T, class Move> TIER_DEVICE T tier_move_words(T value, Move move) {
  constexpr int count = (sizeof(T) + 3) / 4;
  uint32_t words[count] = {};
  __builtin_memcpy(words, &value, sizeof value);
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) words[i] = move(words[i]);
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

/* A lane that does not want a value may name any source, and must not use what it gets. The source lies
 * in the same aligned `window` of lanes as the caller; the smaller that is, the less of it has to be worked out. */
template <class T>
TIER_DEVICE T tier_shuffle_at(tier_site, int, tier_mask members, T value, int lane, bool, int window) {
  return tier_move_words(value, [=](uint32_t word) { return tier_shuffle_word(members, word, lane, window); });
}

/* A shuffle from lane ^ span. */
template <class T> TIER_DEVICE T tier_swap_at(tier_site, int, tier_mask members, T value, int span) {
  return tier_move_words(value, [=](uint32_t word) { return tier_swap_word(members, word, span); });
}

/* The runtimes' atomics take `long long`, where int64_t may be `long`. */
template <class T> TIER_DEVICE auto tier_unsigned_word(T *address) {
  return (std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long> *)address;
}

#endif
