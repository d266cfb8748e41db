/* The scan of isa_places.c for numbers of TIER_WIDTH bits. Each has `flip` inverted, which makes the winner the largest
 * signed integer, or the largest float. */
#define NAMED(name) TIER_JOIN(name, TIER_WIDTH)
#define INTEGER TIER_JOIN(TIER_JOIN(int, TIER_WIDTH), _t)
#define LANES NAMED(TIER_LANES)

/* Whether any of a vector of inputs may take the lead. A NaN always may. */
TIER_INLINE bool NAMED(is_contested)(bool floats, bool ties_win, const char *in, INTEGER flip, INTEGER best) {
  NAMED(tier_masks) others, leader = (NAMED(tier_masks)){0} + best;
  memcpy(&others, in, sizeof others);
  others ^= flip;
  if (floats) return tier_any((tier_masks64) ~((NAMED(tier_words))others <= (NAMED(tier_words))leader));
  return tier_any((tier_masks64)(ties_win ? others >= leader : others > leader));
}

TIER_INLINE bool NAMED(wins)(bool floats, bool ties_win, INTEGER other, INTEGER best) {
  if (floats) return !(NAMED(tier_from_bits_f)(other) <= NAMED(tier_from_bits_f)(best));
  return ties_win ? other >= best : other > best;
}

TIER_INLINE bool NAMED(is_unbeatable)(bool floats, INTEGER best) {
  return floats && NAMED(tier_is_nan_f)(NAMED(tier_from_bits_f)(best));
}

/* Scans from a leader, and returns the last one. */
TIER_INLINE INTEGER NAMED(follow)(bool floats, bool reverse, tier_lead *lead, INTEGER flip, INTEGER best,
                                  const char *in, int64_t *out, int64_t count) {
  const int64_t first = lead->next;
  const bool exclusive = lead->exclusive;
  int64_t index = lead->index, i = 0;
  while (i < count && !NAMED(is_unbeatable)(floats, best)) {
    const tier_masks64 indices = (tier_masks64){0} + index;
    for (; i + LANES <= count && !NAMED(is_contested)(floats, reverse, in + i * sizeof best, flip, best); i += LANES) {
      TIER_UNROLL
      for (int at = 0; at < LANES; at += TIER_LANES64) memcpy(out + i + at, &indices, sizeof indices);
    }
    for (int64_t end = count - i < LANES ? count : i + LANES; i < end; i++) {
      const INTEGER other = (INTEGER)tier_read_bits(in + i * sizeof best, sizeof best) ^ flip;
      const int64_t before = index;
      if (NAMED(wins)(floats, reverse, other, best) && !NAMED(is_unbeatable)(floats, best)) {
        best = other;
        index = reverse ? first - i : first + i;
      }
      out[i] = exclusive ? before : index;
    }
  }
#pragma omp simd
  for (int64_t rest = i; rest < count; rest++) out[rest] = index;
  lead->index = index;
  lead->next += reverse ? -count : count;
  return best;
}

static void NAMED(scan_places)(const tier_form *form, tier_lead *lead, const char *in, int64_t *out, int64_t count) {
  const bool floats = tier_is_float(form->in_type), least = form->flip & 1;
  const uint64_t all = UINT64_MAX >> (64 - TIER_WIDTH), sign = all ^ all >> 1;
  const INTEGER flip =
      (INTEGER)(floats ? (least ? sign : 0) : (least ? all : 0) ^ (tier_is_signed(form->in_type) ? 0 : sign));
  const int64_t number = lead->key ^ (int64_t)form->flip;
  INTEGER best =
      (floats ? (INTEGER)NAMED(tier_bits_f)((TIER_NUMBER)tier_from_key_f64(number)) : (INTEGER)number) ^ flip;
  const bool starts = lead->index < 0;
  if (starts) {
    best = (INTEGER)tier_read_bits(in, sizeof best) ^ flip;
    lead->index = lead->next;
  }
  best = floats          ? NAMED(follow)(true, false, lead, flip, best, in, out, count)
         : lead->reverse ? NAMED(follow)(false, true, lead, flip, best, in, out, count)
                         : NAMED(follow)(false, false, lead, flip, best, in, out, count);
  if (starts && lead->exclusive) *out = -1;
  lead->key = (int64_t)tier_lift64(form, form->lift,
                                   tier_widen64(form->in_type, form->number_type, (uint64_t)(best ^ flip) & all));
}

#undef NAMED
#undef INTEGER
#undef LANES
#undef TIER_WIDTH
#undef TIER_NUMBER
