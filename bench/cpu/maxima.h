/* Maxima of ITEM and their places, with no thought for NaNs or signed zeros. peers.c includes this for each NAME. */
#define OWN(stem) TIER_JOIN(stem##_, NAME)

LOOP ITEM OWN(max_of)(const ITEM *in, int64_t count) {
  enum { LANES = WAYS_BYTES / sizeof(ITEM) };
  ITEM best = in[0];
  int64_t done = 0;
  if (count >= LANES) {
    ITEM lanes[LANES];
    memcpy(lanes, in, sizeof lanes);
    for (done = LANES; done + LANES <= count; done += LANES)
#pragma omp simd
      for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = in[done + lane] > lanes[lane] ? in[done + lane] : lanes[lane];
#pragma omp simd reduction(max : best)
    for (int lane = 0; lane < LANES; lane++) best = lanes[lane] > best ? lanes[lane] : best;
  }
  for (int64_t i = done; i < count; i++) best = in[i] > best ? in[i] : best;
  return best;
}

LOOP void OWN(vector_max)(const work *w) { *(ITEM *)w->out = OWN(max_of)(w->in, w->count); }

/* Finds the best block, and then searches it. */
LOOP void OWN(vector_argmax)(const work *w) {
  enum { BLOCK = 1024 };
  const ITEM *in = w->in;
  ITEM best = in[0];
  int64_t place = 0;
  for (int64_t at = 0; at < w->count; at += BLOCK) {
    ITEM most = OWN(max_of)(in + at, w->count - at < BLOCK ? w->count - at : BLOCK);
    if (most > best) best = most, place = at;
  }
  while (in[place] != best) place++;
  *(int64_t *)w->out = place;
}

LOOP void OWN(max_scan)(const work *w) {
  const ITEM *restrict in = w->in;
  ITEM *restrict out = w->out;
  ITEM best = in[0];
  for (int64_t i = 0, count = w->count; i < count; i++) out[i] = best = in[i] > best ? in[i] : best;
}

LOOP void OWN(argmax_scan)(const work *w) {
  const ITEM *restrict in = w->in;
  int64_t *restrict out = w->out;
  ITEM best = in[0];
  for (int64_t i = 0, place = 0, count = w->count; i < count; i++) {
    if (in[i] > best) best = in[i], place = i;
    out[i] = place;
  }
}

#undef OWN
#undef NAME
#undef ITEM
