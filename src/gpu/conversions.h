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

TIER_DEVICE TIER_TYPE TIER_OWN(placed)(const tier_job *job, TIER_TYPE item, int64_t place) {
  (void)job, (void)place;
#ifdef TIER_CONTENDERS
  item.place = tier_place(job, place);
#endif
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
  TIER_WORDS(write_output)(job->form, tier_item_address(&job->out, index), job->out.size, TIER_OWN(first_word)(result));
}

TIER_DEVICE void TIER_OWN(gather)(const tier_job *job, tier_comb comb, TIER_TYPE *items, int apart) {
  int words_apart = apart * TIER_OWN(words_in_item);
  TIER_WORDS(start_gather)(&job->in, comb, items, words_apart);
#if defined(TIER_MAPS)
  TIER_WORDS(start_gather)(&job->factors, comb, &items->factor, words_apart);
  TIER_WORDS(finish_gather)(&job->form, job->in.size, comb.count, &items->factor, words_apart);
#elif defined(TIER_CONTENDERS)
  TIER_NO_UNROLL
  for (ptrdiff_t i = 0; i < comb.count; i++) items[i * apart].place = tier_place(job, comb.first + i * comb.step);
#endif
  TIER_WORDS(finish_gather)(&job->form, job->in.size, comb.count, items, words_apart);
}

TIER_DEVICE void TIER_OWN(scatter)(const tier_job *job, tier_comb comb, TIER_TYPE *items, int apart) {
  TIER_WORDS(scatter)(&job->form, &job->out, comb, items, apart * TIER_OWN(words_in_item));
}

#undef TIER_WORDS
#undef TIER_WORD
