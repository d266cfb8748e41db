/* Lines and segments that each start from something of their own: an initial value, or a wide stream's state. */
#include "cpu/run.h"

static const char *init_of(const tier_segment *segment) {
  const tier_job *job = segment->run->job;
  return tier_address_of(job, &job->inits, segment->outer, job->inits_go_by_item ? segment->begin : segment->index,
                         segment->inner);
}

/* The blocks of a carry of `after` items that one of `before` items lacks. */
static int64_t new_blocks(int64_t before, int64_t after) {
  return before == after ? 0 : after & (((int64_t)2 << tier_high_bit(before ^ after)) - 1);
}

/* One line runs as a call of its own would, with a plain initial value and a plain stream. */
static void run_line(const tier_segment *given, int threads) {
  const tier_wide *wide = given->run->plan->wide;
  tier_plan plan;
  memcpy(&plan, given->run->plan, offsetof(tier_plan, dimensions));
  tier_cpu_run run = *given->run;
  tier_segment line = *given;
  run.plan = &plan;
  run.job = &plan.job;
  run.has_own_starts = false;
  line.run = &run;

  const int64_t number = wide ? tier_line_number(&plan.job, line.outer, line.inner) : 0, size = plan.item_size;
  tier_value init;
  if (!wide) tier_item_of_init(&plan, plan.job.inits.type, init_of(given), init.bytes);
  if (wide && wide->inits) tier_wide_get(wide, wide->inits, number, init.bytes);
  if (!wide || wide->inits) tier_plan_init(&plan, init.bytes);
  if (!wide || wide->sums) {
    if (wide) plan.exact = wide->sums + number;
    tier_run_segment(&line, threads);
    return;
  }

  alignas(64) char slots[TIER_WIDE_LEVELS * size];
  plan.carry = &(tier_carry){slots, 0, wide->count};
  for (int64_t bits = wide->count; bits; bits &= bits - 1)
    tier_wide_get(wide, wide->slots[tier_low_bit(bits)], number, slots + tier_low_bit(bits) * size);
  tier_run_segment(&line, threads);
  for (int64_t bits = new_blocks(wide->count, wide->count + line.count); bits; bits &= bits - 1)
    tier_wide_put(wide, wide->slots[tier_low_bit(bits)], number, slots + tier_low_bit(bits) * size);
}

/* Where the items of a panel's columns lie: strides in bytes from a column to the next, and from a word to the next. */
typedef struct words {
  char *data;
  int64_t strides[2];
} words;

static words in_panel(const tier_segment *panel, char *slot) {
  const int size = panel->run->plan->definition->word_size;
  return (words){slot, {size, panel->slot_size * size / panel->run->plan->item_size}};
}

static words in_state(const tier_segment *panel, char *slot) {
  const tier_job *job = panel->run->job;
  const tier_wide *wide = panel->run->plan->wide;
  const int64_t size = wide->word_size;
  return (words){slot + tier_line_number(job, panel->outer, panel->inner) * size,
                 {tier_fastest(job, &job->lines.inner).stride * size, wide->pitch * size / wide->item_size}};
}

static void copy_words(const tier_cpu_run *run, words to, words from, int64_t count) {
  const int size = run->plan->definition->word_size;
  run->isa->copy(to.data, to.strides, from.data, from.strides, size, count, run->plan->item_size / size);
}

/* As in the kernels, the spare lanes of the last vector repeat its first. */
static void pad_slot(const tier_segment *panel, char *slot) {
  const int64_t lanes = panel->run->vectors->lanes;
  words first = in_panel(panel, slot), spare = first;
  spare.data += panel->lines * spare.strides[0];
  first.data += (panel->lines & -lanes) * first.strides[0];
  first.strides[0] = 0;
  if (panel->lines % lanes) copy_words(panel->run, spare, first, lanes - panel->lines % lanes);
}

static void load_slot(const tier_segment *panel, char *slot, char *of_state) {
  copy_words(panel->run, in_panel(panel, slot), in_state(panel, of_state), panel->lines);
  pad_slot(panel, slot);
}

static void load_inits(const tier_segment *panel, char *slot) {
  enum { AT_ONCE = 128 };
  alignas(64) static const char zeros[AT_ONCE * TIER_LARGEST_BUILT_IN];
  alignas(64) char inputs[AT_ONCE * TIER_LARGEST_BUILT_IN], items[AT_ONCE * TIER_LARGEST_BUILT_IN];
  const tier_cpu_run *run = panel->run;
  const tier_view *inits = &run->job->inits;
  const int64_t step = tier_fastest(run->job, &inits->inner).stride;
  words to = in_panel(panel, slot);
  for (int64_t first = 0, count; first < panel->lines; first += count, to.data += count * to.strides[0]) {
    count = tier_least(AT_ONCE, panel->lines - first);
    char *given = (char *)init_of(panel) + first * step;
    if (!run->plan->custom) { /* whose initial values are items already */
      tier_move(run, (tier_grid){inputs, run->wide_input, {run->wide_input.size, 0}},
                (tier_grid){given, {inits->size, inits->type}, {step, 0}}, count, 1, false);
      tier_cpu_span span;
      tier_start_span(&span, run, (tier_cpu_items){inputs, zeros, NULL, count, 0});
      run->kernels->load(&span, items);
    }
    copy_words(run, to,
               run->plan->custom ? (words){given, {step, to.strides[0]}}
                                 : (words){items, {run->plan->item_size, to.strides[0]}},
               count);
  }
  pad_slot(panel, slot);
}

static void run_panel(const tier_segment *given, int threads) {
  const tier_wide *wide = given->run->plan->wide;
  tier_segment panel = *given;
  const int64_t before = wide ? wide->count : 0, size = panel.slot_size;
  alignas(64) char inits[size], slots[(tier_high_bit((before + panel.count) | 1) + 1) * size];
  if (!wide) load_inits(&panel, inits);
  if (wide && wide->inits) load_slot(&panel, inits, wide->inits);
  if (!wide || wide->inits) panel.inits = inits;
  for (int64_t bits = before; bits; bits &= bits - 1)
    load_slot(&panel, slots + tier_low_bit(bits) * size, wide->slots[tier_low_bit(bits)]);
  tier_continue_segment(&panel, &(tier_carry){slots, 0, before}, threads);
  for (int64_t bits = wide ? new_blocks(before, before + panel.count) : 0; bits; bits &= bits - 1)
    copy_words(panel.run, in_state(&panel, wide->slots[tier_low_bit(bits)]),
               in_panel(&panel, slots + tier_low_bit(bits) * size), panel.lines);
}

void tier_run_from_start(const tier_segment *segment, int threads) {
  (segment->is_columns ? run_panel : run_line)(segment, threads);
}

/* A user's operator must not see the zeros that pad a slot. */
void tier_join_slots(const tier_plan *plan, const tier_wide *wide, const char *left, const char *right, char *result) {
  const tier_isa *isa = plan->custom ? NULL : tier_choose_isa();
  const tier_cpu_vectors *vectors = isa ? tier_built_in_cpu_kernels(plan->id)->vectors[isa->index] : NULL;
  if (vectors) vectors->join_columns(left, right, result, wide->pitch, wide->width);
  for (int64_t line = 0; !vectors && line < wide->width; line++) {
    tier_value first, second;
    tier_wide_get(wide, left, line, first.bytes);
    tier_wide_get(wide, right, line, second.bytes);
    tier_combine(plan, first.bytes, second.bytes, second.bytes);
    tier_wide_put(wide, result, line, second.bytes);
  }
}
