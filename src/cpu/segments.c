/* Jobs of many segments. Work is shared out by items: the items are cut into equal windows, and a
 * thread takes the segments that start in a window. A segment longer than a window is put off, and
 * later gets all the threads. */
#include "core/error.h"
#include "cpu/run.h"

enum { WINDOWS_PER_THREAD = 8, MOST_WINDOWS = 256 };

/* The segments [segment, next window's segment) start in the items [begin, next window's begin). */
typedef struct window {
  int64_t begin;
  int64_t segment;
  int64_t head;    /* where its first segment starts */
  int64_t put_off; /* where its last segment starts, if that one was put off; else -1 */
} window;

typedef struct windows {
  const tier_cpu_run *run;
  int count;
  int64_t longest; /* segment that is not put off */
  window at[MOST_WINDOWS + 1];
} windows;

static bool by_runs(const tier_job *job) { return job->segments.cut >= TIER_CUT_HEADS; }

/* Leaves in `head` the first bad offset of an equal share of them, or -1. */
static void check_offsets(void *context, int64_t w) {
  windows *all = context;
  int64_t entries = all->run->job->segments.count + 1;
  int64_t share = (entries - 1) / all->count + 1;
  int64_t end = (w + 1) * share < entries ? (w + 1) * share : entries;
  int64_t bad = all->run->isa->marks->find_bad_offset(all->run->job, w * share, end);
  all->at[w].head = bad < end ? bad : -1;
}

static tier_status survey_offsets(windows *all, int threads) {
  const tier_job *job = all->run->job;
  tier_team_run(threads, all->count, check_offsets, all);
  for (int w = 0; w < all->count; w++) {
    int64_t bad = all->at[w].head;
    if (bad >= 0) return tier_refuse_offset(bad, tier_given_offset(&job->segments, bad), job->count);
  }
  int64_t segments = job->segments.count;
  for (int w = 0; w <= all->count; w++) {
    all->at[w].segment = w < all->count ? tier_search_offsets(job, all->at[w].begin, 0, 0, segments) : segments;
    all->at[w].head = tier_offset(job, all->at[w].segment);
  }
  return TIER_OK;
}

static void survey_fixed(windows *all) {
  const tier_job *job = all->run->job;
  for (int w = 0; w <= all->count; w++) {
    window *it = &all->at[w];
    it->segment = w == all->count ? job->segments.count : tier_fixed_before(job, it->begin);
    it->head = tier_fixed_offset(job, it->segment);
  }
}

/* Leaves in `segment` the number of heads in the window, and in `head` the first. */
static void count_heads(void *context, int64_t w) {
  windows *all = context;
  window *it = &all->at[w];
  const tier_cpu_run *run = all->run;
  it->head = 0;
  it->segment = run->isa->marks->find_heads(run->job, w ? it->begin : 1, it[1].begin, NULL, INT64_MAX);
  if (!w) it->segment += run->job->count > 0;
  if (w && it->segment) run->isa->marks->find_heads(run->job, it->begin, it[1].begin, &it->head, 1);
}

static tier_status survey_runs(windows *all, int threads) {
  const tier_job *job = all->run->job;
  tier_team_run(threads, all->count, count_heads, all);
  all->at[all->count].head = job->count;
  all->at[all->count].segment = 0;
  for (int w = all->count - 1; w >= 0; w--)
    if (!all->at[w].segment) all->at[w].head = all->at[w + 1].head;
  int64_t found = 0;
  for (int w = 0; w <= all->count; w++) {
    int64_t heads = all->at[w].segment;
    all->at[w].segment = found;
    found += heads;
  }
  if (found > job->segments.count) return tier_refuse_segments(found, job->segments.count);
  if (job->segments.out_count) *job->segments.out_count = found;
  return TIER_OK;
}

/* Fills bounds[1 .. count] with the ends of the window's segments from `segment`, which starts at bounds[0]. */
static void read_bounds(const tier_cpu_run *run, const window *it, int64_t segment, int64_t count, int64_t *bounds) {
  const tier_job *job = run->job;
  if (job->segments.cut == TIER_CUT_OFFSETS) {
    run->isa->marks->read_offsets(job, segment + 1, count, bounds + 1);
    return;
  }
  bool ends_window = segment + count == it[1].segment;
  if (by_runs(job))
    run->isa->marks->find_heads(job, bounds[0] + 1, it[1].begin, bounds + 1, count - ends_window);
  else
    for (int64_t i = 1, length = job->segments.length, at = tier_fixed_offset(job, segment + 1); i <= count;
         i++, at += length)
      bounds[i] = at;
  if (ends_window) bounds[count] = it[1].head;
}

static void write_keys(const tier_segments *segments, int64_t first, int64_t count, const int64_t *bounds) {
  int size = segments->mark_size;
  for (int64_t i = 0; i < count; i++)
    tier_write_bits(segments->out_keys + (first + i) * size, size,
                    tier_read_bits(segments->marks + bounds[i] * size, size));
}

/* Does what it can of a window's segments without listing their bounds, and returns how many. The last may be short. */
static int64_t run_unlisted(const tier_cpu_run *run, const window *it) {
  const tier_job *job = run->job;
  const int64_t count = it[1].segment - it->segment - 1;
  if (job->segments.cut != TIER_CUT_FIXED || job->segments.shortfall || count < 1 || !job->form.dense_in ||
      !job->form.dense_out || job->in.data == job->out.data)
    return 0;
  char *out = job->out.data + (job->scan ? it->head : it->segment) * run->size;
  return tier_run_short_rows(run, job->in.data + it->head * run->size, out, count, job->segments.length);
}

static void run_window(void *context, int64_t w) {
  windows *all = context;
  const tier_cpu_run *run = all->run;
  window *it = &all->at[w];
  int64_t bounds[TIER_BATCH_SEGMENTS + 1];
  const int64_t done = run_unlisted(run, it);
  bounds[0] = it->head + done * run->job->segments.length;
  it->put_off = -1;
  for (int64_t segment = it->segment + done, count; segment < it[1].segment; segment += count) {
    count = it[1].segment - segment < TIER_BATCH_SEGMENTS ? it[1].segment - segment : TIER_BATCH_SEGMENTS;
    read_bounds(run, it, segment, count, bounds);
    if (run->job->segments.out_keys) write_keys(&run->job->segments, segment, count, bounds);
    bool puts_off = bounds[count] - bounds[count - 1] > all->longest;
    if (puts_off) it->put_off = bounds[count - 1];
    tier_run_batch(run, bounds, count - puts_off, segment);
    bounds[0] = bounds[count];
  }
}

tier_status tier_run_segments(const tier_cpu_run *run) {
  const tier_job *job = run->job;
  int threads = tier_team_size(run, run->threads, job->count);
  windows all;
  all.run = run;
  all.count = threads == 1                                  ? 1
              : threads < MOST_WINDOWS / WINDOWS_PER_THREAD ? threads * WINDOWS_PER_THREAD
                                                            : MOST_WINDOWS;
  all.longest = job->count / all.count + 1;
  for (int w = 0; w <= all.count; w++) all.at[w].begin = w < all.count ? w * all.longest : job->count;

  if (job->segments.cut == TIER_CUT_FIXED)
    survey_fixed(&all);
  else
    TIER_TRY(by_runs(job) ? survey_runs(&all, threads) : survey_offsets(&all, threads));
  tier_team_run(threads, all.count, run_window, &all);
  for (const window *it = all.at; it < all.at + all.count; it++)
    if (it->put_off >= 0) tier_run_segment(run, it->put_off, it[1].head, it[1].segment - 1, threads);
  return TIER_OK;
}
