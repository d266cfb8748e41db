/* The loops of peers.c that are written for one type only. */

static void exclusive_scan(const work *w) {
  const float *restrict in = w->in;
  float *restrict out = w->out;
  const int64_t count = w->count;
  float sum = 0;
#pragma omp simd reduction(inscan, + : sum)
  for (int64_t i = 0; i < count; i++) {
    out[i] = sum;
#pragma omp scan exclusive(sum)
    sum += in[i];
  }
}

static void reverse_scan(const work *w) {
  const float *restrict in = w->in;
  float *restrict out = w->out;
  float sum = 0;
  for (int64_t i = w->count - 1; i >= 0; i--) out[i] = sum += in[i];
}

/* Each input is the factor of the one before it. */
static void affine_scan(const work *w) {
  const float *restrict in = w->in;
  float *restrict out = w->out;
  float h = 0;
  for (int64_t i = 0; i < w->count; i++) out[i] = h = in[i + 1] * h + in[i];
}

/* In double, without which a long sum drifts far from the truth. */
static void logaddexp_scan(const work *w) {
  const float *in = w->in;
  double sum = -INFINITY;
  for (int64_t i = 0; i < w->count; i++) {
    sum = fmax(sum, in[i]) + log1p(exp(-fabs(sum - in[i])));
    ((float *)w->out)[i] = (float)sum;
  }
}

/* A value and its factor. */
static void compose(void *result, const void *left, const void *right, void *context) {
  const float *a = left, *b = right;
  float *both = result;
  (void)context;
  both[0] = b[1] * a[0] + b[0];
  both[1] = b[1] * a[1];
}

static void affine_in_order(const work *w) {
  static definition state;
  definition_start(&state, 2 * sizeof(float), compose, NULL, NULL);
  for (int64_t i = 0; i < w->count; i++) {
    definition_push(&state, (const float *)w->in + i);
    ((float *)w->out)[i] = *(const float *)definition_prefix(&state);
  }
}

static void plain_sum_f64(const work *w) {
  double sum = 0;
  for (int64_t i = 0; i < w->count; i++) sum += ((const double *)w->in)[i];
  *(double *)w->out = sum;
}

/* The exact sum of inputs in (-1, 1) that are multiples of 2^-92. */
static void wide_sum(const work *w) {
  __int128 total = 0;
  for (int64_t i = 0; i < w->count; i++) {
    double scaled = ((const double *)w->in)[i] * 0x1p46;
    total += (__int128)(int64_t)scaled * ((int64_t)1 << 46) + (int64_t)((scaled - (double)(int64_t)scaled) * 0x1p46);
  }
  *(double *)w->out = (double)total * 0x1p-92;
}

/* ---- Segments ---- */

static float plain_sum(const float *in, int64_t count) {
  float sum = 0;
  for (int64_t i = 0; i < count; i++) sum += in[i];
  return sum;
}

static void whole_sum(const work *w) { *(float *)w->out = plain_sum(w->in, w->count); }

static void offset_sums(const work *w) {
  for (int64_t s = 0; s < w->segments; s++)
    ((float *)w->out)[s] = plain_sum((const float *)w->in + w->offsets[s], w->offsets[s + 1] - w->offsets[s]);
}

static void plain_row_sums(const work *w) {
  for (int64_t s = 0; s < w->segments; s++)
    ((float *)w->out)[s] = plain_sum((const float *)w->in + s * w->row_length, w->row_length);
}

static void vector_row_sums(const work *w) {
  for (int64_t s = 0; s < w->segments; s++)
    ((float *)w->out)[s] = sum_of_f32((const float *)w->in + s * w->row_length, w->row_length);
}

static void plain_row_scans(const work *w) {
  for (int64_t at = 0; at < w->count; at += w->row_length)
    plain_scan_f32(&(work){.in = (const float *)w->in + at, .out = (float *)w->out + at, .count = w->row_length});
}

static void simd_row_scans(const work *w) {
  for (int64_t at = 0; at < w->count; at += w->row_length)
    scan_from_f32(0, (const float *)w->in + at, (float *)w->out + at, w->row_length);
}

static void column_sums(const work *w) {
  const float *restrict in = w->in;
  float *restrict out = w->out;
  const int64_t columns = w->columns;
  memcpy(out, in, (size_t)columns * sizeof *out);
  for (int64_t at = columns; at < w->count; at += columns)
    for (int64_t i = 0; i < columns; i++) out[i] += in[at + i];
}

static void column_scans(const work *w) {
  const float *in = w->in;
  float *out = w->out;
  const int64_t columns = w->columns;
  memcpy(out, in, (size_t)columns * sizeof *out);
  for (int64_t at = columns; at < w->count; at += columns)
#pragma omp simd
    for (int64_t i = 0; i < columns; i++) out[at + i] = out[at - columns + i] + in[at + i];
}

/* ---- What memory allows ---- */

static int64_t input_bytes(const work *w) { return w->count * (int64_t)tier_type_size(w->job->in_type); }

static void read_items(const work *w) {
  const char *start = (const char *)w->in - (uintptr_t)w->in % 4;
  volatile uint32_t sum = sum_of_u32((const uint32_t *)start, input_bytes(w) / 4);
  (void)sum;
}

static void copy_items(const work *w) { memcpy(w->out, w->in, (size_t)input_bytes(w)); }

/* ---- All cores ---- */

/* This thread's share of the work, in whole cache lines. */
static work own_share(const work *w) {
  int64_t size = (w->count / omp_get_num_threads() + 15) / 16 * 16 + (w->count % omp_get_num_threads() ? 16 : 0);
  int64_t first = size * omp_get_thread_num() < w->count ? size * omp_get_thread_num() : w->count;
  return (work){w->job, (const float *)w->in + first, (float *)w->out + first,
                .count = size < w->count - first ? size : w->count - first};
}

/* The usual two passes: each thread sums its share, then scans it from the sum of those before. */
static void all_core_scan(const work *w) {
  float sums[omp_get_max_threads()];
#pragma omp parallel
  {
    work share = own_share(w);
    sums[omp_get_thread_num()] = sum_of_f32(share.in, share.count);
#pragma omp barrier
    scan_from_f32(sum_of_f32(sums, omp_get_thread_num()), share.in, share.out, share.count);
  }
}

static void all_core_sum(const work *w) {
  float sum = 0;
#pragma omp parallel reduction(+ : sum)
  {
    work share = own_share(w);
    sum += sum_of_f32(share.in, share.count);
  }
  *(float *)w->out = sum;
}

static void on_all_cores(contender *run, const work *w) {
#pragma omp parallel
  {
    work share = own_share(w);
    run(&share);
  }
}

static void all_core_read(const work *w) { on_all_cores(read_items, w); }
static void all_core_copy(const work *w) { on_all_cores(copy_items, w); }
