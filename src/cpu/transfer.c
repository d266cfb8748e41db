/* Copies and conversions between arrays, with any strides and types, and dense grids. */
#include <stdlib.h>
#include <tierfold/kernels/cpu/cache.h>

#include "cpu/run.h"

enum {
  SHORT_RUN = 6,        /* shorter ones are copied across, unless both arrays have them side by side */
  LONG_RUN = 32,        /* shorter runs are gathered first, and then converted together */
  NEIGHBOURS_WORTH = 8, /* about how much sooner a loop copies neighbours */
  ORDER_AHEAD = 16      /* items that are prefetched where an order scatters them */
};

static tier_grid transposed(const tier_grid *grid) {
  return (tier_grid){grid->data, grid->element, {grid->strides[1], grid->strides[0]}};
}

static tier_grid dense_grid(char *data, tier_element element, int64_t count) {
  return (tier_grid){data, element, {element.size, count * element.size}};
}

/* Of how many of the two arrays a loop along this dimension could take whole vectors. */
static int unit_strides(const tier_grid *to, const tier_grid *from, int dimension, int64_t extent) {
  const bool is_run = to->strides[dimension] == to->element.size && from->strides[dimension] == from->element.size;
  if (extent < (is_run ? 2 : SHORT_RUN)) return 0;
  return (llabs(to->strides[dimension]) == to->element.size) + (llabs(from->strides[dimension]) == from->element.size);
}

static bool is_flat(const tier_grid *grid, int64_t count) { return grid->strides[1] == count * grid->strides[0]; }

static bool is_dense(const tier_grid *grid, int64_t count, int64_t lines) {
  return grid->strides[0] == grid->element.size && (lines == 1 || count >= LONG_RUN || is_flat(grid, count));
}

static void copy(const tier_cpu_run *run, const tier_grid *to, const tier_grid *from, int64_t count, int64_t lines) {
  run->isa->copy(to->data, to->strides, from->data, from->strides, to->element.size, count, lines);
}

static void convert(const tier_cpu_run *run, const tier_grid *to, const tier_grid *from, int64_t count, int64_t lines,
                    bool is_output) {
  alignas(64) char gathered[2 * TIER_TILE_BYTES], converted[2 * TIER_TILE_BYTES];
  const tier_grid own_source = dense_grid(gathered, from->element, count),
                  own_target = dense_grid(converted, to->element, count);
  const tier_grid *source = is_dense(from, count, lines) ? from : &own_source,
                  *target = is_dense(to, count, lines) ? to : &own_target;
  if (source != from) copy(run, source, from, count, lines);
  const int64_t calls = is_flat(source, count) && is_flat(target, count) ? 1 : lines;
  for (int64_t line = 0; line < calls; line++)
    run->isa->cast(to->element.type, target->data + line * target->strides[1], from->element.type,
                   source->data + line * source->strides[1], calls == 1 ? count * lines : count, is_output);
  if (target != to) copy(run, to, target, count, lines);
}

void tier_move_grid(const tier_cpu_run *run, const tier_grid *to, const tier_grid *from, int64_t count, int64_t lines,
                    bool is_output) {
  if (is_flat(to, count) && is_flat(from, count)) {
    count *= lines;
    lines = 1;
  }
  const int gain = unit_strides(to, from, 1, lines) - unit_strides(to, from, 0, count);
  const bool is_flat_across = to->strides[0] == lines * to->strides[1] && from->strides[0] == lines * from->strides[1];
  if (lines > 1 && (is_flat_across || gain > 0 || (!gain && lines > count)))
    tier_move(run, transposed(to), transposed(from), lines, count, is_output);
  else if (to->element.type == from->element.type && to->element.type != TIER_BOOL)
    copy(run, to, from, count, lines);
  else
    convert(run, to, from, count, lines, is_output);
}

/* Fetches what the next tiles will read, if they go on as this one does. */
static void prefetch(const tier_grid *grid, int64_t count, int64_t lines) {
  const int64_t stride = grid->strides[0];
  if (lines > 1 || llabs(stride) != grid->element.size) return;
  for (int64_t at = 0; at < count * grid->element.size; at += TIER_CACHE_LINE)
    tier_prefetch(grid->data, stride < 0 ? -at - TIER_FAR_AHEAD : at + TIER_FAR_AHEAD, 1);
}

static void move_between(const tier_cpu_run *run, const tier_grid *array, const tier_grid *grid, int64_t count,
                         int64_t lines, bool writes) {
  if (run->distance == TIER_IN_RAM && !writes) prefetch(array, count, lines);
  tier_move_grid(run, writes ? array : grid, writes ? grid : array, count, lines,
                 writes || run->job->verb == TIER_VERB_CONVERT);
}

/* Moves one item of each line, where the job has an order. */
TIER_INLINE void move_across(const tier_cpu_run *run, char *to, int64_t to_step, const char *from, int64_t from_step,
                             int size, int64_t lines) {
  if (lines == 1 && size == 4)
    memcpy(to, from, 4);
  else if (lines == 1 && size == 8)
    memcpy(to, from, 8);
  else if (lines == 1 || (to_step == size && from_step == size))
    memcpy(to, from, (size_t)(lines * size));
  else
    run->isa->copy(to, (int64_t[]){to_step, 0}, from, (int64_t[]){from_step, 0}, size, lines, 1);
}

static void transfer_in_order(const tier_cpu_run *run, const tier_lines *all, int64_t first, int64_t count,
                              tier_grid grid, bool writes) {
  const tier_view *view = all->view;
  const int64_t lines = all->count, line_step = all->step;
  char *line = all->data;
  const tier_job *job = run->job;
  const int32_t *order = job->cuts.order;
  const bool converts = grid.element.type != view->type || view->type == TIER_BOOL;
  alignas(64) char bytes[TIER_TILE_BYTES];
  const tier_grid own =
      converts ? (tier_grid){bytes, {view->size, view->type}, {lines * view->size, view->size}} : grid;
  const int64_t row_bytes = line_step == view->size ? lines * line_step : 1;
  if (converts && writes) tier_move(run, own, grid, count, lines, true);
  for (int64_t i = 0; i < count; i++) {
    const char *later =
        line + tier_offset_of(job, &view->items, order[tier_least(first + i + ORDER_AHEAD, job->items - 1)]);
    for (int64_t at = 0; at < row_bytes; at += TIER_CACHE_LINE) tier_prefetch(later, at, 1);
    char *item = line + tier_offset_of(job, &view->items, order[first + i]), *staged = own.data + i * own.strides[0];
    if (writes)
      move_across(run, item, line_step, staged, own.strides[1], view->size, lines);
    else
      move_across(run, staged, own.strides[1], item, line_step, view->size, lines);
  }
  if (converts && !writes) tier_move(run, grid, own, count, lines, false);
}

/* Elements that are a box in an array, and so in a grid. */
typedef struct box {
  struct side {
    int64_t extent, in_array, in_grid; /* the two strides */
  } sides[TIER_MAX_RANK + 1];
  int rank;
  int64_t offset; /* where it starts */
} box;

/* Gives a box the sides of the most indices from `first`, up to `most`, that are one. Returns how many. */
static int64_t extend_box(box *it, const tier_job *job, const tier_steps *steps, int64_t first, int64_t most,
                          int64_t grid_stride) {
  int64_t count = 1;
  for (int d = 0; d <= steps->count; d++) {
    const tier_dimension next = tier_step_at(job, steps, d);
    const int64_t slower = first < next.extent ? 0 : first / next.extent, index = first - slower * next.extent;
    const int64_t extent = tier_least(most, next.extent - index);
    if (extent > 1) it->sides[it->rank++] = (struct side){extent, next.stride, count * grid_stride};
    it->offset += index * next.stride;
    count *= extent;
    most = extent < next.extent ? 1 : most / extent;
    first = slower;
  }
  return count;
}

/* The same for the lines after `done`. */
static int64_t extend_across(box *it, const tier_job *job, const tier_lines *lines, int64_t done, int64_t grid_stride) {
  if (lines->data) {
    if (lines->count > 1) it->sides[it->rank++] = (struct side){lines->count, lines->step, grid_stride};
    return lines->count;
  }
  const int64_t most = lines->count - done, outer = (lines->first + done) / job->inner,
                inner = lines->first + done - outer * job->inner;
  const int64_t count =
      extend_box(it, job, &lines->view->inner, inner, tier_least(most, job->inner - inner), grid_stride);
  return count *
         extend_box(it, job, &lines->view->outer, outer, count < job->inner ? 1 : most / count, count * grid_stride);
}

/* Makes a side the next of a grid's two dimensions, and takes it out: a long one, or one of neighbours. */
static int64_t take_side(box *it, int dimension, tier_grid *array, tier_grid *grid) {
  struct side *best = NULL;
  int64_t most = 1;
  for (struct side *side = it->sides; side < it->sides + it->rank; side++) {
    const int64_t worth = (side->extent - 1) * (llabs(side->in_array) == array->element.size ? NEIGHBOURS_WORTH : 1) *
                          (llabs(side->in_grid) == grid->element.size ? NEIGHBOURS_WORTH : 1);
    if (worth >= most) best = side, most = worth;
  }
  array->strides[dimension] = best ? best->in_array : 0;
  grid->strides[dimension] = best ? best->in_grid : 0;
  if (!best) return 1;
  const int64_t extent = best->extent;
  best->extent = 1;
  return extent;
}

/* A side of neighbours that fill one word, and are only copied, becomes one element. */
static void fuse_side(box *it, tier_grid *array, tier_grid *grid) {
  const int64_t size = array->element.size;
  if (array->element.type != grid->element.type || array->element.type == TIER_BOOL) return;
  for (struct side *side = it->sides; side < it->sides + it->rank; side++) {
    const int64_t bytes = side->extent * size;
    if (side->in_array != size || side->in_grid != size || (bytes != 2 && bytes != 4 && bytes != 8)) continue;
    array->element = grid->element = (tier_element){(int)bytes, TIER_OPAQUE};
    side->extent = 1;
    return;
  }
}

/* Moves a box, two of its sides at a time. */
static void move_box(const tier_cpu_run *run, box *it, tier_grid *array, tier_grid *grid, bool writes) {
  fuse_side(it, array, grid);
  const int64_t count = take_side(it, 0, array, grid), lines = take_side(it, 1, array, grid);
  int64_t left[TIER_MAX_RANK + 1];
  for (int d = 0; d < it->rank; d++) left[d] = it->sides[d].extent;
  for (int d = 0;; d = 0) {
    move_between(run, array, grid, count, lines, writes);
    for (; d < it->rank && !--left[d]; d++) {
      left[d] = it->sides[d].extent;
      array->data -= (left[d] - 1) * it->sides[d].in_array;
      grid->data -= (left[d] - 1) * it->sides[d].in_grid;
    }
    if (d == it->rank) return;
    array->data += it->sides[d].in_array;
    grid->data += it->sides[d].in_grid;
  }
}

void tier_transfer(const tier_cpu_run *run, const tier_lines *lines, int64_t first, int64_t count,
                   const tier_grid *grid, bool writes) {
  const tier_view *view = lines->view;
  if (run->job->cuts.order && (view != &run->job->out || tier_is_scan(run->job))) {
    transfer_in_order(run, lines, first, count, *grid, writes);
    return;
  }
  if (lines->data && !view->items.count) { /* They are a grid already. */
    const tier_grid array = {
        lines->data + first * view->items.stride, {view->size, view->type}, {view->items.stride, lines->step}};
    move_between(run, &array, grid, count, lines->count, writes);
    return;
  }
  for (int64_t line = 0, across = 0; line < lines->count && count; line += across)
    for (int64_t item = 0, along; item < count; item += along) {
      box it;
      it.rank = 0, it.offset = 0;
      along = extend_box(&it, run->job, &view->items, first + item, count - item, grid->strides[0]);
      across = extend_across(&it, run->job, lines, line, grid->strides[1]);
      char *staged = grid->data + item * grid->strides[0] + line * grid->strides[1];
      move_box(run, &it,
               &(tier_grid){(lines->data ? lines->data : view->data) + it.offset, {view->size, view->type}, {0, 0}},
               &(tier_grid){staged, grid->element, {0, 0}}, writes);
    }
}

void tier_list_offsets(const tier_cpu_run *run, const tier_steps *steps, int64_t first, int64_t count, int64_t unit,
                       int64_t *offsets) {
  for (int64_t listed; count; first += listed * unit, count -= listed * unit, offsets += listed) {
    box it;
    it.rank = 0, it.offset = 0;
    extend_box(&it, run->job, steps, first, count, 0);
    if (it.rank) it.sides[0].extent /= unit, it.sides[0].in_array *= unit;
    offsets[0] = it.offset;
    listed = 1;
    for (const struct side *side = it.sides; side < it.sides + it.rank; listed *= side++->extent)
      run->isa->repeat_offsets(offsets, listed, listed * side->extent, side->in_array);
  }
}
