/* Segments through the kernels: whole where their arrays suit those, and else a tile at a time. */
#include <tierfold/kernels/cpu/cache.h>

#include "cpu/run.h"

/* How many items the kernels take next, and whether the vectors do. Tiles end where blocks do. */
static int64_t next_count(const tier_cpu_run *run, int64_t position, int64_t rest, int64_t tile, bool *on_vectors) {
  const int64_t count = tier_least(rest, tile - (position & (tile - 1)));
  *on_vectors = run->vectors;
  if (!run->vectors || run->vectors->pads) return count;
  const int64_t ahead = -position & (TIER_CPU_GRAIN - 1);
  *on_vectors = !ahead && count >= TIER_CPU_GRAIN;
  return *on_vectors ? count & -TIER_CPU_GRAIN : ahead ? tier_least(ahead, count) : count;
}

__attribute__((noinline)) /* or its stage would lie on the stack under the other ways too */
void tier_reduce_tiles(const tier_segment *segment, tier_carry *carry, int64_t from, int64_t to) {
  const tier_cpu_run *run = segment->run;
  const int64_t tile = run->vectors && run->reads_directly ? TIER_MAX_COUNT : run->long_tile;
  tier_stage stage;
  for (int64_t count; from < to; from += count) {
    bool on_vectors = true;
    tier_cpu_span span;
    count = tier_list_span(&span, segment, from, carry->count, to - from, &stage);
    if (!count) {
      count = next_count(run, carry->count, to - from, tile, &on_vectors);
      tier_read_span(&span, segment, from, count, &stage);
    }
    if (on_vectors && run->vectors)
      run->vectors->reduce(&span, carry);
    else
      tier_advance_plainly(run, &span, carry, false);
  }
}

static void reduce_line(const tier_segment *segment, tier_carry *carry, int64_t from, int64_t to) {
  const tier_cpu_run *run = segment->run;
  if (run->job->in.items.count && tier_reduce_transposed(segment, carry, from, to)) return;
  if (run->fold.kind)
    tier_reduce_freely(segment, carry, from, to);
  else
    (run->job->in.items.count ? tier_reduce_in_turns : tier_reduce_tiles)(segment, carry, from, to);
}

/* Writes what still waits, and makes the whole lines of a tile's outputs wait in its place. The bytes before them,
 * which did not fill a line, go just before the tile. With the last tile, all is written. */
static void pass_on(const tier_cpu_run *run, tier_cpu_lines *waiting, char *direct, char *outputs, int64_t bytes,
                    bool is_last) {
  if (waiting->bytes) run->isa->copy_past_cache(waiting->to, waiting->from, waiting->bytes);
  char *to = waiting->to + waiting->bytes;
  if (to < direct) memcpy(outputs - (direct - to), waiting->from + waiting->bytes, (size_t)(direct - to));
  const char *from = outputs - (direct - to);
  const int64_t rest = direct + bytes - to,
                head = is_last ? rest : tier_least(rest, (int64_t)(-(uintptr_t)to % TIER_CACHE_LINE));
  if (head) run->isa->copy_past_cache(to, from, head);
  if (is_last) tier_fence_stores();
  *waiting = (tier_cpu_lines){to + head, from + head, (rest - head) & -TIER_CACHE_LINE};
}

/* Most blocks leave the place of a scan's winner as it was, which a fold finds out sooner than the kernel. If the next
 * one does, this appends it, sets its outputs, and returns true. A push leaves the blocks before it intact. */
TIER_OUTLINE bool keep_place(const tier_segment *segment, tier_carry *carry, int64_t from, int64_t count,
                             char *outputs) {
  const tier_cpu_run *run = segment->run;
  if (!carry->count || count * run->fold.size < TIER_FEWEST_FOLDED) return false;
  tier_value item, before, after;
  const char *in = segment->in + (segment->begin + from) * run->fold.size;
  tier_fold_items(run, in, count, run->job->position + from, item.bytes);
  tier_carry next = *carry;
  tier_result_of(run->plan, carry, 0, before.bytes);
  tier_push(run->plan, &next, tier_high_bit(count), item.bytes);
  tier_result_of(run->plan, &next, 0, after.bytes);
  if (memcmp(before.bytes, after.bytes, sizeof(int64_t)) != 0) return false;
  *carry = next;
  tier_move(run, (tier_grid){outputs, run->output, {run->output.size, 0}},
            (tier_grid){(char *)after.bytes, run->output, {0, 0}}, count, 1, true);
  return true;
}

/* An exclusive scan is the inclusive one, one place further on. So it writes straight to the array only where there is
 * such a place, and no input in it. */
static void scan_line(const tier_segment *segment, tier_carry *carry, int64_t from, int64_t to) {
  const tier_cpu_run *run = segment->run;
  const tier_job *job = run->job;
  const size_t size = (size_t)run->output.size, shift = job->exclusive ? size : 0;
  const bool is_apart = job->in.data != job->out.data && job->second.data != job->out.data;
  tier_cpu_lines waiting = {NULL, NULL, 0};
  if (run->writes_past_cache && to - from >= run->tile) waiting.to = tier_direct_outputs(segment, from, to - from);
  const int64_t tile = !run->vectors || tier_needs_stage(run) || run->fold.kind ? run->tile : TIER_MAX_COUNT;
  tier_stage stage;
  tier_tile other, *results = &stage.out;
  tier_value before;
  if (shift) tier_result_of(run->plan, carry, 0, before.bytes);
  for (int64_t count; from < to; from += count) {
    bool on_vectors;
    count = next_count(run, carry->count, to - from, tile, &on_vectors);
    if (run->fold.kind)
      count = (int64_t)1 << tier_block_level(carry->count, tier_least(count, from / 8 + TIER_CPU_GRAIN));
    const bool is_last = from + count == to, shifts_directly = shift && !waiting.to;
    char *direct =
        shifts_directly && (is_last || !is_apart) ? NULL : tier_direct_outputs(segment, from, count + shifts_directly);
    char *outputs = direct && !waiting.to ? direct : results->bytes + TIER_CACHE_LINE;
    if (!run->fold.kind || !keep_place(segment, carry, from, count, outputs + shift)) {
      tier_cpu_span span;
      tier_read_span(&span, segment, from, count, &stage);
      span.items.out = outputs + shift;
      span.waiting = &waiting;
      if (on_vectors && run->vectors)
        run->vectors->scan(&span, carry);
      else
        tier_advance_plainly(run, &span, carry, true);
    }
    if (shift) {
      memcpy(outputs, before.bytes, size);
      memcpy(before.bytes, outputs + (size_t)count * size, size);
    }
    if (!direct) tier_write_outputs(segment, from, count, outputs);
    if (!waiting.to) continue;
    pass_on(run, &waiting, direct, outputs, count * (int64_t)size, is_last);
    results = results == &other ? &stage.out : &other;
  }
}

void tier_advance(const tier_segment *segment, tier_carry *carry, int64_t from, int64_t to, bool scans) {
  if (segment->is_columns)
    tier_advance_columns(segment, carry, from, to, scans);
  else
    (scans ? scan_line : reduce_line)(segment, carry, from, to);
}

void tier_push_slot(const tier_segment *segment, tier_carry *carry, int level, const void *total) {
  if (!segment->is_columns) {
    tier_push(segment->run->plan, carry, level, total);
    return;
  }
  const int64_t size = segment->slot_size, before = carry->count;
  char *slots = carry->slots, *closed = slots + (level + tier_low_bit(~before >> level)) * size;
  carry->count += (int64_t)1 << level;
  memcpy(closed, total, (size_t)size);
  for (; before >> level & 1; level++)
    segment->run->vectors->join_columns(slots + level * size, closed, closed, size, segment->lines);
}

void tier_continue_segment(const tier_segment *segment, tier_carry *carry, int threads) {
  const tier_cpu_run *run = segment->run;
  const tier_plan *plan = run->plan;
  const bool scans = tier_is_scan(run->job);
  if (threads > 1)
    tier_advance_on_threads(segment, carry, threads);
  else
    tier_advance(segment, carry, 0, segment->count, scans);
  if (scans || !segment->out) return;

  if (segment->is_columns) {
    tier_finish_columns(segment, carry);
  } else {
    tier_value output;
    tier_result_of(plan, carry, run->job->position + segment->count, output.bytes);
    tier_put_output(plan, output.bytes, segment->out);
  }
}

TIER_OUTLINE void run_in_steps(const tier_segment *segment, int threads) {
  alignas(64) char slots[(tier_high_bit(segment->count | 1) + 2) * segment->slot_size];
  tier_carry own = {slots, 0, 0}, *carry = segment->run->plan->carry;
  tier_continue_segment(segment, carry ? carry : &own, threads);
}

TIER_OUTLINE void fold_whole(const tier_segment *segment) {
  const tier_cpu_run *run = segment->run;
  tier_value total;
  tier_fold_items(run, segment->in + segment->begin * run->fold.size, segment->count, 0, total.bytes);
  tier_put_total(run->plan, total.bytes, segment->count, segment->out);
}

/* A segment that needs neither a stage nor threads is one call of a kernel or a fold. */
TIER_INLINE void run_segment(const tier_segment *segment, int threads) {
  const tier_cpu_run *run = segment->run;
  const tier_plan *plan = run->plan;
  const bool scans = tier_is_scan(run->job), is_one_call = threads == 1 && !segment->is_columns && segment->count;
  const bool folds = run->fold.kind && segment->count * run->fold.size >= TIER_FEWEST_FOLDED;
  if (run->has_own_starts) {
    tier_run_from_start(segment, threads);
  } else if (is_one_call && !folds && tier_has_batches(run) && run->reads_directly && run->writes_directly) {
    const int64_t skipped = segment->begin * run->input.size;
    tier_cpu_span span;
    tier_start_span(&span, run,
                    (tier_cpu_items){segment->in + skipped, segment->second + skipped,
                                     segment->out + (scans ? segment->begin * run->output.size : 0), segment->count,
                                     run->job->position});
    (scans ? run->vectors->scan : run->vectors->reduce)(&span, plan->carry);
    if (!scans && plan->carry && segment->out) tier_put_result(plan, plan->carry, segment->out);
  } else if (is_one_call && folds && !scans && !plan->carry && tier_has_stride(&run->job->in.items, run->fold.size)) {
    fold_whole(segment);
  } else if (plan->id == TIER_ID_EXACT) {
    tier_sum_exactly(segment, threads);
  } else {
    run_in_steps(segment, threads);
  }
}

void tier_run_segment(const tier_segment *segment, int threads) { run_segment(segment, threads); }

tier_status tier_run_vector(const tier_cpu_run *run, int threads) {
  const tier_segment line = tier_line_at(run, 0, 0);
  run_segment(&line, threads);
  return TIER_OK;
}

/* In a reverse scan the stage has the last segment first. */
static const int64_t *mirror_bounds(const int64_t *bounds, int64_t segments, int64_t *mirrored) {
  for (int64_t s = 0; s <= segments; s++) mirrored[s] = -bounds[segments - s];
  return mirrored;
}

static void scan_batch(const tier_segment *items, tier_cpu_span *span, tier_tile *tile) {
  const tier_cpu_run *run = items->run;
  const int64_t size = run->output.size;
  const bool is_exclusive = run->job->exclusive;
  char *direct = is_exclusive ? NULL : tier_direct_outputs(items, 0, items->count);
  span->items.out = direct ? direct : tile->bytes + (is_exclusive ? size : 0);
  if (!direct) span->out_pitch = items->count * size;
  run->vectors->scan_segments(span);
  for (int64_t s = 0; is_exclusive && s < span->lines; s++) {
    char *head = tile->bytes + (span->bounds ? span->bounds[s] - span->bounds[0] : s * items->count) * size;
    for (int64_t at = 0; at < size; at += 4) memcpy(head + at, run->plan->empty.bytes + at, 4);
  }
  if (!direct) tier_write_outputs(items, 0, items->count, tile->bytes);
}

void tier_run_batch(const tier_segment *batch, const int64_t *bounds) {
  const tier_cpu_run *run = batch->run;
  tier_segment items = *batch;
  if (bounds) items.lines = 1;
  tier_stage stage;
  tier_cpu_span span;
  tier_read_span(&span, &items, 0, items.count, &stage);
  int64_t mirrored[bounds && run->job->reverse ? batch->lines + 1 : 1];
  span.bounds = bounds && run->job->reverse ? mirror_bounds(bounds, batch->lines, mirrored) : bounds;
  span.lines = batch->lines;
  span.empty = run->plan->empty.bytes;
  if (tier_is_scan(run->job)) {
    scan_batch(&items, &span, &stage.out);
    return;
  }
  const bool is_direct = tier_holds(&run->job->out, run->output) && batch->out_step == run->output.size;
  span.items.out = is_direct ? batch->out : stage.out.bytes;
  if (!bounds && tier_folds_rows(run, items.count))
    tier_fold_rows(run, &span);
  else
    run->vectors->reduce_segments(&span);
  if (is_direct) return;
  const tier_grid to = {batch->out, {run->job->out.size, run->job->out.type}, {batch->out_step, 0}};
  tier_move(run, to, (tier_grid){stage.out.bytes, run->output, {run->output.size, 0}}, batch->lines, 1, true);
}
