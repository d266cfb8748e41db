/* How the blocks of a tile kernel find their pieces. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_PIECES_H
#define TIERFOLD_KERNELS_GPU_PARTS_PIECES_H

#include "addresses.h"
#include "ticket.h"

/* A piece, as the block that has it sees it. One thread works it out, and it stays in shared memory. */
typedef struct tier_tile {
  tier_piece piece;
  int64_t line;  /* the first of them */
  int64_t item;  /* the index along the items at which it starts */
  int64_t place; /* of that item, for operators that take places */
  int lines;
  int live; /* items of each line */
  uint32_t tag;
  bool is_last; /* of its segment */
} tier_tile;

/* The index along the items of a segment's `nth`, counted in the job's direction. */
TIER_DEVICE int64_t tier_nth_item(const tier_job *job, int64_t begin, int64_t length, int64_t nth) {
  return job->reverse ? begin + length - 1 - nth : begin + nth;
}

/* Where the aligned block of a chunk starts in its stream. */
TIER_DEVICE int64_t tier_stream_position_of(const tier_job *job, const tier_piece *piece) {
  return job->position + (job->reverse ? job->items - piece->begin - piece->length : piece->begin);
}

/* Where a chunk publishes the block of 2^level items that ends at `end`. Of each level it has at most one that reaches
 * back to its start, and one that does not. */
TIER_DEVICE int64_t tier_slot_of_block(const tier_gpu_args *args, int64_t end, int level) {
  return (int64_t)args->tiles + (int64_t)2 * level + ((end - args->job.position - 1) >> level > 0);
}

TIER_DEVICE tier_piece tier_piece_of_chunk(const tier_gpu_args *args, uint32_t number) {
  const tier_job *job = &args->job;
  tier_piece piece = {0, 0, 0, number, 0};
  TIER_NO_UNROLL
  for (;; piece.segment++, piece.begin += piece.length) {
    piece.length = (int64_t)1 << tier_block_level(job->position + piece.begin, job->items - piece.begin);
    const uint32_t tiles = (uint32_t)tier_ceil_shift(piece.length, args->tile_level);
    if (piece.index < tiles) break;
    piece.index -= tiles;
  }
  piece.first_total = number - piece.index;
  if (job->reverse) piece.begin = job->items - piece.begin - piece.length;
  return piece;
}

/* Tiles take turns at the panels or segments, so that with many of those none has to wait. `has_one_shape` is a
 * constant, and says that the source is TIER_FROM_SHAPE. */
TIER_DEVICE tier_tile tier_find_tile(const tier_gpu_args *args, tier_ticket ticket, bool has_one_shape) {
  const tier_job *job = &args->job;
  const int lines_level = args->tile_level - args->line_level + args->column_level;
  tier_piece piece = {0, 0, job->items, ticket.number, 0};
  int64_t line = 0, origin = 0;
  if (!has_one_shape && args->source == TIER_FROM_LIST) {
    piece = args->list[ticket.number];
  } else if (!has_one_shape && args->source == TIER_FROM_CHUNK) {
    piece = tier_piece_of_chunk(args, ticket.number);
    origin = tier_stream_position_of(job, &piece);
  } else if (args->across > 1) {
    piece.index = tier_narrow_quotient(ticket.number, args->by_across);
    const uint32_t turn = ticket.number - piece.index * args->across;
    piece.first_total = turn * args->tiles_of_line;
    if (job->cuts.kind == TIER_CUT_NONE) {
      line = (int64_t)turn << lines_level;
    } else {
      piece.segment = turn;
      piece.begin = turn * job->cuts.length;
      piece.length = tier_least(job->cuts.length, job->items - piece.begin);
    }
  }
  const int64_t start = (int64_t)piece.index << args->tile_level, rest = piece.length - start;
  const int64_t nth = tier_nth_item(job, 0, piece.length, start);
  const tier_tile tile = {piece,
                          line,
                          piece.begin + nth,
                          origin + nth,
                          (int)tier_least(job->outer - line, 1 << lines_level),
                          rest > 0 ? (int)tier_least(rest, 1 << args->tile_level) : 0,
                          ticket.tag,
                          rest <= 1 << args->tile_level};
  return tile;
}

/* The last to read a survey's findings reports them, and clears them for the next call. */
TIER_DEVICE void tier_close_survey(const tier_gpu_args *args) {
  tier_gpu_control *control = args->ledger.control;
  const tier_cuts *cuts = &args->job.cuts;
  const uint64_t bad = tier_load_relaxed(&control->bad);
  if (bad && args->fault->cut == TIER_CUT_NONE) {
    tier_gpu_fault fault = {cuts->kind, 0, (int64_t)bad, cuts->count};
    if (!tier_has_heads(cuts)) fault.index = (int64_t)~bad;
    if (cuts->kind == TIER_CUT_OFFSETS) fault.limit = args->job.items;
    if (cuts->kind == TIER_CUT_OFFSETS && fault.index > cuts->count) {
      fault.cut = TIER_BAD_ORDER;
      fault.index -= cuts->count + 1;
      fault.value = cuts->order[fault.index];
    } else if (!tier_has_heads(cuts)) {
      fault.value = tier_given_offset(cuts, fault.index);
    }
    *args->fault = fault;
  }
  tier_store_relaxed(&control->bad, 0);
  tier_store_relaxed(&control->listed, 0);
}

/* In shared memory. */
typedef struct tier_turn {
  tier_tile tile;
  tier_ticket ticket;
  uint32_t tiles;
  bool is_over;
} tier_turn;

TIER_DEVICE bool tier_takes_turns(const tier_gpu_args *args) { return args->source == TIER_FROM_LIST; }

/* The first thread's first ticket. Only the device knows how many tiles are listed. */
TIER_DEVICE uint64_t tier_draw_first(const tier_gpu_args *args, tier_turn *turn, bool takes_turns) {
  if (takes_turns && !tier_thread()) {
    const tier_gpu_control *control = args->ledger.control;
    const uint64_t bad = tier_load_relaxed(&control->bad), listed = tier_load_relaxed(&control->listed);
    turn->tiles = bad ? 0 : (uint32_t)listed;
    tier_device_fence();
  }
  return args->ledger.control ? tier_draw_ticket(&args->ledger) : 0;
}

/* Gives the block the tile of a ticket, which may have no live items, or returns false. A block takes one, or if the
 * launch takes turns, more until none is left. All threads call it, once they are done with the last tile. */
TIER_DEVICE_PART bool tier_open_tile(const tier_gpu_args *args, tier_turn *turn, uint64_t drawn, bool takes_turns,
                                     bool has_one_shape) {
  if (!tier_thread()) {
    const uint32_t tiles = takes_turns ? turn->tiles : args->tiles;
    const uint32_t tickets = takes_turns ? tiles + (uint32_t)tier_grid_size(TIER_X) : tiles;
    tier_ticket ticket = {(uint32_t)tier_block_index(TIER_X), 0};
    if (args->ledger.control) ticket = tier_read_ticket(&args->ledger, drawn, tickets);
    turn->is_over = ticket.number >= tiles;
    if (!takes_turns || ticket.number < tiles)
      turn->tile = tier_find_tile(args, ticket, has_one_shape);
    else if (ticket.number + 1 == tickets)
      tier_close_survey(args);
  }
  tier_block_barrier();
  return !takes_turns || !turn->is_over;
}

/* Writes the key of the segment that starts at `begin`. */
TIER_DEVICE void tier_claim_key(const tier_cuts *cuts, int64_t segment, int64_t begin) {
  tier_write_bits(cuts->out_keys + segment * cuts->mark_size, cuts->mark_size,
                  tier_read_bits(cuts->marks + begin * cuts->mark_size, cuts->mark_size));
}

/* Where a reduce puts a segment's result. It also writes the segment's key, if that is wanted. */
TIER_DEVICE char *tier_claim_result(const tier_gpu_args *args, int64_t line, int64_t segment, int64_t begin) {
  const tier_job *job = &args->job;
  if (job->cuts.out_keys) tier_claim_key(&job->cuts, segment, begin);
  return tier_global_address(args, &job->out, line, segment);
}

#endif
