/* Template: between packed inputs and a quick kernel's items. Each `type` and `count` is a constant. */

enum {
  TIER_OWN(own_types) = TIER_IS(sum_f32) || TIER_IS(prod_f32)   ? 1 << TIER_F32
                        : TIER_IS(sum_f64) || TIER_IS(prod_f64) ? 1 << TIER_F64
                        : TIER_WIDTH == 32                      ? 1 << TIER_I32
                                                                : 1 << TIER_I64,
  /* Other types that it takes, and those that it only reduces, since their scans would have a wider output. */
  TIER_OWN(other_types) = TIER_IS(sum_u32)                       ? TIER_NARROW_INTEGERS
                          : TIER_IS(sum_f32)                     ? TIER_NARROW_FLOATS | TIER_ALL_F32
                          : TIER_IS(max_i32)                     ? TIER_NARROW_TYPES | TIER_ALL_F32
                          : TIER_IS(sum_f64) || TIER_IS(max_i64) ? TIER_ALL_F64
                                                                 : 0,
  TIER_OWN(widened_types) = TIER_IS(sum_u64)   ? TIER_NARROW_INTEGERS | 1 << TIER_I32 | 1 << TIER_U32
                            : TIER_IS(sum_f64) ? 1 << TIER_F32
                            : TIER_IS(best)    ? TIER_NARROW_TYPES | 1 << TIER_I32 | 1 << TIER_F32 | 1 << TIER_F64
                                               : 0,
  TIER_OWN(scanned_types) = (TIER_OWN(own_types) | TIER_OWN(other_types)) & TIER_QUICK_TYPES,
  TIER_OWN(reduced_types) = TIER_OWN(scanned_types) | (TIER_OWN(widened_types) & TIER_QUICK_TYPES),
  TIER_OWN(has_narrow_scans) = (TIER_OWN(scanned_types) & TIER_NARROW_TYPES) != 0,
  TIER_OWN(has_keys) = TIER_IS(max_i32) || TIER_IS(max_i64),
  TIER_OWN(flips) = TIER_OWN(has_keys) || TIER_IS(or_u32) || TIER_IS(or_u64)
};

/* Shared memory. Each tree has its own scratch, which spares the barriers between them. */
typedef struct {
  TIER_OWN(block_scratch) scratch[2];
  TIER_TYPE before, after;
  tier_ticket ticket;
} TIER_OWN(quick_shared);

TIER_DEVICE uint64_t *TIER_OWN(quick_total)(const tier_quick_args *args, int index) {
  return args->ledger.totals + (ptrdiff_t)index * TIER_OWN(words);
}

#ifdef TIER_CONTENDERS
/* Only the winner's place leaves a quick kernel, so narrow inputs can keep narrow keys. */
TIER_DEVICE tier_form tier_narrow_keys(tier_form form) {
  form.flip >>= 32;
  form.nan_key >>= 32;
  return form;
}

TIER_DEVICE int64_t TIER_OWN(key_of)(tier_form form, int type, uint64_t bits) {
  int lift = tier_is_float(type) ? TIER_LIFT_RANK : TIER_LIFT_INTEGER;
  if (tier_size_of(type) == 8) return (int64_t)tier_lift64(&form, lift, bits);
  form = tier_narrow_keys(form);
  return (int32_t)tier_lift32(&form, lift, tier_widen32(type, type, (uint32_t)bits));
}

TIER_DEVICE TIER_TYPE TIER_OWN(neutral)(void) {
  TIER_TYPE nobody = {INT64_MIN, TIER_NO_PLACE};
  return nobody;
}

/* The best key of `count` inputs, with the place of the first of them. */
TIER_DEVICE TIER_TYPE TIER_OWN(packed_total)(const tier_form *form, int type, const uint32_t *words, int count,
                                             int64_t place) {
  if (tier_compares_as_f32(type)) {
    tier_form narrowed = tier_narrow_keys(*form);
    TIER_TYPE total = {TIER_OWN(key_of)(*form, TIER_F32, tier_extreme_float(&narrowed, type, words, count)), place};
    return total;
  }
  int64_t wide = INT64_MIN;
  int32_t narrow = INT32_MIN;
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) {
    int64_t key = TIER_OWN(key_of)(*form, type, tier_packed_bits(words, i, tier_size_of(type)));
    wide = tier_max_i64(wide, key);
    narrow = tier_max_i32(narrow, (int32_t)key);
  }
  TIER_TYPE total = {tier_size_of(type) == 8 ? wide : narrow, place};
  return total;
}

/* The winner is the first input from that place on with that key. */
TIER_DEVICE void TIER_OWN(quick_put)(const tier_quick_args *args, TIER_TYPE total) {
  TIER_NO_UNROLL
  while (TIER_OWN(key_of)(args->form, args->form.in_type,
                          tier_read_bits(args->in + total.place * args->in_size, args->in_size)) != total.key)
    total.place++;
  tier_write_bits(args->out, 8, (uint64_t)total.place);
}
#else
#define TIER_WORDS(name) TIER_JOIN(tier_##name, TIER_WIDTH)
#define TIER_WORD TIER_JOIN(TIER_JOIN(uint, TIER_WIDTH), _t)

enum {
  TIER_OWN(run_words) = TIER_QUICK_RUN * sizeof(TIER_TYPE) / 4,
  TIER_OWN(run_chunks) = TIER_OWN(run_words) / TIER_CHUNK_WORDS,
  TIER_OWN(longest_run) = TIER_WIDTH == 32 ? 4 * TIER_OWN(run_words) : TIER_CHUNK
};

TIER_DEVICE TIER_TYPE TIER_OWN(neutral)(void) { return TIER_NEUTRAL; }

TIER_DEVICE TIER_TYPE TIER_OWN(item_of)(TIER_WORD word) {
  TIER_TYPE item;
  __builtin_memcpy(&item, &word, sizeof item);
  return item;
}

/* The launcher passes an item's bytes in 64 bits. */
TIER_DEVICE TIER_TYPE TIER_OWN(item_from)(uint64_t bytes) { return TIER_OWN(item_of)((TIER_WORD)bytes); }

/* The initial or absent value. */
TIER_DEVICE TIER_TYPE TIER_OWN(quick_start)(const tier_quick_args *args) { return TIER_OWN(item_from)(args->start); }

TIER_DEVICE TIER_TYPE TIER_OWN(quick_first)(const tier_quick_args *args) {
  return args->has_init ? TIER_OWN(quick_start)(args) : TIER_NEUTRAL;
}

TIER_DEVICE int TIER_OWN(lift_of)(int type) {
  if (!tier_is_float(tier_stored_as(type))) return TIER_LIFT_INTEGER;
  return TIER_OWN(has_keys) ? TIER_LIFT_KEY : type >= TIER_F32_SKIPPING ? TIER_LIFT_SKIP_NAN : TIER_LIFT_FLOAT;
}

TIER_DEVICE void TIER_OWN(unpack)(tier_form form, int type, const uint32_t *words, int count, TIER_TYPE *x) {
  if (!TIER_OWN(flips)) form.flip = 0;
  const int stored = tier_stored_as(type);
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) {
    TIER_WORD number = TIER_WORDS(widen)(stored, stored, (TIER_WORD)tier_packed_bits(words, i, tier_size_of(type)));
    x[i] = TIER_OWN(item_of)(TIER_WORDS(lift)(&form, TIER_OWN(lift_of)(type), number));
  }
}

TIER_DEVICE void TIER_OWN(pack)(tier_form form, int type, uint32_t *words, int count, const TIER_TYPE *x) {
  if (!TIER_OWN(flips)) form.flip = 0;
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) {
    TIER_WORD number = TIER_WORDS(lower)(&form, TIER_OWN(lift_of)(type), TIER_OWN(first_word)(x[i]));
    tier_pack_bits(words, i, tier_size_of(type), TIER_WORDS(narrow)(type, number));
  }
}

/* The total of `count` inputs, a power of two of them. */
TIER_DEVICE TIER_TYPE TIER_OWN(packed_total)(const tier_form *form, int type, const uint32_t *words, int count,
                                             int64_t place) {
  (void)place;
  if (TIER_IS(max_i32) && tier_compares_as_f32(type))
    return TIER_OWN(item_of)(tier_lift32(form, TIER_LIFT_KEY, tier_extreme_float(form, type, words, count)));
  if ((TIER_IS(sum_u32) || TIER_IS(sum_u64)) && TIER_NARROW_INTEGERS >> type & 1 && count * tier_size_of(type) >= 4) {
    uint32_t sum = 0;
    TIER_GPU_UNROLL
    for (int i = 0; i < count * tier_size_of(type) / 4; i++) sum = tier_add_packed(sum, type, words[i]);
    return TIER_OWN(item_of)((TIER_WORD)(int32_t)sum);
  }
  TIER_TYPE x[TIER_OWN(longest_run)];
  TIER_OWN(unpack)(*form, type, words, count, x);
  TIER_OWN(run_up)(x, count, count);
  return x[count - 1];
}

TIER_DEVICE void TIER_OWN(chunk_totals)(const tier_form *form, int type, const uint32_t *words, int count,
                                        TIER_TYPE *totals) {
  TIER_GPU_UNROLL
  for (ptrdiff_t i = 0; i < count; i++)
    totals[i] = TIER_OWN(packed_total)(form, type, words + i * TIER_CHUNK_WORDS, TIER_CHUNK / tier_size_of(type), 0);
}

/* In each of `count` steps, the lanes of a team hold neighbouring totals. Returns the total of step rank % count. On
 * the way up, two lanes share out their steps, so that a shuffle serves two. These operators all commute. */
TIER_DEVICE TIER_TYPE TIER_OWN(step_totals)(TIER_TYPE *totals, int count) {
  const tier_group team = tier_team();
  TIER_GPU_UNROLL
  for (int span = 1; span < TIER_QUICK_TEAM; span *= 2) {
    TIER_GPU_UNROLL
    for (int i = 0; i < count; i += 2 * span) {
      TIER_WORD left = TIER_OWN(first_word)(totals[i]),
                right = TIER_OWN(first_word)(totals[span < count ? i + span : i]);
      TIER_WORD kept = (TIER_WORD)tier_by_rank(span, right, left), given = (TIER_WORD)tier_by_rank(span, left, right);
      totals[i] = TIER_COMBINE(TIER_OWN(item_of)(kept),
                               TIER_OWN(item_of)(tier_shuffle(team.members, given, tier_lane() ^ span)));
    }
  }
  return totals[0];
}

/* The total of all those steps, in every lane. */
TIER_DEVICE TIER_TYPE TIER_OWN(team_total)(TIER_TYPE *totals, int count) {
  TIER_TYPE total = TIER_OWN(step_totals)(totals, count);
  TIER_GPU_UNROLL
  for (int span = 1; span < count; span *= 2)
    total = TIER_COMBINE(total, tier_shuffle(tier_team().members, total, tier_lane() ^ span));
  return total;
}

/* The prefixes around some inputs, and the first output of an exclusive scan of them. */
typedef struct {
  TIER_TYPE before, after, first;
} TIER_OWN(around);

/* Replaces `count` inputs with outputs. */
TIER_DEVICE void TIER_OWN(scan_packed)(const tier_form *form, int type, uint32_t *words, int count,
                                       TIER_OWN(around) around, bool exclusive) {
  TIER_TYPE x[TIER_OWN(longest_run)];
  TIER_OWN(unpack)(*form, type, words, count, x);
#ifdef TIER_CANONICAL
  TIER_OWN(run_up)(x, count, count);
  TIER_OWN(run_down)(x, count, count, TIER_OWN(prefix_of)(around.before, true), around.after);
#else /* no grouping changes a bit, and this one takes half the work */
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) x[i] = TIER_COMBINE(i ? x[i - 1] : around.before, x[i]);
#endif
  if (exclusive) TIER_OWN(run_shift)(x, count, around.first);
  TIER_OWN(pack)(*form, type, words, count, x);
}

TIER_DEVICE void TIER_OWN(quick_put)(const tier_quick_args *args, TIER_TYPE total) {
  TIER_WORD word = TIER_OWN(first_word)(total);
#ifdef TIER_CANONICAL
  if (args->form.averages) word = TIER_WORDS(call_average)(word, args->count);
#endif
  if (args->form.dense_out)
    *(TIER_TYPE *)args->out = TIER_OWN(output)(total);
  else
    TIER_WORDS(write_output)(args->form, args->out, args->out_size, word);
}

#undef TIER_WORDS
#undef TIER_WORD
#endif

/* One input of a reduce. */
TIER_DEVICE TIER_TYPE TIER_OWN(quick_item)(const tier_quick_args *args, int64_t index) {
  uint64_t bits = tier_read_bits(args->in + index * args->in_size, args->in_size);
  const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
  TIER_TYPE item = TIER_OWN(neutral)();
  TIER_SWITCH_TYPE(args->form.in_type, TIER_OWN(reduced_types),
                   item = TIER_OWN(packed_total)(&args->form, type, words, 1, index))
  return item;
}
