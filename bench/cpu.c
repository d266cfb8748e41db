/* The CPU back end beside plain loops. Usage: bench_cpu [SUBSTRING]. It needs 2 GiB of memory. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cpu_peers.h"
#include "report.h"
#include "support/definition.h"
#include "support/random.h"

enum { IN_L1 = 1 << 12, IN_L2 = 1 << 16, IN_RAM = 1 << 27, SEGMENTED = 1 << 26 };

static float *input, *output, *expected;
static tier_device *one_core;

static void our_scan(const work *w) {
  must(tier_scan(w->device, TIER_SUM, tier_typed_vector(TIER_F32, w->in, w->count),
                 tier_typed_vector(TIER_F32, w->out, w->count), &(tier_options){.exclusive = w->exclusive}));
}

static void our_sum(const work *w) {
  must(tier_reduce(w->device, TIER_SUM, tier_typed_vector(TIER_F32, w->in, w->count),
                   tier_typed_vector(TIER_F32, w->out, 1), NULL));
}

static void our_segmented_sum(const work *w) {
  must(tier_reduce(w->device, TIER_SUM, tier_typed_vector(TIER_F32, w->in, w->count),
                   tier_typed_vector(TIER_F32, w->out, w->segments),
                   &(tier_options){.offsets = tier_vector(w->offsets, w->segments + 1)}));
}

static void our_exact_sum(const work *w) {
  must(tier_reduce(w->device, TIER_EXACT, tier_typed_vector(TIER_F64, w->in, w->count),
                   tier_typed_vector(TIER_F64, w->out, 1), NULL));
}

static void our_stream(const work *w) {
  tier_options options = {0};
  must(tier_stream_create(TIER_SUM, TIER_F32, TIER_F32, 0, NULL, &options.stream));
  for (int64_t at = 0; at < w->count; at += w->chunk) {
    int64_t count = w->chunk < w->count - at ? w->chunk : w->count - at;
    must(tier_scan(w->device, TIER_SUM, tier_vector((const float *)w->in + at, count),
                   tier_vector((float *)w->out + at, count), &options));
  }
  tier_stream_destroy(options.stream);
}

static void copy_doubles(const work *w) { copy_items(&(work){.in = w->in, .out = w->out, .count = 2 * w->count}); }

static double microseconds(contender *run, const work *w, int64_t calls) {
  struct timespec start;
  struct timespec end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int64_t i = 0; i < calls; i++) run(w);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return ((double)(end.tv_sec - start.tv_sec) * 1e6 + (double)(end.tv_nsec - start.tv_nsec) / 1e3) / (double)calls;
}

/* The three take turns, so a change in the machine's load falls on all alike. Ours goes last, over the
 * copy's bytes, and its output stays for the check. */
static timing race(contender *ours, contender *peer, contender *copy, const work *w) {
  enum { MOST_ROUNDS = 31 };
  contender *in_turn[] = {peer, copy, ours};
  double samples[COUNT_OF(in_turn)][MOST_ROUNDS];
  int rounds = w->count >= SEGMENTED ? 5 : MOST_ROUNDS;
  int64_t calls = 1 + (1 << 21) / (w->count + 256);
  for (int round = 0; round < rounds; round++)
    for (int i = 0; i < COUNT_OF(in_turn); i++) samples[i][round] = microseconds(in_turn[i], w, calls);
  return (timing){median(samples[2], rounds), median(samples[0], rounds), median(samples[1], rounds),
                  spread(samples[2], rounds), spread(samples[0], rounds)};
}

/* Times a row whose `results` outputs must have the bits of `right`. */
static void compare(contender *ours, contender *peer, const char *peer_name, target aim, const work *w,
                    const float *right, int64_t results) {
  peer(w);
  bool peer_right = roughly_equal(right, w->out, results, w->count);
  timing times = race(ours, peer, w->device ? copy_items : parallel_copy, w);
  report_row(peer_name, times, aim, memcmp(w->out, right, (size_t)results * sizeof(float)) == 0, peer_right);
}

static void add(void *result, const void *left, const void *right, void *context) {
  (void)context;
  *(float *)result = *(const float *)left + *(const float *)right;
}

/* P(0) to P(count) by the sequential definition, worked out as far as the selected rows need. */
static const float *prefixes(int64_t count) {
  static definition state;
  if (state.count == 0) definition_start(&state, sizeof(float), add, NULL, NULL);
  expected[0] = 0;
  while ((int64_t)state.count < count) {
    definition_push(&state, &input[state.count]);
    expected[state.count] = *(const float *)definition_prefix(&state);
  }
  return expected;
}

static const char *cores(const tier_device *device) { return device ? "one core" : "all cores"; }

static void scan_rows(int64_t count, tier_device *device, contender *peer, const char *peer_name, target aim) {
  for (int exclusive = 0; exclusive <= 1; exclusive++) {
    if (!report_wants("cpu %s scan, %s, %s", exclusive ? "exclusive" : "inclusive", size_name(count), cores(device)))
      continue;
    work w = {input, output, count, exclusive, .device = device};
    compare(our_scan, peer, peer_name, aim, &w, prefixes(count) + !exclusive, count);
  }
}

static void sum_row(int64_t count, tier_device *device, contender *peer, const char *peer_name, target aim) {
  if (!report_wants("cpu sum, %s, %s", size_name(count), cores(device))) return;
  compare(our_sum, peer, peer_name, aim, &(work){input, output, count, .device = device}, prefixes(count) + count, 1);
}

static void stream_row(int64_t count, int64_t chunk) {
  if (!report_wants("cpu stream scan, %s in chunks of %s", size_name(count), size_name(chunk))) return;
  work w = {input, output, count, .chunk = chunk, .device = one_core};
  compare(our_stream, our_scan, "one call", (target){0}, &w, prefixes(count) + 1, count);
}

static void segmented_row(int64_t count, int64_t length, target aim) {
  if (!report_wants("cpu segmented sum, %s by %s", size_name(count), size_name(length))) return;
  int32_t *offsets = must_allocate((size_t)(count + 1) * sizeof *offsets);
  int64_t segments = make_offsets(offsets, count, length);
  float *sums = must_allocate((size_t)segments * sizeof *sums);
  static definition state;
  for (int64_t segment = 0; segment < segments; segment++) {
    definition_start(&state, sizeof(float), add, NULL, NULL);
    for (int64_t i = offsets[segment]; i < offsets[segment + 1]; i++) definition_push(&state, &input[i]);
    sums[segment] = *(const float *)definition_prefix(&state);
  }
  work w = {input, output, count, .offsets = offsets, .segments = segments, .device = one_core};
  compare(our_segmented_sum, nested_sums, "nested loop", aim, &w, sums, segments);
  free(offsets);
  free(sums);
}

/* Full significands over `octaves` exponents, up to 40, at which a 128-bit integer still holds the true sum. */
static void exact_row(int octaves, target aim) {
  enum { COUNT = IN_RAM / 2 };
  if (!report_wants("cpu exact sum, %s f64 of %d octaves", size_name(COUNT), octaves)) return;
  double *items = must_allocate(COUNT * sizeof *items);
  __int128 total = 0;
  rng r = {0};
  for (int64_t i = 0; i < COUNT; i++) {
    double digits = random_f64(&r) * 0x1p52;
    int64_t scale = (int64_t)1 << random_below(&r, octaves);
    total += (__int128)(int64_t)digits * scale;
    items[i] = digits * (double)scale;
  }
  work w = {items, output, COUNT, .device = one_core};
  const double *result = w.out;
  plain_sum_f64(&w);
  bool peer_right = fabs(*result / (double)total - 1) < 1e-6;
  timing times = race(our_exact_sum, plain_sum_f64, copy_doubles, &w);
  report_row("plain loop", times, aim, *result == (double)total, peer_right);
  free(items);
}

int main(int argc, char **argv) {
  input = must_allocate(IN_RAM * sizeof(float));
  expected = must_allocate((IN_RAM + 1) * sizeof(float));
  /* Half a page from the input's alignment, so that loads and stores do not falsely alias. */
  output = (float *)must_allocate(IN_RAM * sizeof(float) + 2048) + 2048 / sizeof(float);
  fill_random(input, IN_RAM);
  must(tier_device_open("cpu", &one_core));
  must(tier_device_set_threads(one_core, 1));
  report_start(argc, argv, NULL);

  const target none = {0};
  scan_rows(16, one_core, plain_scan, "plain loop", none);
  scan_rows(IN_L1, one_core, plain_scan, "plain loop", (target){.faster = 2.5});
  scan_rows(IN_L2, one_core, plain_scan, "plain loop", (target){.faster = 2.5});
  scan_rows(IN_L2, one_core, simd_scan, "omp simd scan", none);
  scan_rows(IN_RAM, one_core, simd_scan, "omp simd scan", (target){.faster = 1});
  scan_rows(IN_RAM, NULL, parallel_scan, "two-pass OpenMP", none);
  sum_row(16, one_core, vector_sum, "any-order vector", none);
  sum_row(IN_L2, one_core, vector_sum, "any-order vector", none);
  sum_row(IN_RAM, one_core, vector_sum, "any-order vector", (target){.time = 1.15});
  sum_row(IN_RAM, NULL, parallel_sum, "any-order OpenMP", none);
  stream_row(IN_L2, 1000);
  stream_row(IN_RAM, 100003);

  const int64_t lengths[] = {4, 32, PARETO, 256, 4096, 1 << 20, 1 << 24};
  for (int i = 0; lengths[i] <= 1 << 20; i++)
    segmented_row(lengths[i] > IN_L2 ? lengths[i] : IN_L2, lengths[i], (target){.faster = lengths[i] < 256 ? 1 : 3});
  for (int i = 0; i < COUNT_OF(lengths); i++) segmented_row(SEGMENTED, lengths[i], (target){.faster = 1});
  exact_row(1, (target){.time = 1.5});
  exact_row(40, (target){.time = 1.5});

  tier_device_close(one_core);
  return report_finish();
}
