/* Template: the operator on vectors. A pack is TIER_LANES items, with a vector for each of their words.
 *
 * Each function here takes a constant number of packs, up to a group, and has one loop over all their lanes. That runs
 * on arrays of its own, which the compiler then sees through, so that the packs stay in registers. */
enum {
  TIER_PART(lanes) = TIER_BYTES / TIER_WORD_SIZE,
  TIER_PART(lane_bits) = TIER_BYTES / 32 + (TIER_WORD_SIZE == 4 ? 2 : 1),
  TIER_PART(pack_bits) = TIER_WORDS == 1 ? 3 : 2,
  TIER_PART(packs) = 1 << TIER_PACK_BITS /* in a group */
};

typedef struct {
  TIER_VECTOR words[TIER_WORDS];
} TIER_PACK;

/* Packs as one array for each word. */
typedef struct {
  TIER_VECTOR words[TIER_WORDS][TIER_PACKS];
} TIER_PART(arrays);

TIER_SIMD_INLINE void TIER_PART(to_arrays)(int n, const TIER_PACK *packs, TIER_PART(arrays) * arrays) {
  TIER_UNROLLED
  for (int v = 0; v < n; v++) TIER_EACH_WORD(arrays->words[w][v] = packs[v].words[w]);
}

TIER_SIMD_INLINE void TIER_PART(to_packs)(int n, const TIER_PART(arrays) * arrays, TIER_PACK *packs) {
  TIER_UNROLLED
  for (int v = 0; v < n; v++) TIER_EACH_WORD(packs[v].words[w] = arrays->words[w][v]);
}

TIER_SIMD_INLINE TIER_CPU_ITEM TIER_PART(item_at)(const TIER_PART(arrays) * arrays, int index) {
  TIER_CPU_ITEM item;
  TIER_EACH_WORD(TIER_SET_WORD(&item, w, TIER_WORD_AT(arrays->words[w], index)));
  return item;
}

TIER_SIMD_INLINE void TIER_PART(set_item)(TIER_PART(arrays) * arrays, int index, TIER_CPU_ITEM item) {
  TIER_EACH_WORD(TIER_SET_WORD(arrays->words[w], index, TIER_WORD_AT(&item, w)));
}

/* ---- Moves ---- */

/* From memory to memory. GCC would copy a struct in halves of vectors, which the next load must then wait for. */
TIER_SIMD_INLINE void TIER_PART(copy)(TIER_PACK *to, const TIER_PACK *from) {
  TIER_EACH_WORD(to->words[w] = from->words[w]);
}

/* The lane of each 32-bit word. */
TIER_SIMD_INLINE TIER_INDICES TIER_PART(lane)(void) { return TIER_MOVE(ramp)() >> (TIER_WORD_SIZE / 8); }

TIER_SIMD_INLINE TIER_INDICES TIER_PART(words_of)(TIER_INDICES lanes) {
  return lanes << (TIER_WORD_SIZE / 8) | (TIER_MOVE(ramp)() & (TIER_WORD_SIZE / 8));
}

TIER_SIMD_INLINE TIER_PACK TIER_PART(permute)(TIER_PACK a, TIER_INDICES lanes) {
  TIER_EACH_WORD(a.words[w] = TIER_MOVE(permute)(a.words[w], TIER_PART(words_of)(lanes)));
  return a;
}

/* Repeats in each block of 2 * `half` lanes the last lane of its first half. */
TIER_SIMD_INLINE TIER_PACK TIER_PART(left_halves)(TIER_PACK a, int half) {
  TIER_INDICES from = TIER_PART(words_of)((TIER_PART(lane)() & -2 * half) + half - 1);
  if (TIER_WORD_SIZE == 4 && half >= 4) from = TIER_MOVE(hidden)(from);
  TIER_EACH_WORD(a.words[w] = TIER_MOVE(permute)(a.words[w], from));
  return a;
}

TIER_SIMD_INLINE TIER_PACK TIER_PART(shuffle)(TIER_PACK a, TIER_PACK b, TIER_INDICES lanes) {
  TIER_EACH_WORD(a.words[w] = TIER_MOVE(shuffle)(a.words[w], b.words[w], TIER_PART(words_of)(lanes)));
  return a;
}

TIER_SIMD_INLINE TIER_PACK TIER_PART(choose)(TIER_INDICES mask, TIER_PACK a, TIER_PACK b) {
  TIER_EACH_WORD(a.words[w] = TIER_MOVE(choose)(mask, a.words[w], b.words[w]));
  return a;
}

TIER_SIMD_INLINE TIER_PACK TIER_PART(repeat)(TIER_CPU_ITEM item) {
  TIER_PACK pack;
  const TIER_INDICES zeros = {0};
  TIER_EACH_WORD(pack.words[w] = TIER_WORD_SIZE == 8 ? (TIER_VECTOR)((TIER_MOVE(wide))zeros + ((tier_word64 *)&item)[w])
                                                     : (TIER_VECTOR)(zeros + (int32_t)((tier_word32 *)&item)[w]));
  return pack;
}

TIER_SIMD_INLINE TIER_CPU_ITEM TIER_PART(item_in)(TIER_PACK pack, int lane) {
  TIER_CPU_ITEM item;
  TIER_EACH_WORD(TIER_SET_WORD(&item, w,
                               TIER_WORD_SIZE == 8 ? ((TIER_MOVE(wide))pack.words[w])[lane]
                                                   : (uint32_t)((TIER_INDICES)pack.words[w])[lane]));
  return item;
}

/* ---- Combine and finish ---- */

/* Whether each lane of the packs is plain together with that of `first`. */
TIER_SIMD_INLINE bool TIER_PART(are_plain)(int n, const TIER_PACK *packs, TIER_PACK first) {
  int flaws = 0;
#ifdef TIER_ARE_PLAIN
  TIER_PACK firsts[TIER_PACKS];
  TIER_UNROLLED
  for (int v = 0; v < n; v++) firsts[v] = first;
  TIER_PART(arrays) a, b;
  TIER_PART(to_arrays)(n, firsts, &a);
  TIER_PART(to_arrays)(n, packs, &b);
  TIER_EACH_LANE
  for (int i = 0; i < n * TIER_LANES; i++)
    flaws |= !TIER_ARE_PLAIN(TIER_PART(item_at)(&a, i), TIER_PART(item_at)(&b, i));
#endif
  (void)n, (void)packs, (void)first;
  return !flaws;
}

#ifdef TIER_ARE_PLAIN
/* For items that are not known to be plain. */
TIER_SIMD_OUTLINE void TIER_PART(combine_with_care)(int n, const TIER_PART(arrays) * left, TIER_PART(arrays) * right) {
  const int count = n * TIER_LANES;
#ifdef TIER_PLAIN_IS_RIGHT
  TIER_PART(arrays) plain;
  int flaws = 0;
  TIER_EACH_LANE
  for (int i = 0; i < (count & -TIER_LANES); i++) {
    const TIER_CPU_ITEM a = TIER_PART(item_at)(left, i), b = TIER_PART(item_at)(right, i),
                        both = TIER_PLAIN_COMBINE(a, b);
    flaws |= !TIER_PLAIN_IS_RIGHT(a, b, both);
    TIER_PART(set_item)(&plain, i, both);
  }
  for (int v = 0; v < n && !flaws; v++) {
    TIER_EACH_WORD(right->words[w][v] = plain.words[w][v]);
  }
  if (!flaws) return;
#endif
  TIER_EACH_LANE
  for (int i = 0; i < (count & -TIER_LANES); i++)
    TIER_PART(set_item)(right, i, TIER_OWN(combine)(TIER_PART(item_at)(left, i), TIER_PART(item_at)(right, i)));
}
#endif

/* right = left + right. With a mask, only the lanes where it is not 0 are combined, and the others stay. */
TIER_SIMD_INLINE void TIER_PART(combine_lanes)(int n, bool are_plain, bool has_mask, TIER_INDICES mask,
                                               const TIER_PACK *left, TIER_PACK *right) {
#ifdef TIER_ARE_PLAIN
  if (__builtin_expect(!are_plain, false)) {
    TIER_PART(arrays) lefts, rights;
    TIER_PACK both[TIER_PACKS];
    TIER_PART(to_arrays)(n, left, &lefts);
    TIER_PART(to_arrays)(n, right, &rights);
    TIER_PART(combine_with_care)(n, &lefts, &rights);
    TIER_PART(to_packs)(n, &rights, both);
    TIER_UNROLLED
    for (int v = 0; v < n; v++) right[v] = has_mask ? TIER_PART(choose)(mask != 0, both[v], right[v]) : both[v];
    return;
  }
#endif
  TIER_PART(arrays) a, b;
  TIER_INDICES masks[TIER_PACKS];
  TIER_PART(to_arrays)(n, left, &a);
  TIER_PART(to_arrays)(n, right, &b);
  TIER_UNROLLED
  for (int v = 0; v < n * has_mask; v++) masks[v] = mask;
  TIER_EACH_LANE
  for (int i = 0; i < n * TIER_LANES; i++) {
    const TIER_CPU_ITEM x = TIER_PART(item_at)(&a, i);
    TIER_CPU_ITEM y = TIER_PART(item_at)(&b, i);
    if (!has_mask || TIER_WORD_AT(masks, i))
#ifdef TIER_ARE_PLAIN
      y = TIER_PLAIN_COMBINE(x, y);
#else
      y = TIER_OWN(combine)(x, y);
#endif
    TIER_PART(set_item)(&b, i, y);
  }
  TIER_PART(to_packs)(n, &b, right);
  (void)are_plain;
}

TIER_SIMD_INLINE void TIER_PART(combine)(int n, bool are_plain, const TIER_PACK *left, TIER_PACK *right) {
  TIER_PART(combine_lanes)(n, are_plain, false, TIER_PART(lane)(), left, right);
}

/* The same with one left pack for all. */
TIER_SIMD_INLINE void TIER_PART(prepend)(int n, bool are_plain, TIER_PACK left, TIER_PACK *right) {
  TIER_PACK lefts[TIER_PACKS];
  TIER_UNROLLED
  for (int v = 0; v < n; v++) lefts[v] = left;
  TIER_PART(combine)(n, are_plain, lefts, right);
}

TIER_SIMD_INLINE void TIER_PART(finish_lanes)(int n, const tier_form *form, const TIER_PACK *packs,
                                              const int64_t *counts, bool is_clean, char *finished) {
  enum { bytes = TIER_LANES * sizeof(TIER_OWN(output)) };
  alignas(64) char outputs[TIER_PACKS * bytes];
  TIER_PART(arrays) items;
  TIER_PART(to_arrays)(n, packs, &items);
  TIER_EACH_LANE
  for (int i = 0; i < n * TIER_LANES; i++)
    TIER_OWN(finish_at)(form, TIER_PART(item_at)(&items, i), counts ? counts[i] : 0, is_clean, outputs, i);
  TIER_MOVE(copy)(finished, bytes, outputs, bytes, n, bytes);
}

/* Writes the outputs of packs that lie as load() has them. `counts` has each item's inputs in a reduce, and else is
 * NULL. */
TIER_SIMD_INLINE void TIER_PART(finish)(int n, bool of_columns, const tier_cpu_span *span, const TIER_PACK *packs,
                                        const int64_t *counts, tier_cpu_items to, bool is_partial) {
  enum { size = sizeof(TIER_OWN(output)), bytes = TIER_LANES * size };
  alignas(64) char outputs[TIER_PACKS * bytes], some[TIER_PACKS * bytes + TIER_BYTES];
  const tier_form form = *span->form;
  if (counts && form.averages) /* A loop of its own, so that the other divides nothing. */
    TIER_PART(finish_lanes)(n, &form, packs, counts, false, outputs);
#ifdef TIER_RULES_OUT_NAN
  else if (n > 1 && !of_columns &&
           __builtin_expect(TIER_RULES_OUT_NAN(TIER_PART(item_in)(packs[n - 1], TIER_LANES - 1)), true))
    TIER_PART(finish_lanes)(n, &form, packs, NULL, true, outputs);
#endif
  else
    TIER_PART(finish_lanes)(n, &form, packs, NULL, false, outputs);
  const int64_t pitch = of_columns ? span->out_pitch : (int64_t)bytes;
  if (__builtin_expect(is_partial, false)) {
    TIER_MOVE(copy)(some, bytes, outputs, bytes, n, bytes);
    TIER_MOVE(write_some)(some, of_columns, to.out, pitch, n, bytes, (int)to.count * (size / 4));
  } else {
    TIER_MOVE(copy)(to.out, pitch, outputs, bytes, n, bytes);
  }
}
