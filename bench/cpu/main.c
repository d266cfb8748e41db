/* The CPU back end beside loops and oneTBB: which rows there are, and their targets. Usage: bench_cpu [SUBSTRING] */
#include <stdlib.h>

#include "race.h"
#include "support/random.h"

/* Levels of sizes. The largest is past any cache. */
enum { IN_L2 = 16, IN_L3 = 24, SEGMENTED = 26, IN_RAM = 28 };

const loops *peer_loops;
static tier_device *one_core;
static int top_level;

/* Nothing should be more than a quarter slower than the best peer. */
static const aims near_the_best = {.peers = {{.time = 1.25}, {.time = 1.25}, {.time = 1.25}}};

static work work_on(const job *it, int64_t count, int shift, tier_device *device) {
  return (work){it, race_input(it->in_type, count, shift), .count = count, .device = device};
}

static aims aims_of_f32(const job *it, int level) {
  aims aim = near_the_best;
  if (it->scan && level >= 12 && level <= IN_L2) {
    aim.peers[0] = (target){.faster = strcmp(peer_loops->isa, "avx2") ? 1.1 : 1.4};
    aim.peers[1] = (target){.faster = 2.5};
  }
  if (level >= IN_RAM) aim.peers[0] = it->scan ? (target){.faster = 1} : (target){.time = 1.05};
  if (level >= IN_RAM && it->scan) aim.memory.time = 1.3;
  return aim;
}

static void vector_rows(const job *it) {
  bool is_f32_sum = it - peer_loops->vectors < 2, is_slow = it->op == TIER_AFFINE || it->op == TIER_LOGADDEXP;
  int last = is_f32_sum ? IN_RAM : is_slow ? 20 : IN_L3;
  for (int level = 8; level <= last && level < top_level + is_f32_sum;
       level += level < 12 || (is_f32_sum && level < IN_L3) ? 2 : 4) {
    int64_t count = (int64_t)1 << level;
    if (report_wants("cpu %s: %s, %s", it->figure, it->name, size_name(count)))
      race(work_on(it, count, 0, one_core), is_f32_sum ? aims_of_f32(it, level) : near_the_best);
    if (is_f32_sum && level <= IN_L3 &&
        report_wants("cpu %s: f32 odd and unaligned, %s", it->figure, size_name(count + 37)))
      race(work_on(it, count + 37, 1, one_core), near_the_best);
  }
}

static void short_rows(void) {
  for (int scan = 0; scan < 2; scan++) {
    job it = peer_loops->vectors[scan];
    it.peers[0] = (peer){"plain loop", scan ? it.peers[1].run : peer_loops->plain_sum};
    it.peers[1].run = NULL;
    if (report_wants("cpu calls: %s of 16 items", scan ? "scan" : "sum"))
      race(work_on(&it, 16, 0, one_core), (aims){.peers = {{.time = 5}}});
  }
}

static void custom_rows(job it) {
  const tier_operator add = users_add();
  it.op = TIER_CUSTOM;
  it.custom = &add;
  it.peers[0] = (peer){"built-in", run_built_in_sum};
  it.peers[1].run = NULL;
  const int64_t counts[] = {1 << 12, 10000, 1 << IN_L2, 1 << IN_L3};
  for (int i = 0; i < COUNT_OF(counts); i++)
    if (report_wants("cpu calls: a user's add, %s of %s", it.scan ? "scan" : "sum", size_name(counts[i])))
      race(work_on(&it, counts[i], 0, one_core), (aims){.peers = {{.time = 1.5}}});
}

static void all_core_rows(job it) {
#ifdef HAVE_TBB
  it.peers[1] = (peer){"oneTBB", it.scan ? tbb_scan : tbb_sum};
#endif
  for (int level = 18; level <= top_level; level += 2) {
    if (!report_wants("cpu all cores: %s, %s", it.scan ? "scan" : "sum", size_name((int64_t)1 << level))) continue;
    aims aim = near_the_best;
    if (it.scan && level >= IN_RAM) aim = (aims){{{.time = 1.25}, {.faster = 1.3}}, {.time = 1.3}};
    race(work_on(&it, (int64_t)1 << level, 0, NULL), aim);
  }
}

static void stream_row(bool scan, int64_t count, int64_t chunk, int position, tier_device *device) {
  job it = peer_loops->vectors[scan];
  it.peers[0] = (peer){"one call", run_tierfold};
  it.peers[1].run = NULL;
  if (!report_wants("cpu calls: stream %s of %s in chunks of %s%s%s", scan ? "scan" : "sum", size_name(count),
                    size_name(chunk), position ? " from an odd position" : "", device ? "" : " on all cores"))
    return;
  work w = work_on(&it, count, position, device);
  w.chunk = chunk;
  w.position = position;
  race(w, near_the_best);
}

static void matrix_rows(int level, int64_t width, tier_device *device) {
  const job *jobs[] = {&peer_loops->row_sums, &peer_loops->row_scans, &peer_loops->column_sums,
                       &peer_loops->column_scans};
  const int64_t height = ((int64_t)1 << level) / width;
  for (int i = device ? 0 : 2; i < COUNT_OF(jobs); i++) {
    job it = *jobs[i];
    if (!report_wants("cpu %s: %s of %s items%s, %s", i < 2 ? "rows" : "columns", it.scan ? "scans" : "sums",
                      size_name((int64_t)1 << level), device ? "" : " on all cores against one", size_name(width)))
      continue;
    work w = work_on(&it, height * width, 0, device);
    *(i < 2 ? &w.row_length : &w.columns) = width;
    w.segments = i < 2 ? height : width;
    race(w, near_the_best);
  }
}

static void segment_row(int level, int64_t length) {
  const int64_t count = (int64_t)1 << level;
  if (!report_wants("cpu segments: %s items by offsets of length %s", size_name(count), size_name(length))) return;
  int32_t *offsets = must_allocate((size_t)(count + 1) * sizeof *offsets);
  work w = work_on(&peer_loops->offset_sums, count, 0, one_core);
  w.offsets = offsets;
  w.segments = make_offsets(offsets, count, length);
  race(w, (aims){.peers = {{.faster = level == IN_L2 && length >= 256 ? 3 : 1}}});
  free(offsets);
}

static void choose_loops(void) {
#ifdef __x86_64__
  const char *description = tier_device_description(NULL);
  peer_loops = strstr(description, "avx512") ? &loops_avx512
               : strstr(description, "avx2") ? &loops_avx2
                                             : &loops_baseline;
#else
  peer_loops = &loops_neon;
#endif
}

int main(int argc, char **argv) {
  must(tier_device_open("cpu", &one_core));
  must(tier_device_set_threads(one_core, 1));
  choose_loops();
  top_level = race_start();
  const int large = top_level > SEGMENTED ? SEGMENTED : top_level - 1;
  report_start(argc, argv, NULL);

  short_rows();
  custom_rows(peer_loops->vectors[0]);
  custom_rows(peer_loops->vectors[1]);
  stream_row(true, 1 << IN_L2, 1000, 0, one_core);
  stream_row(true, 1 << large, 100003, 0, one_core);
  stream_row(false, 1 << IN_L2, 1000, 0, one_core);
  stream_row(false, 1 << IN_L3, 1 << IN_L3, 1237, one_core);
  stream_row(false, 1 << IN_L3, 1 << IN_L3, 1237, NULL);
  all_core_rows(peer_loops->all_core_sum);
  all_core_rows(peer_loops->all_core_scan);

  const int64_t widths[] = {3, 16, 100, 1000, 4096};
  for (int i = 0; i < COUNT_OF(widths); i++) {
    matrix_rows(IN_L2, widths[i], one_core);
    matrix_rows(IN_L3, widths[i], one_core);
    matrix_rows(IN_L3, widths[i], NULL);
  }
  const int64_t lengths[] = {4, 32, PARETO, 256, 4096, 1 << 20, 1 << 24};
  for (int i = 0; lengths[i] < 1 << IN_L2; i++) segment_row(IN_L2, lengths[i]);
  for (int i = 0; i < COUNT_OF(lengths); i++) segment_row(large, lengths[i]);

  for (const job *it = peer_loops->vectors; it->name; it++) vector_rows(it);
  if (report_wants("cpu calls: exact sum of %s f64 over 40 octaves", size_name(1 << large)))
    race(work_on(&peer_loops->exact_sum, 1 << large, 0, one_core), (aims){.peers = {{.time = 1.5}}});

  tier_device_close(one_core);
  return report_finish();
}
