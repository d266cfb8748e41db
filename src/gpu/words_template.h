/* words.h for one width of word. */
#define TIER_WORDS(name) TIER_JOIN(tier_##name, TIER_WORD_BITS)

/* A division is long, and most kernels never make it. */
TIER_DEVICE_CALL TIER_WORD TIER_WORDS(call_average)(TIER_WORD sum, int64_t count) {
  return TIER_WORDS(average)(sum, count);
}

TIER_DEVICE_CALL TIER_WORD TIER_WORDS(fetch)(const tier_form *form, const tier_view *view, int64_t item) {
  TIER_WORD bits = (TIER_WORD)tier_read_bits(tier_view_at(view, item), view->size);
  return TIER_WORDS(lift)(form, form->lift, TIER_WORDS(widen)(form->in_type, form->number_type, bits));
}

TIER_DEVICE_CALL void TIER_WORDS(put)(const tier_form *form, const tier_view *view, int64_t index, TIER_WORD word) {
  tier_write_bits(tier_view_at(view, index), view->size,
                  TIER_WORDS(narrow)(form->out_type, TIER_WORDS(lower)(form, form->lower, word)));
}

/* Each of these takes its last argument as a constant. */

TIER_DEVICE void TIER_WORDS(read_each)(TIER_WORD *words, const char *from, int64_t stride, int live, int size) {
  TIER_GPU_UNROLL
  for (int j = 0; j < TIER_WORDS_AT_ONCE; j++)
    words[j] = j < live ? (TIER_WORD)tier_read_bits(from + j * stride, size) : 0;
}

TIER_DEVICE void TIER_WORDS(write_each)(const TIER_WORD *words, char *to, int64_t stride, int live, int size) {
  TIER_GPU_UNROLL
  for (int j = 0; j < TIER_WORDS_AT_ONCE; j++)
    if (j < live) tier_write_bits(to + j * stride, size, words[j]);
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

/* The first `live` of the items that lie `stride` bytes apart. */
TIER_DEVICE void TIER_WORDS(fetch_each)(TIER_WORD *words, tier_form form, const char *from, int64_t stride, int size,
                                        int live) {
  if (size == 1)
    TIER_WORDS(read_each)(words, from, stride, live, 1);
  else if (size == 2)
    TIER_WORDS(read_each)(words, from, stride, live, 2);
  else if (size == 4 || TIER_WORD_BITS == 32)
    TIER_WORDS(read_each)(words, from, stride, live, 4);
  else
    TIER_WORDS(read_each)(words, from, stride, live, 8);

  if (form.in_type == TIER_F16)
    TIER_WORDS(widen_each)(words, form.number_type, TIER_F16);
  else if (form.in_type == TIER_BF16)
    TIER_WORDS(widen_each)(words, form.number_type, TIER_BF16);
  else if (form.in_type == TIER_F32)
    TIER_WORDS(widen_each)(words, form.number_type, TIER_F32);
  else if (form.in_type != form.number_type && !tier_is_float(form.in_type))
    TIER_WORDS(widen_each)(words, form.number_type, form.in_type);

  if (form.lift == TIER_LIFT_INTEGER)
    TIER_WORDS(lift_each)(words, &form, false, TIER_LIFT_INTEGER);
  else if (form.lift == TIER_LIFT_SKIP_NAN)
    TIER_WORDS(lift_each)(words, &form, false, TIER_LIFT_SKIP_NAN);
  else if (form.lift != TIER_LIFT_FLOAT)
    TIER_WORDS(lift_each)(words, &form, false, form.lift == TIER_LIFT_KEY ? TIER_LIFT_KEY : TIER_LIFT_RANK);
}

TIER_DEVICE void TIER_WORDS(put_each)(TIER_WORD *words, tier_form form, char *to, int64_t stride, int size, int live) {
  if (form.lower == TIER_LIFT_INTEGER)
    TIER_WORDS(lift_each)(words, &form, true, TIER_LIFT_INTEGER);
  else if (form.lower == TIER_LIFT_KEY)
    TIER_WORDS(lift_each)(words, &form, true, TIER_LIFT_KEY);
  else if (form.lower != TIER_LIFT_NONE)
    TIER_WORDS(lift_each)(words, &form, true, TIER_LIFT_FLOAT);

  if (form.out_type == TIER_F16) TIER_WORDS(narrow_each)(words, TIER_F16);
  if (form.out_type == TIER_BF16) TIER_WORDS(narrow_each)(words, TIER_BF16);

  if (size == sizeof(TIER_WORD) || TIER_WORD_BITS == 64)
    TIER_WORDS(write_each)(words, to, stride, live, sizeof(TIER_WORD));
  else if (size == 2)
    TIER_WORDS(write_each)(words, to, stride, live, 2);
  else
    TIER_WORDS(write_each)(words, to, stride, live, 1);
}

/* Moves a tile between a view and every `apart`-th word of shared memory. The whole block calls it,
 * and thread t takes the items t, t + TIER_GPU_THREADS and so on. */
TIER_DEVICE void TIER_WORDS(move_tile)(const tier_form *form, const tier_view *view, int64_t begin, int count,
                                       TIER_WORD *tile, int apart, tier_spacing spacing, bool to_view) {
  int first = tier_thread();
  int step = tier_spaced(spacing, TIER_GPU_THREADS) * apart;
  tile += (ptrdiff_t)tier_spaced(spacing, first) * apart;
  if (view->rank > 1) {
    TIER_NO_UNROLL
    for (int i = first; i < count; i += TIER_GPU_THREADS, tile += step) {
      if (to_view)
        TIER_WORDS(put)(form, view, begin + i, *tile);
      else
        *tile = TIER_WORDS(fetch)(form, view, begin + i);
    }
    return;
  }
  const tier_form known = *form;
  const int size = view->size;
  const int64_t stride = view->dimensions[0].stride;
  char *const data = view->data + begin * stride;
  TIER_NO_UNROLL
  for (int i = first; i < count;
       i += TIER_WORDS_AT_ONCE * TIER_GPU_THREADS, tile += (ptrdiff_t)TIER_WORDS_AT_ONCE * step) {
    int live = (count - i + TIER_GPU_THREADS - 1) / TIER_GPU_THREADS;
    TIER_WORD words[TIER_WORDS_AT_ONCE];
    if (!to_view) TIER_WORDS(fetch_each)(words, known, data + i * stride, stride * TIER_GPU_THREADS, size, live);
    TIER_GPU_UNROLL
    for (ptrdiff_t j = 0; j < TIER_WORDS_AT_ONCE; j++) {
      if (to_view) words[j] = j < live ? tile[j * step] : 0;
      if (!to_view && j < live) tile[j * step] = words[j];
    }
    if (to_view) TIER_WORDS(put_each)(words, known, data + i * stride, stride * TIER_GPU_THREADS, size, live);
  }
}

TIER_DEVICE_CALL void TIER_WORDS(gather)(const tier_form *form, const tier_view *view, int64_t begin, int count,
                                         void *tile, int apart, tier_spacing spacing) {
  TIER_WORDS(move_tile)(form, view, begin, count, (TIER_WORD *)tile, apart, spacing, false);
}

TIER_DEVICE_CALL void TIER_WORDS(scatter)(const tier_form *form, const tier_view *view, int64_t begin, int count,
                                          const void *tile, int apart, tier_spacing spacing) {
  TIER_WORDS(move_tile)(form, view, begin, count, (TIER_WORD *)tile, apart, spacing, true);
}

#undef TIER_WORDS
#undef TIER_WORD_BITS
#undef TIER_WORD
