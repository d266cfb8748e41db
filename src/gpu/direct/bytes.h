/* Template: the tree over the packed inputs that one lane holds. Each `type` is a constant. */

/* The total of the inputs in a constant power of two of bytes. */
TIER_DEVICE TIER_TYPE TIER_OWN(bytes_total)(const tier_form *form, int type, const uint32_t *words, int bytes) {
  const int count = bytes / tier_size_of(type);
  if (count <= TIER_OWN(longest_run)) return TIER_OWN(packed_total)(form, type, words, count, 0);
  TIER_TYPE total = TIER_NEUTRAL; /* only integers are so narrow, and those take any order */
  TIER_GPU_UNROLL
  for (int i = 0; i < bytes / 4; i += TIER_CHUNK_WORDS)
    total = TIER_COMBINE(total, TIER_OWN(packed_total)(form, type, words + i, TIER_CHUNK / tier_size_of(type), 0));
  return total;
}

/* If `bytes` has the bit `span`, appends the first so many bytes and drops them. */
TIER_DEVICE TIER_TYPE TIER_OWN(append_span)(const tier_form *form, int type, TIER_TYPE prefix, uint32_t *words,
                                            int bytes, int span) {
  if (span < tier_size_of(type) || !(bytes & span)) return prefix;
  prefix = TIER_COMBINE(prefix, TIER_OWN(bytes_total)(form, type, words, span));
  tier_drop_bytes(words, (span + 3) / 4, span);
  return prefix;
}

/* Appends fewer than `limit` bytes, a constant 16, 32 or 64, and uses the words up. As a loop, this would be unrolled
 * too late to keep the words in registers. */
TIER_DEVICE TIER_TYPE TIER_OWN(append_bytes)(const tier_form *form, int type, TIER_TYPE prefix, uint32_t *words,
                                             int bytes, int limit) {
  if (limit > 32) prefix = TIER_OWN(append_span)(form, type, prefix, words, bytes, 32);
  if (limit > 16) prefix = TIER_OWN(append_span)(form, type, prefix, words, bytes, 16);
  prefix = TIER_OWN(append_span)(form, type, prefix, words, bytes, 8);
  prefix = TIER_OWN(append_span)(form, type, prefix, words, bytes, 4);
  prefix = TIER_OWN(append_span)(form, type, prefix, words, bytes, 2);
  return TIER_OWN(append_span)(form, type, prefix, words, bytes, 1);
}
