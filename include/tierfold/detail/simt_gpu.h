/* The part of simt.h that CUDA and HIP spell alike. The platform's header moves single words. */
#ifndef TIERFOLD_DETAIL_SIMT_GPU_H
#define TIERFOLD_DETAIL_SIMT_GPU_H

#define TIER_DEVICE static __device__ __forceinline__ __attribute__((unused))
#define TIER_UNFUSED_DEVICE TIER_DEVICE
#define TIER_MEMBER __device__ __forceinline__
#define TIER_GPU_UNROLL TIER_UNROLL

/* As bytes, since shared memory runs no constructors. */
#define TIER_SHARED(type, name, count)                                                                                 \
  alignas(type) __shared__ unsigned char TIER_JOIN(name, _bytes)[sizeof(type) * (count)];                              \
  type *const name = (type *)TIER_JOIN(name, _bytes)

#define TIER_GPU_KERNEL(name, type, args, bounds, qualifier)                                                           \
  TIER_DEVICE void TIER_JOIN(name, _body)(const type *args);                                                           \
  static __global__ void bounds name(const qualifier type tier_args) { TIER_JOIN(name, _body)(&tier_args); }           \
  TIER_DEVICE void TIER_JOIN(name, _body)(const type *args)

/* Only the executor has a use for source lines, checks and notes. */
typedef const char *tier_site;
#define TIER_HERE nullptr
#define TIER_CALLER nullptr
#define tier_require(site, holds, message) ((void)0)
#define tier_note_at(site, label, value, active) ((void)(active))
#define tier_note_from_at(site, source, label, value, active) ((void)(source))

TIER_DEVICE int tier_along(tier_axis axis, dim3 all) {
  return (int)(axis == TIER_X ? all.x : axis == TIER_Y ? all.y : all.z);
}

TIER_DEVICE uint32_t tier_shuffle_word(tier_mask members, uint32_t word, int lane, int window);
TIER_DEVICE uint32_t tier_swap_word(tier_mask members, uint32_t word, int span);
TIER_DEVICE uint32_t tier_word_from_right(tier_mask members, uint32_t word, int span, int last, bool *inside);

/* A lane that does not want a value may name any source, and must not use what it gets. The source lies
 * in the same aligned `window` of lanes as the caller; the smaller that is, the less of it has to be worked out. */
template <class T>
TIER_DEVICE T tier_shuffle_at(tier_site, int, tier_mask members, T value, int lane, bool, int window) {
  return tier_wordwise(value, [=](uint32_t word) { return tier_shuffle_word(members, word, lane, window); });
}

/* A shuffle from lane ^ span. */
template <class T> TIER_DEVICE T tier_swap_at(tier_site, int, tier_mask members, T value, int span) {
  return tier_wordwise(value, [=](uint32_t word) { return tier_swap_word(members, word, span); });
}

/* A shuffle from lane + span, which is `inside` if it is not beyond the lane `last`. If not, the value is of no use. */
template <class T>
TIER_DEVICE T tier_from_right_at(tier_site, int, tier_mask members, T value, int span, int last, bool *inside) {
  return tier_wordwise(value, [=](uint32_t word) { return tier_word_from_right(members, word, span, last, inside); });
}

/* The runtimes' atomics take `long long`, where int64_t may be `long`. */
TIER_DEVICE unsigned *tier_unsigned_word(int32_t *address) { return (unsigned *)address; }
TIER_DEVICE unsigned *tier_unsigned_word(uint32_t *address) { return address; }
template <class T> TIER_DEVICE auto tier_unsigned_word(T *address) { return (unsigned long long *)address; }

#endif
