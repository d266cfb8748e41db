/* Strips of rows, as a part of vector_template.h. Each lane goes down a column of its own, so nothing is shuffled. */

TIER_INLINE VECTOR TIER_OWN(total_of_eight)(const tier_strip *strip, const char *in) {
  VECTOR nodes[15];
  TIER_UNROLL
  for (int i = 0; i < 8; i++) nodes[i] = TIER_OWN(load)(in + i * strip->in_stride, 0);
  tier_prefetch_rows(in, strip->in_ahead, strip->in_stride);
  TIER_UNROLL
  for (ptrdiff_t i = 0; i < 7; i++) nodes[8 + i] = TIER_OWN(lanewise)(nodes[2 * i], nodes[2 * i + 1]);
  return nodes[14];
}

TIER_OUTLINE VECTOR TIER_OWN(total_of_rows)(const tier_strip *strip, const char *in, int level) {
  if (level == 3) return TIER_OWN(total_of_eight)(strip, in);
  VECTOR left = TIER_OWN(total_of_rows)(strip, in, level - 1);
  return TIER_OWN(lanewise)(left, TIER_OWN(total_of_rows)(strip, in + (strip->in_stride << (level - 1)), level - 1));
}

/* Writes the prefixes after the first three of four rows, and returns the total. */
TIER_INLINE VECTOR TIER_OWN(scan_four)(VECTOR prefix, const char *in, int64_t in_stride, char *out,
                                       int64_t out_stride) {
  VECTOR first = TIER_OWN(load)(in, 0), third = TIER_OWN(load)(in + 2 * in_stride, 0);
  VECTOR left = TIER_OWN(lanewise)(first, TIER_OWN(load)(in + in_stride, 0));
  VECTOR right = TIER_OWN(lanewise)(third, TIER_OWN(load)(in + 3 * in_stride, 0));
  VECTOR middle = TIER_OWN(lanewise)(prefix, left);
  TIER_OWN(store)(out, 0, TIER_OWN(outputs)(TIER_OWN(lanewise)(prefix, first)));
  TIER_OWN(store)(out + out_stride, 0, TIER_OWN(outputs)(middle));
  TIER_OWN(store)(out + 2 * out_stride, 0, TIER_OWN(outputs)(TIER_OWN(lanewise)(middle, third)));
  return TIER_OWN(lanewise)(left, right);
}

/* The same for eight rows, and below for more. They are written in order, so a row that is shorter than a vector spoils
 * only later ones. */
TIER_INLINE VECTOR TIER_OWN(scan_eight)(const tier_strip *strip, VECTOR prefix, const char *in, char *out) {
  const int64_t in_stride = strip->in_stride, out_stride = strip->out_stride;
  tier_prefetch_rows(in, strip->in_ahead, in_stride);
  tier_prefetch_rows(out, strip->out_ahead, out_stride);
  VECTOR left = TIER_OWN(scan_four)(prefix, in, in_stride, out, out_stride);
  prefix = TIER_OWN(lanewise)(prefix, left);
  TIER_OWN(store)(out + 3 * out_stride, 0, TIER_OWN(outputs)(prefix));
  return TIER_OWN(lanewise)(
      left, TIER_OWN(scan_four)(prefix, in + 4 * in_stride, in_stride, out + 4 * out_stride, out_stride));
}

TIER_OUTLINE VECTOR TIER_OWN(scan_rows)(const tier_strip *strip, VECTOR prefix, const char *in, char *out, int level) {
  if (level == 3) return TIER_OWN(scan_eight)(strip, prefix, in, out);
  VECTOR left = TIER_OWN(scan_rows)(strip, prefix, in, out, level - 1);
  prefix = TIER_OWN(lanewise)(prefix, left);
  in += strip->in_stride << (level - 1);
  out += strip->out_stride << (level - 1);
  TIER_OWN(store)(out - strip->out_stride, 0, TIER_OWN(outputs)(prefix));
  return TIER_OWN(lanewise)(left, TIER_OWN(scan_rows)(strip, prefix, in, out, level - 1));
}

/* The last vector of a row overlaps the one before it, so the input and the output must be apart. */
static void TIER_OWN(run_strip)(const tier_strip *strip) {
  const int64_t bytes = strip->width * (int64_t)sizeof(TIER_TYPE);
  const int64_t last = bytes > TIER_VECTOR_BYTES ? bytes - TIER_VECTOR_BYTES : 0;
  for (int64_t next = 0; next < bytes; next += TIER_VECTOR_BYTES) {
    int64_t at = next < last ? next : last;
    VECTOR total;
    if (strip->out) {
      VECTOR prefix =
          strip->prefixes ? TIER_OWN(load)((const char *)strip->prefixes + at, 0) : TIER_OWN(splat)(TIER_NEUTRAL);
      total = TIER_OWN(scan_rows)(strip, prefix, strip->in + at, strip->out + at, strip->level);
    } else {
      total = strip->level == 3 ? TIER_OWN(total_of_eight)(strip, strip->in + at)
                                : TIER_OWN(total_of_rows)(strip, strip->in + at, strip->level);
    }
    TIER_OWN(store)((char *)strip->totals + at, 0, total);
  }
}
