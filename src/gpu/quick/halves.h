/* How the long scan moves the two halves of its tile. The whole block makes each call. */
#ifndef TIERFOLD_GPU_QUICK_HALVES_H
#define TIERFOLD_GPU_QUICK_HALVES_H

#include "gpu/quick/rows.h"

enum {
  TIER_HALF_BYTES = TIER_LONG_TILE_BYTES / 2,
  TIER_LONG_RESIDENT = 4 /* a half takes 64 registers of each thread, and this leaves it as many again */
};
static_assert(TIER_ROW_CHUNKS * TIER_CHUNK * TIER_GPU_THREADS == TIER_HALF_BYTES, "a row for each thread");

/* A thread reads several runs at once where its registers allow, since each trip to shared memory queues behind the
 * other blocks' traffic. Narrow items have work enough in one. */
enum { TIER_MOST_RUNS_AT_ONCE = 4 };

TIER_DEVICE int tier_runs_at_once(int type, bool scans) {
  int size = tier_size_of(type);
  return size < 4 ? 1 : TIER_MOST_RUNS_AT_ONCE / (size / 4) / (scans ? 2 : 1);
}

/* The ticket will be near the block's index, and whichever block gets the tile needs it soon. */
TIER_DEVICE void tier_prefetch_long_tile(const tier_quick_args *args) {
  int64_t begin = ((int64_t)tier_block_index(TIER_X) + args->ahead) * TIER_LONG_TILE_BYTES;
  int64_t end = tier_least(begin + TIER_LONG_TILE_BYTES, args->count * args->in_size);
  if (begin < end) tier_prefetch_range(args->in + begin, args->in + end, (uintptr_t)args->in % TIER_CHUNK == 0);
}

/* Registers are scarce, so these work everything out afresh from the ticket in shared memory. */

TIER_DEVICE int64_t tier_half_begin(const tier_ticket *ticket, int half) {
  return (2 * (int64_t)ticket->number + half) * TIER_HALF_BYTES;
}

TIER_DEVICE int tier_half_bytes(const tier_quick_args *args, const tier_ticket *ticket, int half) {
  int64_t left = args->count * args->in_size - tier_half_begin(ticket, half);
  return left < 0 ? 0 : (int)tier_least(left, TIER_HALF_BYTES);
}

TIER_DEVICE void tier_load_half(tier_chunk *rows, const tier_quick_args *args, const tier_ticket *ticket, int half,
                                bool may_be_narrow) {
  tier_load_rows(rows, args->in + tier_half_begin(ticket, half), tier_half_bytes(args, ticket, half),
                 tier_rows_of(TIER_GPU_THREADS, TIER_HALF_BYTES, true), may_be_narrow);
}

TIER_DEVICE void tier_store_half(tier_chunk *rows, const tier_quick_args *args, const tier_ticket *ticket, int half,
                                 bool may_be_narrow) {
  tier_store_rows(args->out + tier_half_begin(ticket, half), rows, tier_half_bytes(args, ticket, half),
                  tier_rows_of(TIER_GPU_THREADS, TIER_HALF_BYTES, true), may_be_narrow);
}

TIER_DEVICE bool tier_can_park(const tier_quick_args *args, const tier_ticket *ticket) {
  return tier_half_bytes(args, ticket, 1) == TIER_HALF_BYTES && (uintptr_t)args->in % TIER_CHUNK == 0;
}

/* Loads the second half straight to registers, if it can. */
TIER_DEVICE void tier_park(tier_chunk *parked, const tier_quick_args *args, const tier_ticket *ticket) {
  const tier_chunk nothing = {0, 0, 0, 0};
  if (tier_can_park(args, ticket)) {
    const tier_chunk *from = (const tier_chunk *)(args->in + tier_half_begin(ticket, 1)) + tier_thread();
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i < TIER_ROW_CHUNKS; i++) parked[i] = tier_load_last(from + i * TIER_GPU_THREADS);
  } else {
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_ROW_CHUNKS; i++) parked[i] = nothing;
  }
}

TIER_DEVICE void tier_swap_parked(tier_chunk *parked, tier_chunk *rows) {
  rows += tier_thread() + tier_thread() / TIER_ROW_CHUNKS;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_ROW_CHUNKS; i++, rows += TIER_GPU_THREADS + TIER_GPU_THREADS / TIER_ROW_CHUNKS) {
    tier_chunk other = *rows;
    *rows = parked[i];
    parked[i] = other;
  }
}

#endif
