/* Which pieces of which segments a team of the direct reduce takes. None of this depends on the operator.
 *
 * Each team has a window of 2^tile_level positions. An item takes one position, and the end of a row or of a
 * segment between offsets takes TIER_END_POSITIONS, so that short and empty ones are spread evenly too. A segment
 * longer than a window is cut into whole pieces of that length, counted from its own start, and a last piece, which is
 * shorter and may be empty. Each piece belongs to the window in which it starts. */
#ifndef TIERFOLD_GPU_DIRECT_WINDOW_H
#define TIERFOLD_GPU_DIRECT_WINDOW_H

#include "gpu/direct/team.h"

/* Its pieces are numbered from 0, but a later piece of an earlier segment is -1. */
typedef struct tier_window {
  tier_ticket ticket; /* whose number is its own */
  tier_source source;
  int64_t origin;    /* the item from which its pieces count */
  int64_t segment;   /* of piece 0 */
  int64_t previous;  /* where the segment of piece -1 starts */
  int lowest, count; /* its pieces are those from `lowest` up to `count` */
  int begin, end;    /* of piece -1, and of the last segment, unless that is far away */
  uint32_t index;    /* of piece -1 in its segment */
} tier_window;

/* Of this epoch or of the last. The vote shows nvcc that the lanes agree, and it keeps far less in their registers. */
TIER_DEVICE bool tier_has_findings(const tier_gpu_control *control) {
  const tier_gpu_findings findings = control->findings[tier_thread() & 1];
  return tier_votes(findings.bad | findings.notable);
}

/* Fills in as much as tier_nth_tail() needs, which then finds heads. */
TIER_DEVICE void tier_read_heads(const uint32_t *bits, int words, tier_tails *heads) {
  enum { EACH = TIER_TAIL_WORDS / TIER_TEAM };
  const int first = tier_thread() * EACH;
  uint32_t own[EACH];
  int count = 0;
  TIER_GPU_UNROLL
  for (int i = 0; i < EACH; i++) count += tier_count_lanes(own[i] = first + i < words ? bits[first + i] : 0);
  int before = count;
  TIER_GPU_UNROLL
  for (int span = 1; span < TIER_TEAM; span *= 2) {
    int more = tier_from_lane(before, (tier_thread() - span) & (TIER_TEAM - 1));
    if (tier_thread() >= span) before += more;
  }
  before -= count;
  TIER_GPU_UNROLL
  for (int i = 0; i < EACH; i++) {
    tier_tail_word word = {own[i], {(uint16_t)before, 0}};
    heads->words[first + i] = word;
    before += tier_count_lanes(own[i]);
  }
  tier_block_barrier();
}

/* What a survey would find at the start of a window on rows. */
TIER_DEVICE tier_tile_mark tier_mark_of_rows(const tier_job *job, int64_t position) {
  const uint64_t each = (uint64_t)job->segments.length + TIER_END_POSITIONS;
  const int64_t rows = tier_least((int64_t)(((uint64_t)position + each - 1) / each), job->segments.count);
  tier_tile_mark mark = {rows, tier_fixed_offset(job, rows - 1), tier_fixed_offset(job, rows)};
  return mark;
}

TIER_DEVICE tier_source tier_source_at(const tier_job *job, int64_t item) {
  enum { FAR = 1 << 30 };
  const int64_t before = item * job->in.size;
  tier_source source = {job->in.data + before, -(int)tier_least(before, FAR),
                        (int)tier_least(job->count * job->in.size - before, FAR)};
  return source;
}

TIER_DEVICE tier_window tier_open_window(const tier_gpu_args *args, tier_ticket ticket, tier_tails *heads) {
  const tier_job *job = &args->job;
  const int level = args->tile_level, length = 1 << level, gap = args->heads ? 0 : TIER_END_POSITIONS;
  const int64_t index = ticket.number, side = index + (tier_thread() & 1);
  const tier_tile_mark mark = args->marks ? args->marks[side] : tier_mark_of_rows(job, side << level);
  if (args->heads) tier_read_heads(args->heads + index * (length / 32), length / 32, heads);
  const tier_tile_mark start = tier_from_lane(mark, 0), stop = tier_from_lane(mark, 1);

  const int64_t origin = (index << level) - gap * start.segments;
  tier_window window = {ticket, tier_source_at(job, origin), origin, start.segments, start.previous, 0, 0, 0, 0, 0};
  /* The last offset starts no segment. */
  const bool is_past = stop.segments > job->segments.count;
  window.count = (int)(stop.segments - is_past - start.segments);
  window.end = (int)tier_least((is_past ? stop.previous : stop.next) - window.origin, (int64_t)3 * length);
  if (start.segments && start.segments <= job->segments.count && start.next - start.previous > length) {
    window.index = (uint32_t)(index - ((start.previous + gap * (start.segments - 1)) >> level));
    const int64_t begin = start.previous + ((int64_t)window.index << level);
    window.lowest = begin <= start.next ? -1 : 0;
    window.begin = (int)(begin - window.origin);
  }
  return window;
}

/* The low word of the item at which a piece starts. */
TIER_DEVICE uint32_t tier_piece_start(const tier_gpu_args *args, const tier_window *window, const tier_tails *heads,
                                      int piece) {
  const tier_segments *segments = &args->job.segments;
  if (piece < 0) return (uint32_t)(window->origin + window->begin);
  if (args->heads) return (uint32_t)(window->origin + tier_nth_tail(heads, piece));
  if (!args->marks) return (uint32_t)(window->segment + piece) * (uint32_t)segments->length;
  return tier_word_at(segments->marks + (window->segment + piece) * segments->mark_size);
}

TIER_DEVICE tier_chain tier_chain_of(const tier_gpu_args *args, const tier_window *window, int piece, bool is_last) {
  const uint32_t index = piece < 0 ? window->index : 0, tag = window->ticket.epoch + 1, tiles = (uint32_t)args->tiles;
  tier_chain chain = {args->ledger.totals, tag, tiles, window->ticket.number - index, index, false, !is_last, is_last};
  return chain;
}

#endif
