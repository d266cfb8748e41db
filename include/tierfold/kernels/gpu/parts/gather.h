/* How a warp moves a part of any array. Its lanes take elements that are neighbours in memory, or groups of them, and
 * go through the part in a few stretches: along a line, or from line to line. src/gpu/moves.c chooses which. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_GATHER_H
#define TIERFOLD_KERNELS_GPU_PARTS_GATHER_H

#include "part.h"
#include "words.h"

/* One lane's units. The first is at `index` along the items or the lines, and is that `element` of the part. */
typedef struct tier_stretch {
  char *start; /* of index 0 */
  int64_t index;
  int element, count;
} tier_stretch;

enum { TIER_UNITS_AT_ONCE = 8 };

/* Units that are evenly spaced in global memory, and in the part. */
typedef struct tier_even_units {
  char *global;
  int64_t stride;
  int bytes, apart; /* in the part, were there no gaps between its strips */
  int strip_level, gap;
} tier_even_units;

/* Moves a constant count of them. Narrow ones cannot go straight to shared memory, so all are loaded before any is
 * stored. */
TIER_DEVICE void tier_move_batch(tier_move move, tier_even_units *it, int count, int unit) {
  const bool waits = !move.stores && unit < 4;
  uint32_t bits[2 * TIER_UNITS_AT_ONCE] TIER_UNSET;
  TIER_GPU_UNROLL
  for (int k = 0; waits && k < count; k++, it->global += it->stride)
    bits[k] = (uint32_t)tier_read_bits(it->global, unit);
  TIER_GPU_UNROLL
  for (int k = 0; k < count; k++, it->bytes += it->apart) {
    char *shared = move.shared + (it->bytes + (it->bytes >> it->strip_level) * it->gap);
    if (waits) {
      tier_write_bits(shared, unit, bits[k]);
    } else {
      tier_move_unit(move, it->global, shared, unit);
      it->global += it->stride;
    }
  }
}

/* `unit` is a constant. */
TIER_DEVICE void tier_move_evenly(tier_move move, tier_even_units it, int count, int unit) {
  enum { FEW = TIER_UNITS_AT_ONCE / 2, MANY = 2 * TIER_UNITS_AT_ONCE };
  TIER_NO_UNROLL
  for (; !move.stores && unit < 4 && count >= MANY; count -= MANY) tier_move_batch(move, &it, MANY, unit);
  TIER_NO_UNROLL
  for (; count >= FEW; count -= FEW) tier_move_batch(move, &it, FEW, unit);
  TIER_NO_UNROLL
  for (; count > 0; count--) tier_move_batch(move, &it, 1, unit);
}

/* A unit, or the several of an element that is wider. */
TIER_DEVICE void tier_move_elements(char *global, char *shared, tier_move move) {
  const int unit = move.staging->unit;
  TIER_NO_UNROLL
  for (int done = 0; done < move.view->size; done += unit) tier_move_unit(move, global + done, shared + done, unit);
}

/* Unit k of a stretch: how many indices on it is, and its place in shared memory. One past the end is the last again,
 * so every address can be read. */
typedef struct tier_unit {
  int further, place;
} tier_unit;

TIER_DEVICE tier_unit tier_unit_of_stretch(const tier_gpu_args *args, tier_move move, int column_level,
                                           const tier_stretch *it, int k) {
  const tier_staging *staging = move.staging;
  const int level = staging->low - (staging->by_lines ? args->line_level : column_level);
  const int nth = tier_fewer(k, it->count - 1);
  const tier_unit unit = {nth * staging->direction * (1 << level),
                          tier_place_in_part(args, move, column_level, it->element + (nth << staging->low))};
  return unit;
}

/* Up to `count` units, which lie so many elements of `size` bytes from `start`. `unit` is a constant. PTX leaves two
 * asynchronous copies to one place undefined, so those are not repeated. */
TIER_DEVICE void tier_move_located(tier_move move, char *start, int size, const uint32_t *offsets, const int *places,
                                   int count, int unit) {
  uint32_t bits[TIER_UNITS_AT_ONCE] TIER_UNSET;
  const bool waits = !move.stores && unit < 4;
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_UNITS_AT_ONCE; k++) {
    char *global = start + (int64_t)(int32_t)offsets[k] * size;
    if (waits)
      bits[k] = (uint32_t)tier_read_bits(global, unit);
    else if (k < count)
      tier_move_unit(move, global, move.shared + places[k], unit);
  }
  TIER_GPU_UNROLL
  for (int k = 0; waits && k < TIER_UNITS_AT_ONCE; k++) tier_write_bits(move.shared + places[k], unit, bits[k]);
}

TIER_DEVICE void tier_move_stretch(const tier_gpu_args *args, tier_move move, int column_level, tier_stretch it) {
  const tier_staging *staging = move.staging;
  const tier_steps *steps = staging->by_lines ? &move.view->outer : &move.view->items;
  if (staging->is_even) {
    const int size = move.view->size,
              strip_level = args->strip_level + column_level + tier_lowest_lane((tier_mask)size);
    const tier_even_units units = {it.start + tier_offset_at(args, steps, it.index),
                                   staging->stride,
                                   it.element * size,
                                   size << staging->low,
                                   strip_level,
                                   args->pitch - (1 << strip_level)};
    TIER_WITH_UNIT(staging->unit, tier_move_evenly(move, units, it.count, unit))
  } else if (staging->steps.count >= 0) {
    TIER_NO_UNROLL
    for (int done = 0; done < it.count; done += TIER_UNITS_AT_ONCE) {
      uint32_t indices[TIER_UNITS_AT_ONCE], offsets[TIER_UNITS_AT_ONCE];
      int places[TIER_UNITS_AT_ONCE];
      TIER_GPU_UNROLL
      for (int k = 0; k < TIER_UNITS_AT_ONCE; k++) {
        const tier_unit own = tier_unit_of_stretch(args, move, column_level, &it, done + k);
        indices[k] = (uint32_t)(it.index + own.further);
        places[k] = own.place;
      }
      tier_narrow_offsets(&staging->steps, staging->steps.count, 0, indices, TIER_UNITS_AT_ONCE, offsets);
      TIER_WITH_UNIT(staging->unit,
                     tier_move_located(move, it.start, move.view->size, offsets, places, it.count - done, unit))
    }
  } else {
    TIER_NO_UNROLL
    for (int k = 0; k < it.count; k++) {
      const tier_unit own = tier_unit_of_stretch(args, move, column_level, &it, k);
      tier_move_elements(it.start + tier_offset_at(args, steps, it.index + own.further), move.shared + own.place, move);
    }
  }
}

/* The stretch that starts at an element. Along a line, it stops at item `end` of the part. */
TIER_DEVICE tier_stretch tier_stretch_from(const tier_gpu_args *args, tier_move move, tier_part part, int element,
                                           int end) {
  const tier_staging *staging = move.staging;
  const int column_level = part.column_level, nth = tier_low_bits(element >> column_level, args->line_level);
  const int line = (element >> column_level >> args->line_level << column_level) + tier_low_bits(element, column_level);
  const int left = staging->by_lines ? (part.lines - line - 1) >> (staging->low - args->line_level)
                                     : (end - nth - 1) >> (staging->low - column_level);
  const int64_t lines = part.line + line, items = part.item + (args->job.reverse ? -nth : nth);
  const tier_stretch it = {move.data + tier_offset_at(args, staging->by_lines ? &move.view->items : &move.view->outer,
                                                      staging->by_lines ? items : lines),
                           staging->by_lines ? lines : items, element,
                           line < part.lines && nth < end ? tier_fewer(left + 1, 1 << (staging->high - staging->low))
                                                          : 0};
  return it;
}

/* Where the first period of a part starts: at a row of the fastest dimension, if its stretches keep to those. */
TIER_DEVICE int tier_first_period(tier_move move, tier_part part) {
  const tier_staging *staging = move.staging;
  if (!staging->is_even) return 0;
  const int64_t left = (tier_quotient(part.item, staging->by_row) + 1) * staging->row - part.item;
  return (int)tier_least(left, staging->period) - staging->period;
}

TIER_DEVICE void tier_gather(const tier_gpu_args *args, tier_move move, tier_part part) {
  const tier_staging *staging = move.staging;
  const int period = part.column_level ? 0 : staging->period, lane = tier_lane_in_warp();
  const int step = period ? period << staging->across_level : TIER_WARP << staging->group;
  const int end = period ? part.live : TIER_WARP << args->strip_level >> (staging->high - staging->low);
  int own = period ? tier_first_period(move, part) + tier_low_bits(lane, staging->across_level) * period
                   : lane << staging->group;
  TIER_NO_UNROLL
  for (; own < end; own += step) {
    const int element = period ? (own > 0 ? own : 0) + (lane >> staging->across_level << staging->group)
                               : tier_low_bits(own, staging->low) | own >> staging->low << staging->high;
    if (period && element >= part.live) break;
    const tier_stretch it =
        tier_stretch_from(args, move, part, element, period ? tier_fewer(own + period, part.live) : part.live);
    if (it.count) tier_move_stretch(args, move, part.column_level, it);
  }
}

#endif
