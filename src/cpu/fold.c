/* Folds find the one input that stands for many. Grouping changes no bit of theirs, so a block is cut wherever memory
 * is. */
#include "cpu/run.h"
#include "ops/convert.h"

enum {
  LONG_RUN_BYTES = 1024, /* shorter runs of neighbouring items are staged together */
  FEWEST_FLOATS = 128    /* in a row that is folded sooner than the kernels make its keys */
};

/* Sets the input that stands for the items, in the operator's own type, and returns its index. */
static int64_t fold_to_input(const tier_cpu_run *run, const char *in, int64_t count, void *input) {
  int64_t index = 0;
  const tier_fold *fold = &run->fold;
  const tier_element wide = run->wide_input;
  uint64_t bits = run->isa->fold(fold, in, count, &index);
  if (fold->kind != TIER_FOLD_SUM && fold->size < wide.size)
    bits = wide.type == TIER_F32   ? tier_bits_f32(tier_widen_f32(fold->type, bits))
           : wide.type == TIER_F64 ? tier_bits_f64(tier_widen_f64(fold->type, bits))
                                   : tier_widen_u64(fold->type, bits);
  tier_write_bits(input, wide.size, bits);
  return index;
}

void tier_fold_items(const tier_cpu_run *run, const char *in, int64_t count, int64_t place, void *item) {
  tier_value input;
  const int64_t index = fold_to_input(run, in, count, input.bytes);
  tier_cpu_span span;
  tier_start_span(&span, run, (tier_cpu_items){(const char *)input.bytes, NULL, NULL, 1, place + index});
  run->kernels->load(&span, item);
}

bool tier_folds_rows(const tier_cpu_run *run, int64_t length) {
  return tier_folds_inputs(run) &&
         (length >= tier_fewest_to_fold(run) || (length >= FEWEST_FLOATS && tier_is_float(run->fold.type)));
}

/* A place is its own output. The kernels finish other winners, as rows of one item. */
void tier_fold_rows(const tier_cpu_run *run, const tier_cpu_span *rows) {
  const int64_t size = run->wide_input.size;
  tier_tile winners;
  for (int64_t row = 0; row < rows->lines; row++) {
    const int64_t index =
        fold_to_input(run, rows->items.in + row * rows->in_pitch, rows->items.count, winners.bytes + row * size);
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

void tier_total_of_span(const tier_cpu_run *run, tier_cpu_span *span, void *item) {
  if (tier_folds_inputs(run) && span->items.count * run->fold.size >= TIER_FEWEST_FOLDED) {
    tier_fold_items(run, span->items.in, span->items.count, span->items.place, item);
    return;
  }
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

/* The total of the next of `most` items: those that lie side by side, or else a tile. Returns how many. */
static int64_t total_piece(const tier_segment *segment, int64_t from, int64_t most, tier_stage *stage, void *item) {
  const tier_cpu_run *run = segment->run;
  const tier_job *job = run->job;
  const tier_dimension fastest = tier_fastest(job, &job->in.items);
  const int64_t first = segment->begin + from, size = job->in.size;
  const bool is_direct = fastest.stride == size && fastest.extent >= LONG_RUN_BYTES / size;
  int64_t count = tier_least(most, is_direct ? fastest.extent - first % fastest.extent : TIER_TILE_BYTES / size * 2);
  if (count * size >= TIER_FEWEST_FOLDED) {
    const tier_grid staged = {stage->inputs, {job->in.size, job->in.type}, {size, 0}};
    if (!is_direct) tier_transfer(run, &(tier_lines){&job->in, 1, segment->in, 0, 0}, first, count, &staged, false);
    tier_fold_items(run, is_direct ? segment->in + tier_offset_of(job, &job->in.items, first) : staged.data, count,
                    job->position + from, item);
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
