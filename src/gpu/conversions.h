/* Template: what kernels/gpu/plain.h gives, for the built-in operators, whose items are one or two words. */
#define TIER_WORDS(name) TIER_JOIN(tier_##name, TIER_WIDTH)
#define TIER_WORD TIER_JOIN(TIER_JOIN(uint, TIER_WIDTH), _t)

enum {
  TIER_OWN(words_in_item) = sizeof(TIER_TYPE) * 8 / TIER_WIDTH,
#ifdef TIER_CONTENDERS
  TIER_OWN(needs_settling) = true
#else
  TIER_OWN(needs_settling) = false /* only a mean needs it, and that is never a scan */
#endif
};

TIER_DEVICE TIER_WORD TIER_OWN(first_word)(TIER_TYPE item) {
  TIER_WORD word;
  __builtin_memcpy(&word, &item, sizeof word);
  return word;
}

TIER_DEVICE TIER_TYPE TIER_OWN(fetch)(const tier_job *job, int64_t index, int64_t place) {
  TIER_WORD words[2] = {TIER_WORDS(fetch)(&job->form, &job->in, index), (TIER_WORD)tier_place(job, place)};
#ifdef TIER_MAPS
  words[1] = TIER_WORDS(fetch)(&job->form, &job->factors, index);
#endif
  TIER_TYPE item;
  __builtin_memcpy(&item, words, sizeof item);
  return item;
}

TIER_DEVICE TIER_TYPE TIER_OWN(settled)(const tier_job *job, TIER_TYPE result, int64_t begin, int64_t end) {
  (void)job, (void)begin, (void)end;
#if defined(TIER_CONTENDERS)
  result.key = tier_index_of(job, result.place, begin, end);
#elif defined(TIER_CANONICAL)
  if (job->form.averages)
    result = TIER_JOIN(tier_from_bits_f,
                       TIER_WIDTH)(TIER_WORDS(call_average)(TIER_OWN(first_word)(result), job->first + end - begin));
#endif
  return result;
}

TIER_DEVICE void TIER_OWN(put)(const tier_job *job, int64_t index, TIER_TYPE result) {
  TIER_WORDS(put)(&job->form, &job->out, index, TIER_OWN(first_word)(result));
}

TIER_DEVICE void TIER_OWN(gather)(const tier_job *job, int64_t begin, int count, TIER_TYPE *items,
                                  tier_spacing spacing) {
  TIER_WORDS(gather)(&job->form, &job->in, begin, count, items, TIER_OWN(words_in_item), spacing);
#if defined(TIER_MAPS)
  TIER_WORDS(gather)(&job->form, &job->factors, begin, count, &items->factor, 2, spacing);
#elif defined(TIER_CONTENDERS)
  for (int i = tier_thread(); i < count; i += TIER_GPU_THREADS)
    items[tier_spaced(spacing, i)].place = tier_place(job, begin + i);
#endif
}

TIER_DEVICE void TIER_OWN(scatter)(const tier_job *job, int64_t begin, int count, const TIER_TYPE *items,
                                   tier_spacing spacing) {
  TIER_WORDS(scatter)(&job->form, &job->out, begin, count, items, TIER_OWN(words_in_item), spacing);
}

#undef TIER_WORDS
#undef TIER_WORD
