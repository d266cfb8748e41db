/* Totals of an array that counts across its memory, as a transposed one does. Its items are runs, whose starts lie side
 * by side. So they are read as columns, which gives the totals of their aligned blocks, and only those are put in
 * order. Where blocks do not start with the runs, a column has those that start in it, and reads on into the next run
 * for its last (kernels/cpu/skews.h). */
#include "cpu/run.h"
#include "ops/contender.h"

enum {
  SMALLEST_PANEL = 2048,   /* items in neighbouring runs. Fewer fit a tile, and a stage transposes them there */
  SHORTEST_RUN = 96,       /* a shorter one leaves so many totals that, unless vectors take them, a stage is quicker */
  FEWEST_SKEWED = 4,       /* runs in a stretch; fewer leave so many lanes idle that a stage is quicker */
  MOST_STEPS = 64,         /* blocks in a run, about */
  TOTALS_BYTES = 32 << 10, /* of stack, as is the next. The more, the longer the stretches in which memory is read */
  SLOTS_BYTES = 24 << 10
};

/* Runs that lie side by side. They are `ways` stretches of the line, whose runs take turns. */
typedef struct runs {
  int64_t length; /* 0 if there are none */
  int64_t count, ways;
} runs;

/* The runs that step by one element; or with `takes_turns`, those of the next faster dimension if they fill its gaps.
 */
static runs find_runs(const tier_job *job, bool takes_turns) {
  const tier_steps *steps = &job->in.items;
  int64_t length = 1;
  for (int d = 1; d <= steps->count; d++) {
    const tier_dimension faster = tier_step_at(job, steps, d - 1), own = tier_step_at(job, steps, d);
    length *= faster.extent;
    const int64_t count = d < steps->count ? own.extent : job->items / length;
    if (own.stride != job->in.size || length * count < SMALLEST_PANEL) continue;
    if (!takes_turns) return (runs){length, count, 1};
    if (faster.stride == count * own.stride && count < TIER_CPU_MOST_LANES)
      return (runs){length / faster.extent, count * faster.extent, count};
  }
  return (runs){0, 0, 0};
}

/* Some such runs, and their blocks. */
typedef struct panel {
  const tier_segment *line;
  int64_t from, position; /* of the first item, in the line and in its carry */
  runs runs;
  int level;
  bool is_skewed; /* blocks do not start with the runs */
  int64_t steps;  /* the most blocks that a run has a part of */
} panel;

/* The kernels of a plain sum, if that is how the operator's items combine. */
static const tier_cpu_vectors *sum_for(const tier_cpu_run *run) {
  const int id = (int)run->plan->id & ~1, is_wide = (int)run->plan->id & 1;
  if (id != TIER_ID_float_sum32 && id != TIER_ID_float_nansum32 && id != TIER_ID_float_norm32) return NULL;
  return tier_built_in_cpu_kernels(TIER_ID_float_sum32 + is_wide)->vectors[run->isa->index];
}

/* Larger blocks leave fewer totals, but if they are skewed, more rows are read twice. False if none suit. */
static bool choose_blocks(panel *it) {
  const tier_cpu_run *run = it->line->run;
  const int64_t length = it->runs.length;
  const int aligned = tier_low_bit(it->position | length), least = tier_high_bit(length / MOST_STEPS | 1);
  const int balanced = (int)tier_most((tier_high_bit(length) + 3) / 2, least);
  const bool is_long = length >= SHORTEST_RUN;
  const bool has_cheap_totals =
      sum_for(run) && (int64_t)1 << aligned >= TIER_CPU_GROUP && it->runs.count << aligned >= SMALLEST_PANEL;
  it->is_skewed = aligned < least || !(has_cheap_totals || (is_long && aligned >= balanced - 1));
  it->level = it->is_skewed ? balanced : aligned;
  it->steps = it->is_skewed ? ((length - 2) >> it->level) + 2 : length >> it->level;
  return !it->is_skewed || (is_long && it->runs.count >= FEWEST_SKEWED * it->runs.ways && run->vectors->total_blocks);
}

/* An equal share of `count`, of at most `most`, in whole units. */
static int64_t share_of(int64_t count, int64_t most, int64_t unit) {
  const int64_t units = tier_parts_in(count, unit);
  return tier_least(count, tier_parts_in(units, tier_parts_in(units, tier_most(most / unit, 1))) * unit);
}

/* Leaves the panel as many runs as the stack has room for. Runs that take turns cannot be parted. */
static bool choose_width(panel *it) {
  const tier_cpu_run *run = it->line->run;
  const int64_t size = run->plan->item_size;
  int64_t most = TOTALS_BYTES / it->steps / size;
  if (it->is_skewed)
    most = tier_least(most, tier_least(SLOTS_BYTES / 2 / it->level / size, run->tile / TIER_CPU_GROUP));
  if (it->runs.ways > 1) return it->runs.count <= (most & -TIER_CPU_MOST_LANES);
  it->runs.count = share_of(it->runs.count, most, TIER_CPU_MOST_LANES);
  return true;
}

/* Those that lie from the `first` in memory on. */
static tier_segment columns_of(const panel *it, int64_t first, int64_t count) {
  tier_segment columns = *it->line;
  columns.is_columns = true;
  columns.lines = count;
  columns.in_step = columns.run->job->in.size;
  columns.in += first * columns.in_step;
  columns.slot_size *= tier_parts_in(count, TIER_CPU_MOST_LANES) * TIER_CPU_MOST_LANES;
  return columns;
}

/* A run's places count as if it were the first. */
static void correct_places(const panel *it, int64_t index, char *items, int64_t count) {
  // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it does not see the moves that fill the items
  for (int64_t i = 0; i < count; i++) ((tier_contender *)items)[i].place += index * it->runs.length;
}

/* Stages the items that the carry lacks before the first block of a run. */
static void catch_up(const panel *it, tier_carry *carry, int64_t index) {
  const int64_t block = (int64_t)1 << it->level, start = (it->position + index * it->runs.length + block - 1) & -block;
  tier_reduce_tiles(it->line, carry, it->from + carry->count - it->position, it->from + start - it->position);
}

/* Appends the totals of blocks, and uses them up. A carry's upper levels are a carry too. */
static void append(const panel *it, tier_carry *carry, char *items, int64_t count) {
  const tier_cpu_run *run = it->line->run;
  const tier_cpu_vectors *sum = sum_for(run);
  tier_carry upper = {(char *)carry->slots + (int64_t)it->level * run->plan->item_size,
                      tier_parts_in(carry->start, (int64_t)1 << it->level), carry->count >> it->level};
  if (sum)
    sum->reduce(&(tier_cpu_span){.items = {.in = items, .count = count}, .form = run->form}, &upper);
  else
    tier_push_items(run, &upper, items, count);
  carry->count = upper.count << it->level;
}

TIER_OUTLINE void reduce_aligned(const panel *it, tier_carry *carry) {
  const tier_cpu_run *run = it->line->run;
  const int64_t size = run->plan->item_size, count = it->runs.count, ways = it->runs.ways, per_run = it->steps * size;
  const int64_t width = share_of(count, SLOTS_BYTES / (it->level + 1) / size, ways * TIER_CPU_MOST_LANES);
  const tier_element word = {tier_word_size(run), TIER_OPAQUE};
  alignas(64) char items[count * per_run], slots[(it->level + 1) * columns_of(it, 0, width).slot_size];
  for (int64_t first = 0; first < count; first += width) {
    const tier_segment columns = columns_of(it, first, tier_least(width, count - first));
    for (int64_t step = 0, row = it->from; step < it->steps; step++, row += (int64_t)1 << it->level) {
      tier_advance_columns(&columns, &(tier_carry){slots, 0, 0}, row, row + ((int64_t)1 << it->level), false);
      char *to = items + first / ways * per_run + step * size, *from = slots + it->level * columns.slot_size;
      for (int64_t at = 0; at < size; at += word.size)
        tier_move(run, (tier_grid){to + at, word, {per_run, count / ways * per_run}},
                  (tier_grid){from + at * (columns.slot_size / size), word, {ways * word.size, word.size}},
                  columns.lines / ways, ways, false);
    }
  }
  for (int64_t i = 0; run->plan->definition->takes_places && i < count; i++)
    correct_places(it, i, items + i * per_run, it->steps);
  append(it, carry, items, count * it->steps);
}

static int64_t skew_of(const panel *it, int64_t index) {
  return (it->position + index * it->runs.length) & (((int64_t)1 << it->level) - 1);
}

/* The last run of a stretch has none beside it to read on into. */
TIER_OUTLINE void total_skewed(const panel *it, char *totals) {
  tier_segment columns = columns_of(it, 0, it->runs.count);
  const tier_cpu_run *run = columns.run;
  const int64_t size = columns.slot_size, most = tier_rows_at_once(&columns, false), halves = tier_word_size(run) / 8;
  const int64_t own_rows = it->runs.length & -TIER_CPU_GROUP, all_rows = it->steps << it->level;
  alignas(64) char slots[(int64_t)2 * it->level * size];
  alignas(64) uint32_t skews[size / run->plan->item_size << halves];
  memset(skews, 0, sizeof skews);
  for (int64_t way = 0, index = 0; way < it->runs.ways; way++)
    for (int64_t column = way; column < it->runs.count; column += it->runs.ways, index++)
      skews[column << halves] = skews[(column << halves) + halves] = (uint32_t)skew_of(it, index);
  tier_cpu_skews all = {{slots, size, 0, NULL}, it->level, (const char *)skews, slots + it->level * size, totals};
  tier_stage stage;
  for (int64_t row = 0; row < all_rows; row = all.carries.count) {
    const int64_t count = tier_least(most, (row < own_rows ? own_rows : all_rows) - row);
    columns.lines = it->runs.count - (row < own_rows ? 0 : it->runs.ways);
    tier_cpu_span span;
    tier_read_span(&span, &columns, it->from + row, count, &stage);
    run->vectors->total_blocks(&span, &all);
    all.carries.count += count;
  }
}

/* `word` is a constant. */
TIER_INLINE void gather_items(char *items, int64_t size, const char *slots, int64_t pitch, int word, int64_t count) {
  for (int64_t at = 0; at < size; at += word, slots += word < size ? pitch / size * word : 0)
    for (int64_t i = 0; i < count; i++) memcpy(items + i * size + at, slots + i * pitch, (size_t)word);
}

TIER_OUTLINE void append_stretch(const panel *it, tier_carry *carry, int64_t way, const char *totals, int64_t pitch) {
  const tier_cpu_run *run = it->line->run;
  const int64_t size = run->plan->item_size, word = tier_word_size(run), length = it->runs.length;
  const int64_t each = it->runs.count / it->runs.ways, last = (way + 1) * each - 1;
  tier_tile tile;
  totals += way * word;
  for (int64_t index = way * each, waiting = 0; index <= last; index++, totals += it->runs.ways * word) {
    const int64_t skew = skew_of(it, index), first = skew != 0;
    const int64_t count = (index < last ? ((skew + length - 1) >> it->level) + 1 : length >> it->level) - first;
    char *items = tile.bytes + waiting * size;
    if (word == 4)
      gather_items(items, size, totals + first * pitch, pitch, 4, count);
    else
      gather_items(items, size, totals + first * pitch, pitch, 8, count);
    if (run->plan->definition->takes_places) correct_places(it, index, items, count);
    waiting += count;
    if (index < last && (waiting + it->steps) * size <= TIER_TILE_BYTES) continue;
    append(it, carry, tile.bytes, waiting);
    waiting = 0;
  }
}

TIER_OUTLINE void reduce_skewed(const panel *it, tier_carry *carry) {
  const int64_t pitch = columns_of(it, 0, it->runs.count).slot_size;
  alignas(64) char totals[it->steps * pitch];
  total_skewed(it, totals);
  for (int64_t way = 0; way < it->runs.ways; way++) {
    if (way) catch_up(it, carry, way * it->runs.count / it->runs.ways);
    append_stretch(it, carry, way, totals, pitch);
  }
}

/* Gives the panel those of the runs that start with it and end by `to`. False if they are better staged. */
static bool choose_panel(panel *it, runs all, int64_t to) {
  if (!all.length) return false;
  const int64_t before = (it->line->begin + it->from) / all.length % all.count;
  it->runs = (runs){all.length, tier_least((to - it->from) / all.length, all.count - before), all.ways};
  return it->runs.count >= (all.ways > 1 ? all.count : 2) && choose_blocks(it) && choose_width(it);
}

/* What lies before, between and after the panels is staged. */
bool tier_reduce_transposed(const tier_segment *line, tier_carry *carry, int64_t from, int64_t to) {
  const tier_job *job = line->run->job;
  if (!tier_has_batches(line->run) || job->second.data || job->mask.data || job->cuts.order || job->reverse)
    return false;
  const runs plain = find_runs(job, false), in_turns = find_runs(job, true);
  if (!plain.length) return false;
  panel it = {.line = line, .from = from + (plain.length - (line->begin + from) % plain.length) % plain.length};
  for (; to - it.from >= plain.length; it.from += it.runs.count * it.runs.length) {
    it.position = carry->count + it.from - from;
    if (!choose_panel(&it, in_turns, to) && !choose_panel(&it, plain, to)) continue;
    catch_up(&it, carry, 0);
    (it.is_skewed ? reduce_skewed : reduce_aligned)(&it, carry);
    from = it.from + carry->count - it.position;
  }
  tier_reduce_in_turns(line, carry, from, to);
  return true;
}
