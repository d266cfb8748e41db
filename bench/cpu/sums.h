/* Sums and their scans, from ITEM into TOTAL. peers.c includes this for each NAME, and may define WIDEN. */
#define OWN(stem) TIER_JOIN(stem##_, NAME)
#ifndef WIDEN
#define WIDEN(x) ((TOTAL)(x))
#endif

LOOP TOTAL OWN(sum_of)(const ITEM *in, int64_t count) {
  enum { LANES = WAYS_BYTES / sizeof(TOTAL) };
  TOTAL sum = 0;
  int64_t done = 0;
  if (count >= LANES && sizeof(ITEM) > 1) { /* bytes widen into several vectors anyway */
    TOTAL lanes[LANES] = {0};
    for (; done + LANES <= count; done += LANES)
      for (int lane = 0; lane < LANES; lane++) lanes[lane] += WIDEN(in[done + lane]);
#pragma omp simd reduction(+ : sum)
    for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
  }
#pragma omp simd reduction(+ : sum)
  for (int64_t i = done; i < count; i++) sum += WIDEN(in[i]);
  return sum;
}

LOOP void OWN(vector_sum)(const work *w) { *(TOTAL *)w->out = OWN(sum_of)(w->in, w->count); }

LOOP void OWN(plain_scan)(const work *w) {
  const ITEM *restrict in = w->in;
  TOTAL *restrict out = w->out;
  TOTAL sum = 0;
  for (int64_t i = 0, count = w->count; i < count; i++) out[i] = sum += WIDEN(in[i]);
}

LOOP TOTAL OWN(scan_from)(TOTAL sum, const ITEM *restrict in, TOTAL *restrict out, int64_t count) {
#pragma omp simd reduction(inscan, + : sum)
  for (int64_t i = 0; i < count; i++) {
    sum += WIDEN(in[i]);
#pragma omp scan inclusive(sum)
    out[i] = sum;
  }
  return sum;
}

LOOP void OWN(simd_scan)(const work *w) { OWN(scan_from)(0, w->in, w->out, w->count); }

/* The binary counter of docs/order.md, on items `step` apart. `out` may be NULL. */
LOOP TOTAL OWN(count_up)(const ITEM *in, TOTAL *out, int64_t count, int64_t step, bool exclusive) {
  TOTAL blocks[64], prefix = 0;
  int depth = 0;
  for (int64_t i = 0; i < count; i++) {
    TOTAL before = prefix, block = WIDEN(in[i * step]);
    for (int64_t bits = i; bits & 1 && depth; bits >>= 1) block = blocks[--depth] + block;
    prefix = blocks[depth++] = block;
    for (int left = depth - 2; left >= 0 && (out || i == count - 1); left--) prefix = blocks[left] + prefix;
    if (out) out[i * step] = exclusive ? before : prefix;
  }
  return prefix;
}

LOOP void OWN(in_order)(const work *w) {
  TOTAL *out = w->out;
#pragma omp parallel for schedule(guided) if (w->segments > 1 && w->count > PARALLEL_ITEMS)
  for (int64_t s = 0; s < w->segments; s++) {
    int64_t first = w->offsets ? w->offsets[s] : w->columns ? s : s * w->row_length;
    int64_t count = w->offsets ? w->offsets[s + 1] - first : w->count / w->segments;
    int64_t step = w->columns ? w->columns : 1;
    if (w->job->reverse) first = count - 1, step = -1;
    TOTAL sum =
        OWN(count_up)((const ITEM *)w->in + first, w->job->scan ? out + first : NULL, count, step, w->job->exclusive);
    if (!w->job->scan) out[s] = sum;
  }
}

#undef OWN
#undef NAME
#undef ITEM
#undef TOTAL
#undef WIDEN
