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

/* A mask of those of a vector's words that are among the first `words`, if it has `skipped` before it. Where that is a
 * constant, the masks of several vectors take one instruction each. */
#if TIER_BYTES == 64
TIER_SIMD_INLINE uint16_t TIER_MOVE(first)(int skipped, int words) {
  const TIER_INDICES zeros = {0};
  return __builtin_ia32_cmpd512_mask(zeros + words, TIER_MOVE(ramp)() + skipped, 6 /* greater */, 0xffff);
}
#else
TIER_SIMD_INLINE TIER_INDICES TIER_MOVE(first)(int skipped, int words) { return TIER_MOVE(ramp)() + skipped < words; }
#endif

/* Those words of a, and the others of b. */
TIER_SIMD_INLINE TIER_VECTOR TIER_MOVE(keep_first)(int skipped, int words, TIER_VECTOR a, TIER_VECTOR b) {
#if TIER_BYTES == 64 && !defined(__clang__)
  return __builtin_ia32_blendmps_512_mask(b, a, TIER_MOVE(first)(skipped, words));
#elif TIER_BYTES == 32
  return __builtin_ia32_blendvps256(b, a, (TIER_VECTOR)TIER_MOVE(first)(skipped, words));
#else
  return TIER_MOVE(choose)(TIER_MOVE(ramp)() + skipped < words, a, b);
#endif
}

/* Those words of the vector at an address, and zeros after them. */
TIER_SIMD_INLINE TIER_VECTOR TIER_MOVE(load_some)(const char *address, int skipped, int words) {
#if TIER_BYTES == 64
  const TIER_VECTOR zeros = {0};
  return __builtin_ia32_loadups512_mask((const float *)address, zeros, TIER_MOVE(first)(skipped, words));
#elif TIER_BYTES == 32
  return __builtin_ia32_maskloadps256((const TIER_VECTOR *)address, TIER_MOVE(first)(skipped, words));
#else
  words -= skipped;
  if (words >= 4) return *(const TIER_MOVE(unaligned) *)address;
  const tier_word32 *from = (const tier_word32 *)address;
  const TIER_INDICES some = {words > 0 ? (int32_t)from[0] : 0, words > 1 ? (int32_t)from[1] : 0,
                             words > 2 ? (int32_t)from[2] : 0, 0};
  return (TIER_VECTOR)some;
#endif
}

TIER_SIMD_INLINE void TIER_MOVE(store_some)(char *address, int skipped, int words, TIER_VECTOR value) {
#if TIER_BYTES == 64
  __builtin_ia32_storeups512_mask((float *)address, value, TIER_MOVE(first)(skipped, words));
#elif TIER_BYTES == 32
  __builtin_ia32_maskstoreps256((TIER_VECTOR *)address, TIER_MOVE(first)(skipped, words), value);
#else
  for (int i = 0; i < words - skipped && i < 4; i++) ((tier_word32 *)address)[i] = (uint32_t)((TIER_INDICES)value)[i];
#endif
}

/* Lanes from numbers of half their width: bf16 for words of 4 bytes, and else i32. If they are partial, only the first
 * `count` after `skipped` are read, and other lanes hold zeros or the last number again. */
TIER_SIMD_INLINE TIER_VECTOR TIER_MOVE(load_halves)(int word_size, const char *address, bool is_partial, int skipped,
                                                    int count) {
  typedef uint16_t halves __attribute__((vector_size(TIER_BYTES / 2), may_alias, aligned(1)));
  TIER_INDICES wide;
#if TIER_BYTES == 64 /* GCC would convert a vector in two halves. */
  const uint16_t mask = is_partial ? TIER_MOVE(first)(skipped, count) : 0xffff;
  if (word_size == 4)
    __asm__("vpmovzxwd %1, %0%{%2%}%{z%}" : "=v"(wide) : "m"(*(const halves *)address), "Yk"(mask));
  else
    __asm__("vpmovsxdq %1, %0%{%2%}%{z%}" : "=v"(wide) : "m"(*(const halves *)address), "Yk"(mask));
#else
  halves narrow;
  count = (int)tier_within(count - skipped, 0, TIER_BYTES / word_size);
  if (is_partial) {
    const TIER_VECTOR whole_words = TIER_MOVE(load_some)(address, 0, count * word_size >> 3);
    __builtin_memcpy(&narrow, &whole_words, sizeof narrow);
  } else {
    narrow = *(const halves *)address;
  }
#if TIER_BYTES == 32
  if (word_size == 4)
    __asm__("vpmovzxwd %1, %0" : "=x"(wide) : "xm"(narrow));
  else
    __asm__("vpmovsxdq %1, %0" : "=x"(wide) : "xm"(narrow));
#else
  typedef int32_t integers __attribute__((vector_size(TIER_BYTES / 2)));
  wide = word_size == 4 ? __builtin_convertvector(narrow, TIER_INDICES)
                        : (TIER_INDICES) __builtin_convertvector((integers)narrow, TIER_MOVE(wide));
#endif
  if (is_partial && word_size == 4 && count & 1)
    wide |= (TIER_MOVE(ramp)() >= count - 1) & ((const tier_word16 *)address)[count - 1];
#endif
  return (TIER_VECTOR)(word_size == 4 ? wide << 16 : wide);
}

/* Without masked moves, each is a good deal of code. */
#undef TIER_EACH_PIECE
#undef TIER_EACH_HALF_PIECE
#if TIER_BYTES == 16
#define TIER_EACH_PIECE TIER_ROLLED
#else
#define TIER_EACH_PIECE TIER_UNROLLED
#endif
#if TIER_BYTES == 64
#define TIER_EACH_HALF_PIECE TIER_UNROLLED
#else
#define TIER_EACH_HALF_PIECE TIER_ROLLED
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

/* Of `words` in all, those up to the end of piece v, wherever a mask would not see to that. */
TIER_SIMD_INLINE int TIER_MOVE(words_in)(int v, int bytes, int words) {
  return bytes % TIER_BYTES && words > (v + 1) * bytes / 4 ? (v + 1) * bytes / 4 : words;
}

/* Fills a buffer with n pieces of `bytes`. If they are partial, each row of columns has only `words`, and other pieces
 * that many together; the rest is zeros. The buffer has a vector's room after them. */
TIER_SIMD_INLINE void TIER_MOVE(read)(char *buffer, tier_cpu_way way, const char *from, const int64_t *offsets, int n,
                                      int bytes, bool is_partial, int words) {
  /* A whole vector that is loaded from two stores must wait for them. */
  if (2 * bytes == TIER_BYTES && n > 1 && way == TIER_CPU_BY_ROWS) {
    const TIER_INDICES ramp = TIER_MOVE(ramp)();
    TIER_EACH_PIECE
    for (int v = 0; v < n; v += 2, buffer += TIER_BYTES)
      *(TIER_MOVE(unaligned) *)buffer = TIER_MOVE(shuffle)(
          TIER_MOVE(load_some)(from + offsets[v], 0, is_partial ? words : bytes / 4),
          TIER_MOVE(load_some)(from + offsets[v + 1], 0, is_partial ? words : bytes / 4), ramp + (ramp & bytes / 4));
    return;
  }
  if (2 * bytes == TIER_BYTES && n > 1) n /= 2, bytes *= 2;
  if (!is_partial) {
    TIER_UNROLLED
    for (int v = 0; v < n; v++, buffer += bytes)
      TIER_MOVE(copy)(buffer, 0, tier_cpu_piece(way, from, offsets, v, bytes), 0, 1, bytes);
    return;
  }
  TIER_EACH_PIECE
  for (int v = 0; v < n; v++, buffer += bytes) {
    const int before = way == TIER_CPU_BY_ROWS ? 0 : v;
    for (int at = 0; at < bytes; at += TIER_BYTES)
      *(TIER_MOVE(unaligned) *)(buffer + at) =
          TIER_MOVE(load_some)(tier_cpu_piece(way, from, offsets, v, bytes) + at, (before * bytes + at) / 4,
                               TIER_MOVE(words_in)(before, bytes, words));
  }
}

/* The other way, for partial pieces that lie `pitch` apart. */
TIER_SIMD_INLINE void TIER_MOVE(write_some)(const char *buffer, bool of_columns, char *to, int64_t pitch, int n,
                                            int bytes, int words) {
  TIER_EACH_PIECE
  for (int v = 0; v < n; v++, buffer += bytes, to += pitch) {
    const int before = of_columns ? 0 : v;
    for (int at = 0; at < bytes; at += TIER_BYTES) {
      const TIER_VECTOR value = *(const TIER_MOVE(unaligned) *)(buffer + at);
      TIER_MOVE(store_some)(to + at, (before * bytes + at) / 4, TIER_MOVE(words_in)(before, bytes, words), value);
    }
  }
}
