/* Folds find the one input that stands for many. Grouping changes no bit of theirs, so a block is cut wherever memory
 * is. */
#include "cpu/run.h"
#include "ops/convert.h"

enum {
  LONG_RUN_BYTES = 1024, /* shorter runs of neighbouring items are staged together */
  FEWEST_FLOATS = 128    /* in a row that is folded sooner than the kernels make its keys */
};

/* For runs of so many bytes, which are `pitch` apart. Prefetches go to a later run, and not into a gap. */
static tier_lead lead_among(int distance, int64_t bytes, int64_t pitch) {
  if (!distance || bytes > TIER_FAR_AHEAD || pitch == bytes) return (tier_lead){distance, 0};
  return (tier_lead){TIER_IN_SHARED_CACHE, tier_parts_in(TIER_FAR_AHEAD, bytes) * pitch - TIER_FAR_AHEAD};
}

/* Sets the input that stands for the items, in the operator's own type, and returns its index. */
static int64_t fold_to_input(const tier_cpu_run *run, tier_lead lead, const char *in, int64_t count, void *input) {
  int64_t index = 0;
  const tier_fold *fold = &run->fold;
  const tier_element wide = run->wide_input;
  uint64_t bits = run->isa->fold(fold, lead, in, count, &index);
  if (fold->kind != TIER_FOLD_SUM && fold->size < wide.size)
    bits = wide.type == TIER_F32   ? tier_bits_f32(tier_widen_f32(fold->type, bits))
           : wide.type == TIER_F64 ? tier_bits_f64(tier_widen_f64(fold->type, bits))
                                   : tier_widen_u64(fold->type, bits);
  tier_write_bits(input, wide.size, bits);
  return index;
}

static void fold_items(const tier_cpu_run *run, tier_lead lead, const char *in, int64_t count, int64_t place,
                       void *item) {
  tier_value input;
  const int64_t index = fold_to_input(run, lead, in, count, input.bytes);
  tier_cpu_span span;
  tier_start_span(&span, run, (tier_cpu_items){(const char *)input.bytes, NULL, NULL, 1, place + index});
  run->kernels->load(&span, item);
}

void tier_fold_items(const tier_cpu_run *run, const char *in, int64_t count, int64_t place, void *item) {
  fold_items(run, (tier_lead){run->distance, 0}, in, count, place, item);
}

bool tier_folds_rows(const tier_cpu_run *run, int64_t length) {
  return tier_folds_inputs(run) &&
         (length >= tier_fewest_to_fold(run) || (length >= FEWEST_FLOATS && tier_is_float(run->fold.type)));
}

/* A place is its own output. The kernels finish other winners, as rows of one item. */
void tier_fold_rows(const tier_cpu_run *run, const tier_cpu_span *rows) {
  const int64_t size = run->wide_input.size;
  const tier_lead lead = lead_among(rows->distance, rows->items.count * run->fold.size, rows->in_pitch);
  tier_tile winners;
  for (int64_t row = 0; row < rows->lines; row++) {
    const int64_t index =
        fold_to_input(run, lead, rows->items.in + row * rows->in_pitch, rows->items.count, winners.bytes + row * size);
    if (run->fold.kind == TIER_FOLD_PLACE) tier_write_bits(rows->items.out + row * 8, 8, (uint64_t)index);
  }
  if (run->fold.kind == TIER_FOLD_PLACE) return;
  tier_cpu_span span = *rows;
  span.items.in = winners.bytes;
  span.items.count = 1;
  span.in_pitch = size;
  span.has_halves = false;
  span.distance = TIER_IN_OWN_CACHE;
  run->vectors->reduce_segments(&span);
}

static void total_by_kernel(const tier_cpu_run *run, tier_cpu_span *span, void *item) {
  const int64_t size = run->plan->item_size;
  alignas(64) char slots[(tier_high_bit(span->items.count) + 1) * size];
  tier_carry own = {slots, 0, 0};
  span->closes = true; /* so that all is one block */
  if (run->vectors)
    run->vectors->reduce(span, &own);
  else
    tier_advance_plainly(run, span, &own, false);
  memcpy(item, slots + tier_low_bit(own.count) * size, (size_t)size);
}

void tier_total_of_span(const tier_cpu_run *run, tier_cpu_span *span, void *item) {
  if (tier_folds_inputs(run) && span->items.count * run->fold.size >= TIER_FEWEST_FOLDED)
    fold_items(run, (tier_lead){span->distance, 0}, span->items.in, span->items.count, span->items.place, item);
  else
    total_by_kernel(run, span, item);
}

/* The total of the next of `most` items, from runs that are long enough to be folded where they lie. Whole ones are
 * taken together, and the kernels total their winners. Returns how many items. */
static int64_t total_runs(const tier_segment *segment, int64_t from, int64_t most, tier_stage *stage, void *item) {
  const tier_cpu_run *run = segment->run;
  const tier_job *job = run->job;
  const tier_steps *steps = &job->in.items;
  const int64_t first = segment->begin + from, length = tier_fastest(job, steps).extent, size = run->wide_input.size;
  const char *in = segment->in + tier_offset_of(job, steps, first);
  const tier_dimension next = steps->count ? tier_step_at(job, steps, 1) : (tier_dimension){1, 0};
  const tier_lead lead =
      steps->count ? lead_among(run->distance, length * job->in.size, next.stride) : (tier_lead){run->distance, 0};
  const int64_t runs = tier_least(tier_least(most / length, next.extent - first / length % next.extent), run->tile);
  if (runs < 2 || first % length || run->fold.kind == TIER_FOLD_PLACE || !tier_has_batches(run)) {
    const int64_t count = tier_least(most, length - first % length);
    fold_items(run, lead, in, count, job->position + from, item);
    return count;
  }
  for (int64_t i = 0; i < runs; i++) fold_to_input(run, lead, in + i * next.stride, length, stage->in.bytes + i * size);
  tier_cpu_span span;
  tier_start_span(&span, run, (tier_cpu_items){stage->in.bytes, NULL, NULL, runs, 0});
  span.has_halves = false;
  span.distance = TIER_IN_OWN_CACHE;
  total_by_kernel(run, &span, item);
  return runs * length;
}

/* The same for any items. Those that do not lie side by side are staged, a tile at a time. */
static int64_t total_piece(const tier_segment *segment, int64_t from, int64_t most, tier_stage *stage, void *item) {
  const tier_cpu_run *run = segment->run;
  const tier_job *job = run->job;
  const tier_dimension fastest = tier_fastest(job, &job->in.items);
  const int64_t first = segment->begin + from, size = job->in.size;
  const bool is_direct = fastest.stride == size && fastest.extent >= LONG_RUN_BYTES / size;
  int64_t count = tier_least(most, is_direct ? fastest.extent - first % fastest.extent : TIER_TILE_BYTES / size * 2);
  if (count * size >= TIER_FEWEST_FOLDED) {
    if (is_direct) return total_runs(segment, from, most, stage, item);
    const tier_grid staged = {stage->inputs, {job->in.size, job->in.type}, {size, 0}};
    tier_transfer(run, &(tier_lines){&job->in, 1, segment->in, 0, 0}, first, count, &staged, false);
    fold_items(run, (tier_lead){0}, staged.data, count, job->position + from, item);
    return count;
  }
  if (!run->vectors) count = (int64_t)1 << tier_high_bit(count);
  tier_cpu_span span;
  tier_read_span(&span, segment, from, count, stage);
  tier_total_of_span(run, &span, item);
  return count;
}

void tier_reduce_freely(const tier_segment *segment, tier_carry *carry, int64_t from, int64_t to) {
  const tier_plan *plan = segment->run->plan;
  tier_stage stage;
  for (int64_t count; from < to; from += count) {
    const int level = tier_next_block(carry->count, to - from, to == segment->count && !plan->carry, &count);
    tier_value total, piece;
    for (int64_t done = total_piece(segment, from, count, &stage, total.bytes); done < count;) {
      done += total_piece(segment, from + done, count - done, &stage, piece.bytes);
      tier_combine(plan, total.bytes, piece.bytes, total.bytes);
    }
    tier_push(plan, carry, level, total.bytes);
  }
}
