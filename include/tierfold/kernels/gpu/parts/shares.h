/* How a tile is shared out: a part to a warp, and a strip to a lane. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_SHARES_H
#define TIERFOLD_KERNELS_GPU_PARTS_SHARES_H

#include "pieces.h"
#include "stage.h"

/* The part that starts `start` items into the tile, as its padded lines follow one another. */
TIER_DEVICE tier_part tier_part_of(const tier_gpu_args *args, const tier_tile *tile, int column_level, int start) {
  const int in_line = tier_low_bits(start, args->line_level), before = start >> args->line_level << column_level;
  const int most_lines = (((1 << args->part_level) - 1) >> args->line_level) + 1;
  tier_part part = {tile->line + before,
                    tile->item + (args->job.reverse ? -in_line : in_line),
                    0,
                    tier_fewer(tile->live - in_line, 1 << args->part_level),
                    tier_fewer(tile->lines - before, most_lines << column_level),
                    column_level};
  if (part.lines <= 0) part.live = 0;
  return part;
}

typedef struct tier_strip {
  int64_t place; /* of its first item, for operators that take places */
  int line;      /* its first, among the part's */
  int offset;    /* the bytes before it */
  int column;
  int number; /* among its line's strips in the part; 0 if it has no live items */
  int live;   /* its line's items from its start to the end of the part */
  int end;    /* after its last live item, as its padded lines follow one another; 0 or less if it has none */
} tier_strip;

TIER_DEVICE tier_strip tier_strip_of(const tier_gpu_args *args, const tier_tile *tile, tier_part part) {
  const int column_level = part.column_level, nth = tier_lane_in_warp() >> column_level;
  const int column = tier_low_bits(tier_lane_in_warp(), column_level), start = nth << args->strip_level;
  const int in_line = tier_low_bits(start, args->line_level),
            line = (start >> args->line_level << column_level) + column;
  const int more_lines = (part.lines - 1 - line) >> column_level, live = part.live - in_line;
  const int end = more_lines < 0 ? 0 : tier_fewer((more_lines << args->line_level) + live, 1 << args->strip_level);
  const tier_strip strip = {tile->place + (part.item - tile->item) + (args->job.reverse ? -in_line : in_line),
                            line,
                            nth * args->pitch,
                            column,
                            end > 0 && live > 0 ? in_line >> args->strip_level : 0,
                            live,
                            live > 0 ? end : 0};
  return strip;
}

/* What those come to where the job is one line, running forwards. */
TIER_DEVICE tier_tile tier_tile_of_vector(const tier_gpu_args *args, tier_ticket ticket) {
  const int64_t start = (int64_t)ticket.number << args->tile_level;
  const bool is_last = ticket.number + 1 == args->tiles;
  const tier_tile tile = {{0, 0, args->job.items, ticket.number, 0},
                          0,
                          start,
                          start,
                          1,
                          is_last ? (int)(args->job.items - start) : 1 << args->tile_level,
                          ticket.tag,
                          is_last};
  return tile;
}

TIER_DEVICE tier_strip tier_strip_of_vector(const tier_gpu_args *args, tier_part part) {
  const int lane = tier_lane_in_warp(), start = lane << args->strip_level, live = part.live - start;
  const tier_strip strip = {part.item + start,   0,    lane * (TIER_STRIP_BYTES + TIER_CHUNK),  0,
                            live > 0 ? lane : 0, live, tier_fewer(live, 1 << args->strip_level)};
  return strip;
}

/* One thread asks for a later tile to be brought to L2, which evens out the times for which tiles wait. The job is one
 * dense line. */
TIER_DEVICE void tier_prefetch_ahead(const tier_gpu_args *args, uint32_t index) {
  const tier_job *job = &args->job;
  if (!args->ahead || tier_thread() != TIER_WARP) return;
  const int64_t start = ((int64_t)index + args->ahead) << args->tile_level;
  const int64_t count = tier_least(job->items - start, (int64_t)1 << args->tile_level);
  if (count <= 0) return;
  const char *in = job->in.data + (job->reverse ? job->items - start - count : start) * job->in.size;
  tier_prefetch_range(in, in + count * job->in.size);
}

#endif
