/* The rows of a panel, on one thread: a strip at a time where the kernel can, and else a row at a time. */
#include "cpu/panel.h"

#include "cpu/cache.h"

/* No vector is longer. Rows that are shorter are staged, where there is room to run over their ends. */
enum { VECTOR_ROOM = 64 };

static int64_t first_item(const tier_panel *panel, int64_t row) {
  const tier_segments *segments = &panel->run->job->segments;
  return (panel->outer * segments->length + row) * segments->columns + panel->column;
}

void tier_store_row(const tier_panel *panel, const char *results, int64_t row) {
  const tier_cpu_run *run = panel->run;
  const tier_segments *segments = &run->job->segments;
  tier_stage stage;
  /* Unless they go out as they are, storing spoils them, and the carry still needs them. */
  void *spare = run->job->form.dense_out ? (void *)results : memcpy(stage.items, results, panel->rows.bytes);
  if (tier_needs_settling(run))
    tier_settle(run, spare, panel->rows.width, panel->outer * segments->length, (panel->outer + 1) * segments->length);
  tier_store(run, spare, run->job->scan ? first_item(panel, row) : panel->outer * segments->columns + panel->column,
             panel->rows.width);
}

/* The hardware does not prefetch across the gaps between a panel's rows. */
static void prefetch_rows(const tier_panel *panel, int64_t begin, int64_t end) {
  const tier_job *job = panel->run->job;
  const tier_view *view = &job->in;
  if (!panel->run->prefetch || !tier_view_is_dense(view) || panel->rows.width == job->segments.columns) return;
  for (int64_t row = begin; row < end && row < job->segments.length; row++)
    for (int64_t at = 0; at < panel->rows.width * view->size; at += TIER_CACHE_LINE)
      tier_prefetch(view->data, first_item(panel, row) * view->size + at, 1);
}

/* Loads or stores `count` rows, which lie one after another in `words`. */
static void transfer_rows(const tier_panel *panel, int64_t row, int64_t count, char *words, bool store) {
  const tier_cpu_run *run = panel->run;
  const int64_t width = panel->rows.width;
  const int64_t together = width == run->job->segments.columns ? TIER_STAGE_ITEMS / width : 1;
  for (int64_t part; count; count -= part, row += part, words += part * (int64_t)panel->rows.bytes) {
    part = count < together ? count : together;
    if (store)
      tier_store_words(run, words, first_item(panel, row), part * width);
    else
      tier_load_words(run, &run->job->in, first_item(panel, row), part * width, words);
  }
}

static void run_strip(const tier_panel *panel, tier_carry *carry, int64_t row, int level, bool scan) {
  const tier_cpu_run *run = panel->run;
  const tier_job *job = run->job;
  const tier_rows rows = panel->rows;
  const int64_t count = (int64_t)1 << level, bytes = (int64_t)rows.bytes;
  const int64_t offset = first_item(panel, row) * run->size, pitch = job->segments.columns * run->size;
  const int64_t ahead = run->prefetch ? count * pitch : 0;
  alignas(64) char in[TIER_STRIP_BYTES + VECTOR_ROOM], out[TIER_STRIP_BYTES + VECTOR_ROOM];
  tier_strip strip = {.in = in,
                      .out = scan ? out : NULL,
                      .in_stride = bytes,
                      .out_stride = bytes,
                      .width = rows.width,
                      .rows = count,
                      .slots = carry->slots,
                      .slot_stride = (int64_t)rows.stride,
                      .position = carry->count,
                      .has_init = carry->has_init,
                      .exclusive = job->exclusive};

  if (job->form.dense_in && bytes >= VECTOR_ROOM && !(scan && job->in.data == job->out.data)) {
    strip.in = job->in.data + offset;
    strip.in_stride = pitch;
    strip.in_ahead = ahead;
  } else {
    prefetch_rows(panel, row + count, row + 2 * count);
    transfer_rows(panel, row, count, in, false);
    memset(in + count * bytes, 0, VECTOR_ROOM);
  }
  if (scan && job->form.dense_out && bytes >= VECTOR_ROOM) {
    strip.out = job->out.data + offset;
    strip.out_stride = pitch;
    strip.out_ahead = ahead;
  }
  run->numbers->run_strip(&strip);
  carry->count += count;
  if (strip.out == out) transfer_rows(panel, row, count, out, true);
}

void tier_run_rows(const tier_panel *panel, tier_carry *carry, int64_t begin, int64_t end, bool scan) {
  const tier_cpu_run *run = panel->run;
  const tier_rows rows = panel->rows;
  const int64_t tallest = (int64_t)1 << tier_high_bit(TIER_STRIP_BYTES / (int64_t)rows.bytes);
  tier_stage stage;
  for (int64_t row = begin, count; row < end; row += count) {
    int level = tier_block_level(carry->count | tallest, end - row);
    bool is_strip = run->numbers && level >= TIER_STRIP_LEVEL;
    count = is_strip ? (int64_t)1 << level : 1;
    if (is_strip) {
      run_strip(panel, carry, row, level, scan);
      continue;
    }
    prefetch_rows(panel, row + 2, row + 3);
    tier_rows_push(rows, carry, 0, tier_load(run, first_item(panel, row), rows.width, &stage), scan);
    if (scan) tier_store_row(panel, tier_slot(rows, carry, tier_prefix_slot(carry->count - run->job->exclusive)), row);
  }
}
