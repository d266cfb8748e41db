/* Which tile a block takes, and which segments that gives it. None of this depends on the operator.
 *
 * Tiles are equal windows on the items. A segment is cut into pieces of one tile's length, counted
 * from its own start, and each piece belongs to the tile in which it starts. So a block has:
 *
 *   tile        |...............................................|
 *   segments  ------------)[--)[-----)[)[---)[--------------------------------
 *                 [-------)[----inner-------)[------opening piece------------)
 *           a later piece of an earlier segment */
#ifndef TIERFOLD_KERNELS_GPU_TILE_H
#define TIERFOLD_KERNELS_GPU_TILE_H

#include "platform.h"

/* A tile is a row of items for each thread. Long rows need few shuffles, and six tiles of 32 KiB
 * on a multiprocessor keep memory busy while some of them wait for their prefixes. */
enum { TIER_ROW_BYTES = 256, TIER_RESIDENT_TILES = 6 };

/* Up to so many inner segments are taken as pieces, one after another; more go as a batch. */
enum { TIER_FEW_SEGMENTS = 3 };

typedef struct tier_tile {
  int64_t index;
  uint32_t tag; /* marks the totals of this launch */
  bool refused, has_empties;
  tier_tile_mark marks[2]; /* at its start and its end */
} tier_tile;

/* The segment [begin, end), and which piece of it is meant. */
typedef struct tier_piece {
  int64_t segment;
  int64_t begin, end;
  uint32_t index;
} tier_piece;

/* Consecutive segments that fill the items [begin, begin + count). */
typedef struct tier_inner {
  int64_t segment, segments;
  int64_t begin;
  int count;
} tier_inner;

/* A piece among those of its segment, which pass their totals on: see look_back.h. */
typedef struct tier_chain {
  uint64_t *totals;
  uint32_t tag;
  uint32_t tiles, first_tile; /* of the launch, and of the segment */
  uint32_t index;
  bool scans, is_whole, is_last;
} tier_chain;

enum { TIER_LOOK_BACK_TEAMS = TIER_GPU_THREADS / TIER_FAN };

TIER_DEVICE int tier_digit(uint32_t index, int tier) {
  return (int)((uint64_t)index >> TIER_FAN_LEVEL * tier) & (TIER_FAN - 1);
}

/* The items first, first + step and so on, which one thread moves. */
typedef struct tier_comb {
  int64_t first, step;
  int count;
} tier_comb;

/* Where a tile's items lie in shared memory: `padding` unused items follow each 2^level. */
typedef struct tier_spacing {
  int level;
  int padding;
} tier_spacing;

TIER_DEVICE int tier_spaced(tier_spacing spacing, int item) { return item + (item >> spacing.level) * spacing.padding; }

/* The mask tells the compiler that it is small and not negative. */
TIER_DEVICE int tier_thread(void) { return tier_thread_index(TIER_X) & 1023; }

TIER_DEVICE tier_comb tier_comb_of_tile(int64_t begin, int count) {
  tier_comb comb = {begin + tier_thread(), TIER_GPU_THREADS,
                    (count - tier_thread() + TIER_GPU_THREADS - 1) >> TIER_GPU_THREADS_LEVEL};
  return comb;
}

TIER_DEVICE int64_t tier_least(int64_t a, int64_t b) { return a < b ? a : b; }

/* Of numbers that are not negative. The commonest cases take no division. */
TIER_DEVICE int64_t tier_quotient(int64_t a, int64_t b) {
  return a < b ? 0 : b == 1 ? a : (int64_t)((uint64_t)a / (uint64_t)b);
}

/* As a call, since its divisions are long. */
TIER_DEVICE_CALL char *tier_address_of(const tier_view *view, int64_t item) { return tier_view_at(view, item); }

TIER_DEVICE char *tier_item_address(const tier_view *view, int64_t item) {
  return view->rank == 1 ? view->data + item * view->dimensions[0].stride : tier_address_of(view, item);
}

TIER_DEVICE int64_t tier_tile_begin(const tier_gpu_args *args, int64_t tile) {
  return tier_least(args->begin + (tile << args->tile_level), args->end);
}

TIER_DEVICE void tier_prefetch_tile(const tier_gpu_args *args, int64_t tile) {
  const tier_view *in = &args->job.in;
  if (tile >= args->tiles || !tier_view_is_dense(in)) return;
  tier_prefetch_range(in->data + tier_tile_begin(args, tile) * in->size,
                      in->data + tier_tile_begin(args, tile + 1) * in->size, false);
}

/* The block with the last ticket calls this. Tags repeat after 2^32 launches, so each launch retags one word that may
 * have lain unused. */
TIER_DEVICE void tier_end_epoch(tier_ledger ledger, uint32_t epoch) {
  uint32_t tag = epoch + 1;
  ledger.control->findings[tag & 1].bad = ledger.control->findings[tag & 1].notable = 0;
  /* The last epoch is passed over, with its parity kept: its tag would be 0, which new scratch has too. */
  tier_store_relaxed(&ledger.control->ticket, (uint64_t)(tag == UINT32_MAX ? 1 : tag) << 32);
  uint64_t *word = ledger.totals + (epoch & (ledger.length - 1));
  uint64_t old = tier_load_relaxed(word);
  if (old >> 32 != tag) tier_atomic_cas_u64(word, old, (uint64_t)epoch << 32);
}

TIER_DEVICE_CALL void tier_record_fault(const tier_gpu_args *args, uint64_t bad) {
  const tier_job *job = &args->job;
  tier_gpu_fault fault = {job->segments.cut, 0, (int64_t)bad, job->segments.count};
  if (fault.cut == TIER_CUT_OFFSETS) {
    fault.index = (int64_t)~bad;
    fault.value = tier_given_offset(&job->segments, fault.index);
    fault.limit = job->count;
  }
  if (!args->fault->cut) *args->fault = fault;
}

TIER_DEVICE tier_tile_mark tier_fixed_mark(const tier_gpu_args *args, int64_t tile) {
  int64_t segments = tier_fixed_before(&args->job, tier_tile_begin(args, tile));
  tier_tile_mark mark = {segments, tier_fixed_offset(&args->job, segments - 1),
                         tier_fixed_offset(&args->job, segments)};
  return mark;
}

TIER_DEVICE void tier_read_marks(const tier_gpu_args *args, tier_tile *tile, uint32_t epoch) {
  if (args->marks) {
    tier_gpu_findings findings = args->ledger.control->findings[epoch & 1];
    int64_t index = tier_least(tile->index, args->tiles);
    tile->marks[0] = args->marks[index];
    tile->marks[1] = args->marks[tier_least(index + 1, args->tiles)];
    tile->refused = findings.bad != 0;
    tile->has_empties = findings.notable != 0;
    if (findings.bad && !tile->index) tier_record_fault(args, findings.bad);
  } else if (args->tiles) {
    TIER_NO_UNROLL
    for (int side = 0; side < 2; side++) tile->marks[side] = tier_fixed_mark(args, tile->index + side);
  }
}

/* Fills in `tile`, which is shared. Blocks may start in any order, so they take tiles by ticket:
 * one then waits only for tiles that are already running. */
TIER_DEVICE_STEP void tier_take_tile(const tier_gpu_args *args, tier_tile *tile) {
  uint64_t ticket = (uint32_t)tier_block_index(TIER_X);
  if (tier_thread() == TIER_GPU_THREADS - 1 && args->tiles_ahead > 0) {
    /* The ticket will be near the block's index, and whichever block gets this tile needs it soon. */
    if ((int64_t)ticket < args->tiles_ahead) tier_prefetch_tile(args, (int64_t)ticket);
    tier_prefetch_tile(args, (int64_t)ticket + args->tiles_ahead);
  }
  if (tier_thread() == 0) {
    if (args->ledger.control) ticket = tier_atomic_add_u64(&args->ledger.control->ticket, 1);
    tile->index = (uint32_t)ticket;
    tile->tag = (uint32_t)(ticket >> 32) + 1;
    tile->refused = false;
    tile->has_empties = !args->tiles;
    if (args->job.segments.cut != TIER_CUT_NONE) tier_read_marks(args, tile, tile->tag - 1);
  }
  tier_block_barrier();
}

/* Every block calls this last. */
TIER_DEVICE_STEP void tier_leave_tile(const tier_gpu_args *args, const tier_tile *tile) {
  if (args->ledger.control && tier_thread() == 0 && tile->index + 1 == tier_grid_size(TIER_X))
    tier_end_epoch(args->ledger, tile->tag - 1);
}

TIER_DEVICE bool tier_is_surveyed_by_runs(const tier_job *job) { return job->segments.cut >= TIER_CUT_HEADS; }

/* Offsets may leave items before their first entry and after their last in no segment. */
TIER_DEVICE bool tier_is_segment(const tier_job *job, int64_t segment) {
  return segment >= 0 && (job->segments.cut != TIER_CUT_OFFSETS || segment < job->segments.count);
}

/* Sets the inner segments that go as a batch, and returns how many pieces there may be besides. */
TIER_DEVICE_STEP int tier_plan_tile(const tier_gpu_args *args, const tier_tile *tile, tier_inner *inner) {
  const tier_job *job = &args->job;
  const tier_inner none = {0, 0, 0, 0};
  *inner = none;
  if (tile->refused || tile->index >= args->tiles) return 0;
  if (job->segments.cut == TIER_CUT_NONE) return 1;
  const tier_tile_mark *marks = tile->marks;
  int64_t starting = marks[1].segments - marks[0].segments;
  if (starting <= (tier_is_surveyed_by_runs(job) ? 1 : TIER_FEW_SEGMENTS + 1)) return (int)starting + 1;

  bool last_fits =
      marks[1].next - marks[0].next <= (int64_t)1 << args->tile_level && tier_is_segment(job, marks[1].segments - 1);
  inner->segment = marks[0].segments;
  inner->segments = starting - !last_fits;
  inner->begin = marks[0].next;
  inner->count = (int)((last_fits ? marks[1].next : marks[1].previous) - inner->begin);
  return 2 - last_fits;
}

/* Piece `step` of `steps`, or false if it turns out to have no items. They go from right to left:
 * later tiles wait for the opening piece, and only the leftmost piece waits for earlier tiles. */
TIER_DEVICE_STEP bool tier_find_piece(const tier_gpu_args *args, const tier_tile *tile, int step, int steps,
                                      tier_piece *piece) {
  const tier_job *job = &args->job;
  const tier_tile_mark *marks = tile->marks;
  if (job->segments.cut == TIER_CUT_NONE) {
    tier_piece whole = {0, args->begin, args->end, (uint32_t)tile->index};
    *piece = whole;
    return true;
  }
  if (step == steps - 1) {
    tier_piece earlier = {marks[0].segments - 1, marks[0].previous, marks[0].next, 0};
    earlier.index = (uint32_t)(tile->index - (earlier.begin >> args->tile_level));
    *piece = earlier;
  } else {
    tier_piece opening = {marks[1].segments - 1 - step, marks[1].previous, marks[1].next, 0};
    if (step) {
      bool fixed = job->segments.cut == TIER_CUT_FIXED;
      opening.begin = fixed ? tier_fixed_offset(job, opening.segment) : tier_offset(job, opening.segment);
      opening.end = fixed ? tier_fixed_offset(job, opening.segment + 1) : tier_offset(job, opening.segment + 1);
    }
    *piece = opening;
  }
  return tier_is_segment(job, piece->segment) &&
         piece->begin + ((int64_t)piece->index << args->tile_level) < piece->end;
}

/* The next segment after `from` (at first, -1) that has no items and is this thread's to write, or -1. */
TIER_DEVICE_CALL int64_t tier_next_empty(const tier_gpu_args *args, int64_t from) {
  const tier_job *job = &args->job;
  int64_t stride = (int64_t)tier_grid_size(TIER_X) * TIER_GPU_THREADS;
  for (int64_t s = from < 0 ? (int64_t)tier_block_index(TIER_X) * TIER_GPU_THREADS + tier_thread() : from + stride;
       s < job->segments.count; s += stride)
    if (!job->count || tier_offset(job, s) == tier_offset(job, s + 1)) return s;
  return -1;
}

TIER_DEVICE bool tier_writes_empties(const tier_gpu_args *args, const tier_tile *tile) {
  const tier_job *job = &args->job;
  return tile->has_empties && !tile->refused && !job->scan && job->out.data && !tier_is_surveyed_by_runs(job);
}

/* Copies the key of a segment that starts at `begin`, if the caller wants it. */
TIER_DEVICE void tier_put_key(const tier_job *job, int64_t segment, int64_t begin) {
  int size = job->segments.mark_size;
  if (job->segments.out_keys)
    tier_write_bits(job->segments.out_keys + segment * size, size,
                    tier_read_bits(job->segments.marks + begin * size, size));
}

#endif
