/* A segment's items as the kernels take and give them: where they lie, by a list of where they lie, or in a stage. */
#include "cpu/run.h"

enum {
  FEWEST_PIECES = 4,  /* in a run that ends within one. Shorter runs are copied as soon as they are listed */
  BLOCK_BYTES = 4096, /* of an aligned block that repays a call of its own */
  FEWEST_BLOCKS = 8   /* in a run that ends within one */
};

/* The index in its line of the first in memory of the segment's items [from, from + count). */
static int64_t first_item(const tier_segment *segment, int64_t from, int64_t count) {
  return segment->begin + (segment->run->job->reverse ? segment->count - from - count : from);
}

/* Where those items lie, if it is as the kernels need them. */
TIER_INLINE char *find_direct(const tier_segment *segment, const tier_view *view, tier_element element, char *line,
                              int64_t line_step, int64_t from, int64_t count) {
  const tier_job *job = segment->run->job;
  if (!tier_holds(view, element) || job->cuts.order) return NULL;
  const tier_dimension fastest = tier_fastest(job, &view->items);
  const int64_t first = first_item(segment, from, count);
  if (segment->is_columns ? line_step != element.size : fastest.stride != element.size || job->reverse) return NULL;
  if (segment->run->packs_rows && view == &job->in) return NULL;
  if (view->items.count && first % fastest.extent + count > fastest.extent) return NULL;
  return line + tier_offset_of(job, &view->items, job->reverse ? first + count - 1 : first);
}

/* The bytes from a row to the next, in an array and in a stage. */
static int64_t direct_pitch(const tier_segment *segment, const tier_view *view, int64_t line_step) {
  const tier_job *job = segment->run->job;
  return segment->is_columns ? tier_fastest(job, &view->items).stride * (job->reverse ? -1 : 1) : line_step;
}

static int64_t staged_pitch(const tier_segment *segment, tier_element element, int64_t count) {
  return (segment->is_columns ? segment->lines : count) * element.size;
}

/* A stage has the items in the order of the scan. */
static void stage_items(const tier_segment *segment, const tier_view *view, tier_element element, char *line,
                        int64_t line_step, int64_t from, int64_t count, char *staged, bool writes) {
  const int64_t pitch = staged_pitch(segment, element, count);
  tier_grid grid = {
      staged, element, {segment->is_columns ? pitch : element.size, segment->is_columns ? element.size : pitch}};
  if (segment->run->job->reverse) {
    grid.data += (count - 1) * grid.strides[0];
    grid.strides[0] = -grid.strides[0];
  }
  const tier_lines lines = {view, segment->lines, segment->is_uneven ? NULL : line, line_step, tier_number_of(segment)};
  tier_transfer(segment->run, &lines, first_item(segment, from, count), count, &grid, writes);
}

TIER_INLINE const char *read_view(const tier_segment *segment, const tier_view *view, tier_element element, char *line,
                                  int64_t line_step, int64_t from, int64_t count, char *staged, int64_t *pitch) {
  const char *direct = find_direct(segment, view, element, line, line_step, from, count);
  *pitch = direct ? direct_pitch(segment, view, line_step) : staged_pitch(segment, element, count);
  if (direct) return direct;
  stage_items(segment, view, element, line, line_step, from, count, staged, false);
  return staged;
}

/* Points *inputs at a copy in the tile, with the filler in place of those that are masked. */
static void mask_inputs(const tier_segment *segment, int64_t count, const char *mask, int64_t mask_pitch,
                        const char **inputs, int64_t *pitch, tier_tile *tile, const char *filler) {
  const tier_cpu_run *run = segment->run;
  const int size = run->input.size;
  int64_t width = segment->is_columns ? segment->lines : count, rows = segment->is_columns ? count : segment->lines;
  if (mask_pitch == width && *pitch == width * size) width *= rows, rows = 1;
  for (int64_t row = 0; row < rows; row++)
    run->isa->mask(tile->bytes + row * width * size, *inputs + row * *pitch, mask + row * mask_pitch, width, size,
                   filler, run->plan->filler.is_nan);
  *inputs = tile->bytes;
  *pitch = staged_pitch(segment, run->input, count);
}

/* No input can stand for an item that has a place, so there the mask is left to the plain passes. */
static void apply_mask(tier_cpu_span *span, const tier_segment *segment, int64_t from, int64_t count,
                       tier_stage *stage) {
  const tier_cpu_run *run = segment->run;
  const tier_filler *filler = &run->plan->filler;
  int64_t pitch;
  const char *mask = read_view(segment, &run->job->mask, (tier_element){1, TIER_U8}, segment->mask, segment->mask_step,
                               from, count, stage->mask.bytes, &pitch);
  span->distance = TIER_IN_OWN_CACHE;
  if (run->plan->definition->takes_places) {
    span->mask = mask;
    return;
  }
  mask_inputs(segment, count, mask, pitch, &span->items.in, &span->in_pitch, &stage->in, filler->input);
  if (span->items.second)
    mask_inputs(segment, count, mask, pitch, &span->items.second, &span->second_pitch, &stage->second, filler->second);
}

/* Whether the kernels can read these rows of columns where they lie, but only by a list. */
static bool has_uneven_rows(const tier_segment *segment, int64_t from, int64_t count) {
  const tier_job *job = segment->run->job;
  if (!segment->is_columns || !job->in.items.count || job->mask.data || job->cuts.order || job->reverse) return false;
  const int64_t extent = tier_fastest(job, &job->in.items).extent;
  return tier_holds(&job->in, segment->run->input) && segment->in_step == job->in.size &&
         (segment->begin + from) % extent + count > extent;
}

void tier_read_span(tier_cpu_span *span, const tier_segment *segment, int64_t from, int64_t count, tier_stage *stage) {
  const tier_cpu_run *run = segment->run;
  const tier_job *job = run->job;
  const int64_t place = job->reverse ? segment->count - 1 - from : job->position + from;
  tier_start_span(span, run, (tier_cpu_items){NULL, NULL, NULL, count, place});
  span->closes &= from + count == segment->count;
  span->lines = segment->lines;
  span->second_pitch = 0;
  span->out_pitch = direct_pitch(segment, &job->out, segment->out_step);
  if (has_uneven_rows(segment, from, count)) {
    tier_list_offsets(run, &job->in.items, segment->begin + from, count, 1, (int64_t *)stage->in.bytes);
    span->offsets = (const int64_t *)stage->in.bytes;
    span->items.in = segment->in;
    span->in_pitch = direct_pitch(segment, &job->in, segment->in_step);
  } else {
    span->items.in = read_view(segment, &job->in, run->input, segment->in, segment->in_step, from, count, stage->inputs,
                               &span->in_pitch);
  }
  if (span->items.in == stage->in.bytes) span->distance = TIER_IN_OWN_CACHE;
  if (job->second.data)
    span->items.second = read_view(segment, &job->second, run->input, segment->second, segment->second_step, from,
                                   count, stage->second.bytes, &span->second_pitch);
  if (job->mask.data) apply_mask(span, segment, from, count, stage);
}

/* Whether a line is runs of neighbours that the kernels could read by a list. */
static bool may_be_listed(const tier_cpu_run *run) {
  const tier_job *job = run->job;
  return job->in.items.count && run->vectors && run->vectors->takes_lists && !job->mask.data && !job->cuts.order &&
         !job->reverse && tier_holds(&job->in, run->input) && tier_fastest(job, &job->in.items).stride == job->in.size;
}

/* Where runs end within pieces, the runs are listed first. */
static void list_broken(const tier_segment *segment, int64_t first, int64_t count, tier_stage *stage) {
  const tier_job *job = segment->run->job;
  const tier_steps *steps = &job->in.items, slower = {steps->stride, steps->first + 1, steps->count - 1};
  const int64_t length = tier_fastest(job, steps).extent, size = job->in.size, skipped = first % length;
  tier_list_offsets(segment->run, &slower, first / length, tier_parts_in(skipped + count, length), 1, stage->runs);
  segment->run->isa->list_pieces(segment->in, stage->runs, length * size, skipped * size, count * size, stage->pieces,
                                 stage->inputs);
}

/* How many of a run's `rest` items need no list. Without one, prefetches would stray beyond a short run. */
static int64_t count_unlisted(const tier_cpu_run *run, int64_t position, int64_t rest) {
  const int64_t block = BLOCK_BYTES >> tier_low_bit(run->job->in.size), whole = rest & -block;
  return !(position & (block - 1)) && ((whole == rest && !run->distance) || whole >= FEWEST_BLOCKS * block) ? whole : 0;
}

int64_t tier_list_span(tier_cpu_span *span, const tier_segment *segment, int64_t from, int64_t position, int64_t most,
                       tier_stage *stage) {
  enum { MOST_BROKEN = TIER_TILE_BYTES / TIER_CPU_PIECE }; /* for which a long tile has room */
  const tier_cpu_run *run = segment->run;
  const tier_job *job = run->job;
  if (!may_be_listed(run) || position % TIER_CPU_GRAIN) return 0;
  const int64_t per_piece = TIER_CPU_PIECE >> tier_low_bit(job->in.size), first = segment->begin + from;
  const int64_t length = tier_fastest(job, &job->in.items).extent, listed = TIER_MOST_OFFSETS * per_piece;
  const int64_t unlisted = count_unlisted(run, position, tier_least(most, length - first % length));
  if (unlisted) {
    tier_read_span(span, segment, from, unlisted, stage);
    return unlisted;
  }
  const bool is_broken = (length | first) & (per_piece - 1);
  const int64_t tile =
      (int64_t)1 << tier_high_bit(is_broken ? tier_least(listed, MOST_BROKEN * tier_least(length, listed)) : listed);
  const int64_t count = tier_least(most, tile - (position & (tile - 1))) & -TIER_CPU_GRAIN;
  if (!count || (is_broken && length < FEWEST_PIECES * per_piece)) return 0;
  if (is_broken)
    list_broken(segment, first, count, stage);
  else
    tier_list_offsets(run, &job->in.items, first, count, per_piece, stage->pieces);
  if (run->distance) memset(stage->pieces + count / per_piece, 0, TIER_CPU_LISTED_AHEAD * sizeof *stage->pieces);
  tier_start_span(span, run, (tier_cpu_items){segment->in, NULL, NULL, count, 0});
  span->closes &= from + count == segment->count;
  if (span->distance) span->distance = TIER_IN_SHARED_CACHE;
  span->offsets = stage->pieces;
  return count;
}

char *tier_direct_outputs(const tier_segment *segment, int64_t from, int64_t count) {
  const tier_cpu_run *run = segment->run;
  return find_direct(segment, &run->job->out, run->output, segment->out, segment->out_step, from, count);
}

void tier_write_outputs(const tier_segment *segment, int64_t from, int64_t count, char *outputs) {
  const tier_cpu_run *run = segment->run;
  stage_items(segment, &run->job->out, run->output, segment->out, segment->out_step, from, count, outputs, true);
}
