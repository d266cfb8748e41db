/* words.h for one width of word. */
#define TIER_WORDS(name) TIER_JOIN(tier_##name, TIER_WORD_BITS)

/* A division is long, and most kernels never make it. */
TIER_DEVICE_CALL TIER_WORD TIER_WORDS(call_average)(TIER_WORD sum, int64_t count) {
  return TIER_WORDS(average)(sum, count);
}

TIER_DEVICE_CALL void TIER_WORDS(write_output)(tier_form form, void *to, int size, TIER_WORD word) {
  tier_write_bits(to, size, TIER_WORDS(narrow)(form.out_type, TIER_WORDS(lower)(&form, form.lower, word)));
}

/* Each of these takes its last argument as a constant. */

TIER_DEVICE void TIER_WORDS(read_each)(TIER_WORD *words, int apart, tier_line line, int size) {
  if (size >= 4) {
    TIER_UNROLL_BY(4)
    for (; line.count > 0; line.count--, words += apart, line.first += line.stride)
      tier_copy_to_shared(words, line.first, size);
    return;
  }
  TIER_NO_UNROLL
  for (; line.count > 0; line.count -= TIER_NARROW_AT_ONCE) {
    uint32_t bits[TIER_NARROW_AT_ONCE];
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_NARROW_AT_ONCE; j++, line.first += line.stride)
      bits[j] = j < line.count ? (uint32_t)tier_read_bits(line.first, size) : 0;
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_NARROW_AT_ONCE; j++, words += apart)
      if (j < TIER_WORDS_AT_ONCE || line.count > TIER_WORDS_AT_ONCE) *words = bits[j];
  }
}

TIER_DEVICE void TIER_WORDS(write_each)(const TIER_WORD *words, int apart, tier_line line, int size) {
  TIER_UNROLL_BY(4)
  for (; line.count > 0; line.count--, words += apart, line.first += line.stride)
    tier_write_bits(line.first, size, *words);
}

TIER_DEVICE void TIER_WORDS(widen_each)(TIER_WORD *words, int number_type, int in_type) {
  TIER_GPU_UNROLL
  for (int j = 0; j < TIER_WORDS_AT_ONCE; j++) words[j] = TIER_WORDS(widen)(in_type, number_type, words[j]);
}

TIER_DEVICE void TIER_WORDS(lift_each)(TIER_WORD *words, const tier_form *form, bool down, int lift) {
  TIER_GPU_UNROLL
  for (int j = 0; j < TIER_WORDS_AT_ONCE; j++)
    words[j] = down ? TIER_WORDS(lower)(form, lift, words[j]) : TIER_WORDS(lift)(form, lift, words[j]);
}

TIER_DEVICE void TIER_WORDS(narrow_each)(TIER_WORD *words, int out_type) {
  TIER_GPU_UNROLL
  for (int j = 0; j < TIER_WORDS_AT_ONCE; j++) words[j] = TIER_WORDS(narrow)(out_type, words[j]);
}

/* An input's bits fill the low `size` bytes of each word. */
TIER_DEVICE void TIER_WORDS(convert_inputs)(TIER_WORD *words, const tier_form *form, int size) {
  if (form->in_type == TIER_F16) {
    TIER_WORDS(widen_each)(words, form->number_type, TIER_F16);
  } else if (form->in_type == TIER_BF16) {
    TIER_WORDS(widen_each)(words, form->number_type, TIER_BF16);
  } else if (form->in_type == TIER_F32) {
    TIER_WORDS(widen_each)(words, form->number_type, TIER_F32);
  } else if (form->in_type != form->number_type) {
    /* One extension serves all narrower integers, which then are the widest of their kind. */
    TIER_WORD all = ~(TIER_WORD)0 >> (TIER_WORD_BITS - 8 * size),
              sign = tier_is_signed(form->in_type) ? all / 2 + 1 : 0;
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_WORDS_AT_ONCE; j++) words[j] = ((words[j] & all) ^ sign) - sign;
    if (TIER_WORD_BITS == 64 && form->number_type == TIER_F64) {
      if (sign) TIER_WORDS(widen_each)(words, TIER_F64, TIER_I64);
      if (!sign) TIER_WORDS(widen_each)(words, TIER_F64, TIER_U64);
    }
  }

  if (form->lift == TIER_LIFT_INTEGER)
    TIER_WORDS(lift_each)(words, form, false, TIER_LIFT_INTEGER);
  else if (form->lift == TIER_LIFT_SKIP_NAN)
    TIER_WORDS(lift_each)(words, form, false, TIER_LIFT_SKIP_NAN);
  else if (form->lift != TIER_LIFT_FLOAT)
    TIER_WORDS(lift_each)(words, form, false, form->lift == TIER_LIFT_KEY ? TIER_LIFT_KEY : TIER_LIFT_RANK);
}

TIER_DEVICE void TIER_WORDS(convert_outputs)(TIER_WORD *words, const tier_form *form) {
  if (form->lower == TIER_LIFT_INTEGER)
    TIER_WORDS(lift_each)(words, form, true, TIER_LIFT_INTEGER);
  else if (form->lower != TIER_LIFT_NONE)
    TIER_WORDS(lift_each)(words, form, true, form->lower == TIER_LIFT_KEY ? TIER_LIFT_KEY : TIER_LIFT_FLOAT);

  if (form->out_type == TIER_F16) TIER_WORDS(narrow_each)(words, TIER_F16);
  if (form->out_type == TIER_BF16) TIER_WORDS(narrow_each)(words, TIER_BF16);
}

TIER_DEVICE void TIER_WORDS(convert)(tier_form form, int size, TIER_WORD *words, int apart, int count, bool outputs) {
  TIER_ASSUME_SHARED(words);
  TIER_NO_UNROLL
  for (; count > 0; count -= TIER_WORDS_AT_ONCE, words += (ptrdiff_t)TIER_WORDS_AT_ONCE * apart) {
    TIER_WORD x[TIER_WORDS_AT_ONCE];
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_WORDS_AT_ONCE; j++) x[j] = words[(ptrdiff_t)j * apart];
    if (outputs) TIER_WORDS(convert_outputs)(x, &form);
    if (!outputs) TIER_WORDS(convert_inputs)(x, &form, size);
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_WORDS_AT_ONCE; j++) words[(ptrdiff_t)j * apart] = x[j];
  }
}

/* The calls below work on one thread's comb, which lies in every `apart`-th word of shared memory.
 * There must be room for a multiple of TIER_WORDS_AT_ONCE. */

/* Starts to bring the inputs' bits. */
TIER_DEVICE_CALL void TIER_WORDS(read_line)(tier_line line, TIER_WORD *words, int apart) {
  TIER_ASSUME_SHARED(words);
  if (line.size == sizeof(TIER_WORD))
    TIER_WORDS(read_each)(words, apart, line, sizeof(TIER_WORD));
  else if (line.size == 1)
    TIER_WORDS(read_each)(words, apart, line, 1);
  else if (line.size == 2 || TIER_WORD_BITS == 32)
    TIER_WORDS(read_each)(words, apart, line, 2);
  else
    TIER_WORDS(read_each)(words, apart, line, 4);
}

TIER_DEVICE_CALL void TIER_WORDS(write_line)(tier_line line, const TIER_WORD *words, int apart) {
  TIER_ASSUME_SHARED(words);
  if (line.size == sizeof(TIER_WORD) || TIER_WORD_BITS == 64)
    TIER_WORDS(write_each)(words, apart, line, sizeof(TIER_WORD));
  else if (line.size == 2)
    TIER_WORDS(write_each)(words, apart, line, 2);
  else
    TIER_WORDS(write_each)(words, apart, line, 1);
}

/* For views of more than one dimension. */
TIER_DEVICE_CALL void TIER_WORDS(move_singly)(const tier_view *view, tier_comb comb, TIER_WORD *words, int apart,
                                              bool in) {
  TIER_NO_UNROLL
  for (; comb.count > 0; comb.count--, comb.first += comb.step, words += apart) {
    char *address = tier_address_of(view, comb.first);
    if (in) *words = (TIER_WORD)tier_read_bits(address, view->size);
    if (!in) tier_write_bits(address, view->size, *words);
  }
}

TIER_DEVICE_CALL void TIER_WORDS(make_words)(tier_form form, int size, TIER_WORD *words, int apart, int count) {
  tier_await_copies();
  TIER_WORDS(convert)(form, size, words, apart, count, false);
}

TIER_DEVICE_CALL void TIER_WORDS(make_outputs)(tier_form form, TIER_WORD *words, int apart, int count) {
  TIER_WORDS(convert)(form, 0, words, apart, count, true);
}

TIER_DEVICE void TIER_WORDS(start_gather)(const tier_view *view, tier_comb comb, void *words, int apart) {
  if (view->rank > 1)
    TIER_WORDS(move_singly)(view, comb, (TIER_WORD *)words, apart, true);
  else if (comb.count > 0)
    TIER_WORDS(read_line)(tier_line_of(view, comb), (TIER_WORD *)words, apart);
}

/* Turns the inputs' bits into words. Where they are that already, they are there after tier_await_copies(). */
TIER_DEVICE void TIER_WORDS(finish_gather)(const tier_form *form, int size, int count, void *words, int apart) {
  if (form->in_type != form->number_type || form->lift > TIER_LIFT_FLOAT || form->flip)
    TIER_WORDS(make_words)(*form, size, (TIER_WORD *)words, apart, count);
}

/* Uses the words up. */
TIER_DEVICE void TIER_WORDS(scatter)(const tier_form *form, const tier_view *view, tier_comb comb, void *words,
                                     int apart) {
  TIER_WORDS(make_outputs)(*form, (TIER_WORD *)words, apart, comb.count);
  if (view->rank > 1)
    TIER_WORDS(move_singly)(view, comb, (TIER_WORD *)words, apart, false);
  else if (comb.count > 0)
    TIER_WORDS(write_line)(tier_line_of(view, comb), (TIER_WORD *)words, apart);
}

#undef TIER_WORDS
#undef TIER_WORD_BITS
#undef TIER_WORD
