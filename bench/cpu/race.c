/* The contenders take turns, so that a change in the machine's load falls on all alike. */
#include "race.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "support/random.h"

enum {
  PAGE = 4096,
  MOST_SAMPLES = 21,
  SAMPLE_US = 50,     /* short calls are repeated for this long, which hides the clock */
  ROW_US = 60 * 1000, /* long ones get fewer samples, so that each contender takes about this long */
  FEWEST_SAMPLES = 3,
  COLD_US = 5000,         /* a first call that takes longer is long in itself */
  WARM_BYTES = 64 << 20,  /* up to here, a call that is not timed first leaves the caches as its contender likes them */
  THREADS_REST_US = 20000 /* idle threads spin for less than this, after which another pool has the cores */
};

static char *input, *output, *expected;

static char *allocate(size_t bytes) {
  char *memory = must_allocate(bytes);
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

int race_start(void) {
  int level = 30;
  while ((int64_t)3 * 4 << level > sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4) level--;
  size_t bytes = ((size_t)4 << level) + 2 * (size_t)PAGE;
  input = allocate(bytes);
  expected = allocate(bytes);
  output = allocate(bytes) + PAGE / 2; /* so that loads and stores do not falsely alias */
  return level;
}

static void store_random(tier_type type, char *items, int64_t index) {
  rng r = {(uint64_t)index * 0x9E3779B97F4A7C15};
  if (type == TIER_F32) {
    ((float *)items)[index] = random_f32(&r);
  } else if (type == TIER_F64) { /* full significands over 40 octaves, which is what an exact sum finds hard */
    double digits = random_f64(&r);
    ((double *)items)[index] = digits / (double)((int64_t)1 << random_below(&r, 40));
  } else if (type == TIER_BF16) {
    ((uint16_t *)items)[index] = (uint16_t)(0x3e00 | (random_bits(&r) & 0x80ff));
  } else if (tier_type_size(type) == 4) {
    ((uint32_t *)items)[index] = (uint32_t)random_bits(&r);
  } else {
    items[index] = (char)random_bits(&r);
  }
}

const void *race_input(tier_type type, int64_t count, int shift) {
  static tier_type filled_type;
  static int64_t filled;
  if (type != filled_type) filled = 0;
  filled_type = type;
  int64_t needed = count + shift + 1;
#pragma omp parallel for if (needed - filled > PARALLEL_ITEMS)
  for (int64_t i = filled; i < needed; i++) store_random(type, input, i);
  if (needed > filled) filled = needed;
  return input + (size_t)shift * tier_type_size(type);
}

/* With `roughly`, floats may be as far off as another order leaves them. */
static bool is_right(const work *w, bool roughly) {
  const size_t size = tier_type_size(w->job->out_type);
  const int64_t results = results_of(w), part = 1 << 16;
  const double tolerance = 0.003 * sqrt((double)w->count);
  int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong) if (results > PARALLEL_ITEMS)
  for (int64_t at = 0; at < results; at += part) {
    int64_t end = results - at < part ? results : at + part;
    if (!roughly) wrong += memcmp((char *)w->out + at * size, expected + at * size, (size_t)(end - at) * size) != 0;
    for (int64_t i = at; roughly && i < end; i++)
      wrong += !(fabs(size == 4 ? ((float *)w->out)[i] - ((float *)expected)[i]
                                : ((double *)w->out)[i] - ((double *)expected)[i]) <= tolerance);
  }
  return !wrong;
}

static double microseconds(contender *run, const work *w, int64_t calls) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int64_t i = 0; i < calls; i++) run(w);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return ((double)(end.tv_sec - start.tv_sec) * 1e6 + (double)(end.tv_nsec - start.tv_nsec) / 1e3) / (double)calls;
}

typedef struct entrant {
  contender *run;
  int64_t calls; /* in a sample */
  bool right;
  double samples[MOST_SAMPLES];
} entrant;

/* A run over a spoilt output, which is checked, and which tells how long a call takes. */
static double qualify(entrant *it, const work *w, bool roughly) {
  const int64_t bytes = results_of(w) * (int64_t)tier_type_size(w->job->out_type);
#pragma omp parallel for if (bytes > WARM_BYTES)
  for (int64_t at = 0; at < bytes; at += PAGE)
    memset((char *)w->out + at, 0xff, (size_t)(bytes - at < PAGE ? bytes - at : PAGE));
  double time = microseconds(it->run, w, 1);
  it->right = is_right(w, roughly);
  /* The first call finds cold code, and would pass for one that needs no repeating. */
  for (int again = 0; again < 3 && time < COLD_US; again++)
    time = fmin(time, microseconds(it->run, w, time < SAMPLE_US ? 8 : 1));
  it->calls = 1 + (int64_t)(SAMPLE_US / time);
  return time;
}

/* Pools of threads would disturb one another, so on all cores each contender takes its samples in a row. */
static void take_samples(entrant *entrants, int count, const work *w, int samples) {
  const int in_a_row = w->device ? 1 : samples;
  for (int done = 0; done < samples; done += in_a_row)
    for (entrant *it = entrants; it < entrants + count; it++) {
      if (!w->device) usleep(THREADS_REST_US);
      if (!w->device || w->count * (int64_t)tier_type_size(w->job->in_type) < WARM_BYTES) it->run(w);
      for (int i = done; i < done + in_a_row; i++) it->samples[i] = microseconds(it->run, w, it->calls);
    }
}

void race(work w, aims aim) {
  const job *it = w.job;
  if (!w.segments) w.segments = 1;
  work reference = as_one_call(w);
  reference.out = expected;
  (it->reference ? it->reference : it->peers[0].run)(&reference);
  w.out = output + (uintptr_t)w.in % PAGE / tier_type_size(it->in_type) % 16 * tier_type_size(it->out_type);

  const loops *all = peer_loops;
  contender *memory = it->scan ? w.device ? all->copy : all->all_core_copy : w.device ? all->read : all->all_core_read;
  entrant entrants[2 + MOST_PEERS] = {{.run = tierfold_for(&w)}, {.run = memory}};
  entrant *ours = entrants, *peers = entrants + 2;
  int peer_count = 0;
  double longest = qualify(ours, &w, it->is_rough);
  for (; peer_count < MOST_PEERS && it->peers[peer_count].run; peer_count++) {
    peers[peer_count].run = it->peers[peer_count].run;
    longest = fmax(longest, qualify(&peers[peer_count], &w, it->reference != NULL));
  }
  entrants[1].calls = ours->calls;
  int samples = (int)fmax(fmin(ROW_US / longest, MOST_SAMPLES), w.device ? FEWEST_SAMPLES : 2 * FEWEST_SAMPLES) | 1;
  take_samples(entrants, 2 + peer_count, &w, samples);

  timing times = {median(ours->samples, samples), 0, median(entrants[1].samples, samples),
                  spread(ours->samples, samples), 0};
  for (int i = 0; i < peer_count; i++) {
    times.peer = median(peers[i].samples, samples);
    times.peer_spread = spread(peers[i].samples, samples);
    report_row(it->peers[i].name, times, aim.peers[i], ours->right, peers[i].right);
  }
  if (!aim.memory.time) return;
  times.peer = times.copy;
  times.peer_spread = spread(entrants[1].samples, samples);
  report_row("copy", times, aim.memory, ours->right, true);
}
