/* Template: the moves of one instruction set. To them a vector is 32-bit words, whatever it holds; floats, because x86
 * has its best shuffles for those. Indices are worked out on vectors too, which the compiler folds into constants. */
typedef float TIER_VECTOR __attribute__((vector_size(TIER_BYTES), may_alias));
typedef float TIER_MOVE(unaligned) __attribute__((vector_size(TIER_BYTES), may_alias, aligned(1)));
typedef int32_t TIER_INDICES __attribute__((vector_size(TIER_BYTES)));
typedef uint64_t TIER_MOVE(wide) __attribute__((vector_size(TIER_BYTES)));

/* 0, 1, 2 and so on. */
TIER_SIMD_INLINE TIER_INDICES TIER_MOVE(ramp)(void) {
#if TIER_BYTES == 64
  const TIER_INDICES ramp = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#elif TIER_BYTES == 32
  const TIER_INDICES ramp = {0, 1, 2, 3, 4, 5, 6, 7};
#else
  const TIER_INDICES ramp = {0, 1, 2, 3};
#endif
  return ramp;
}

/* The words of a where the mask is all ones, and else those of b. */
TIER_SIMD_INLINE TIER_VECTOR TIER_MOVE(choose)(TIER_INDICES mask, TIER_VECTOR a, TIER_VECTOR b) {
  return (TIER_VECTOR)((mask & (TIER_INDICES)a) | (~mask & (TIER_INDICES)b));
}

TIER_SIMD_INLINE TIER_VECTOR TIER_MOVE(permute)(TIER_VECTOR a, TIER_INDICES from) {
#ifdef __clang__
  return __builtin_shufflevector(a, from);
#else
  return (TIER_VECTOR)__builtin_shuffle((TIER_INDICES)a, from); /* which has more ports than that of floats */
#endif
}

/* Indices for permute() across the halves of an AVX2 vector. GCC would make two shuffles of some, if it saw the
 * indices. */
TIER_SIMD_INLINE TIER_INDICES TIER_MOVE(hidden)(TIER_INDICES from) {
#if TIER_BYTES == 32 && !defined(__clang__)
  __asm__("" : "+x"(from));
#endif
  return from;
}

/* The words of a whose index has `bit`, and the others of b. */
TIER_SIMD_INLINE TIER_VECTOR TIER_MOVE(blend)(int bit, TIER_VECTOR a, TIER_VECTOR b) {
#if TIER_BYTES == 64 && !defined(__clang__)
  return __builtin_ia32_blendmps_512_mask(b, a, (uint16_t)(0xffff / ((1 << bit) + 1) << bit));
#elif TIER_BYTES == 32
  return bit == 1   ? __builtin_ia32_blendps256(b, a, 0xaa)
         : bit == 2 ? __builtin_ia32_blendps256(b, a, 0xcc)
                    : __builtin_ia32_blendps256(b, a, 0xf0);
#else
  return TIER_MOVE(choose)((TIER_MOVE(ramp)() & bit) != 0, a, b);
#endif
}

/* The words of b count on from those of a. */
TIER_SIMD_INLINE TIER_VECTOR TIER_MOVE(shuffle)(TIER_VECTOR a, TIER_VECTOR b, TIER_INDICES from) {
#ifdef __clang__
  return TIER_MOVE(choose)(from < TIER_BYTES / 4, TIER_MOVE(permute)(a, from), TIER_MOVE(permute)(b, from));
#else
  return __builtin_shuffle(a, b, from);
#endif
}

/* A mask of the first `words`, which may be negative, or up to 255. */
#if TIER_BYTES == 64
TIER_SIMD_INLINE uint16_t TIER_MOVE(first)(int words) {
  return (uint16_t)__builtin_ia32_bzhi_si(0xffff, words < 0 ? 0 : (unsigned)words);
}
#else
TIER_SIMD_INLINE TIER_INDICES TIER_MOVE(first)(int words) { return TIER_MOVE(ramp)() < words; }
#endif

/* Those words of a, and the others of b. */
TIER_SIMD_INLINE TIER_VECTOR TIER_MOVE(keep_first)(int words, TIER_VECTOR a, TIER_VECTOR b) {
#if TIER_BYTES == 64 && !defined(__clang__)
  return __builtin_ia32_blendmps_512_mask(b, a, TIER_MOVE(first)(words));
#elif TIER_BYTES == 32
  return __builtin_ia32_blendvps256(b, a, (TIER_VECTOR)TIER_MOVE(first)(words));
#else
  return TIER_MOVE(choose)(TIER_MOVE(ramp)() < words, a, b);
#endif
}

/* Those words at an address, and zeros after them. */
TIER_SIMD_INLINE TIER_VECTOR TIER_MOVE(load_some)(const char *address, int words) {
#if TIER_BYTES == 64
  const TIER_VECTOR zeros = {0};
  return __builtin_ia32_loadups512_mask((const float *)address, zeros, TIER_MOVE(first)(words));
#elif TIER_BYTES == 32
  return __builtin_ia32_maskloadps256((const TIER_VECTOR *)address, TIER_MOVE(first)(words));
#else
  if (words >= 4) return *(const TIER_MOVE(unaligned) *)address;
  const tier_word32 *from = (const tier_word32 *)address;
  const TIER_INDICES some = {words > 0 ? (int32_t)from[0] : 0, words > 1 ? (int32_t)from[1] : 0,
                             words > 2 ? (int32_t)from[2] : 0, 0};
  return (TIER_VECTOR)some;
#endif
}

TIER_SIMD_INLINE void TIER_MOVE(store_some)(char *address, int words, TIER_VECTOR value) {
#if TIER_BYTES == 64
  __builtin_ia32_storeups512_mask((float *)address, value, TIER_MOVE(first)(words));
#elif TIER_BYTES == 32
  __builtin_ia32_maskstoreps256((TIER_VECTOR *)address, TIER_MOVE(first)(words), value);
#else
  for (int i = 0; i < words && i < 4; i++) ((tier_word32 *)address)[i] = (uint32_t)((TIER_INDICES)value)[i];
#endif
}

/* Without masked moves, each is a good deal of code. */
#undef TIER_EACH_PIECE
#if TIER_BYTES == 16
#define TIER_EACH_PIECE TIER_ROLLED
#else
#define TIER_EACH_PIECE TIER_UNROLLED
#endif

/* Copies n pieces of a constant number of bytes, so that the compiler can keep them in registers. */
TIER_SIMD_INLINE void TIER_MOVE(copy)(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int n,
                                      int bytes) {
  TIER_UNROLLED
  for (int64_t v = 0; v < n; v++) {
    if (bytes == TIER_BYTES)
      *(TIER_MOVE(unaligned) *)(to + v * to_pitch) = *(const TIER_MOVE(unaligned) *)(from + v * from_pitch);
    else
      __builtin_memcpy(to + v * to_pitch, from + v * from_pitch, (size_t)bytes);
  }
}

/* `to` is aligned. Arm cores notice a stream of stores by themselves. */
TIER_SIMD_INLINE void TIER_MOVE(copy_past_cache)(char *to, const char *from) {
  const TIER_VECTOR value = *(const TIER_MOVE(unaligned) *)from;
#if !defined(__x86_64__)
  *(TIER_VECTOR *)to = value;
#elif defined(__clang__)
  __builtin_nontemporal_store(value, (TIER_VECTOR *)to);
#elif TIER_BYTES == 64
  __builtin_ia32_movntps512((float *)to, value);
#elif TIER_BYTES == 32
  __builtin_ia32_movntps256((float *)to, value);
#else
  __builtin_ia32_movntps((float *)to, value);
#endif
}

/* Keeps a loaded value in its register, where x86 would read it again for each use. */
TIER_SIMD_INLINE TIER_VECTOR TIER_MOVE(held)(TIER_VECTOR value) {
#ifdef __x86_64__
  __asm__("" : "+v"(value));
#endif
  return value;
}

/* No more words than a piece has, wherever a mask would not see to that. */
TIER_SIMD_INLINE int TIER_MOVE(words_in)(int n, int bytes, int words) {
  return (bytes % TIER_BYTES || n * bytes / 4 > 255) && words > bytes / 4 ? bytes / 4 : words;
}

/* Fills a buffer with n pieces of `bytes`, which lie `pitch` apart. The first has only `words`, and each next one
 * `fewer` than that; the rest is zeros. The buffer has a vector's room after them. */
TIER_SIMD_INLINE void TIER_MOVE(read_some)(char *buffer, const char *from, int64_t pitch, int n, int bytes, int words,
                                           int fewer) {
  TIER_EACH_PIECE
  for (int v = 0; v < n; v++, buffer += bytes, from += pitch, words -= fewer)
    for (int at = 0; at < bytes; at += TIER_BYTES)
      *(TIER_MOVE(unaligned) *)(buffer + at) =
          TIER_MOVE(load_some)(from + at, TIER_MOVE(words_in)(n, bytes, words) - at / 4);
}

/* The other way. */
TIER_SIMD_INLINE void TIER_MOVE(write_some)(const char *buffer, char *to, int64_t pitch, int n, int bytes, int words,
                                            int fewer) {
  TIER_EACH_PIECE
  for (int v = 0; v < n; v++, buffer += bytes, to += pitch, words -= fewer)
    for (int at = 0; at < bytes; at += TIER_BYTES) TIER_MOVE(store_some)
  (to + at, TIER_MOVE(words_in)(n, bytes, words) - at / 4, *(const TIER_MOVE(unaligned) *)(buffer + at));
}
