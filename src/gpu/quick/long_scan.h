/* Template: the quick scan for long vectors. A tile spends most of its life waiting for its prefix, so the speed
 * depends on how many bytes a multiprocessor can hold meanwhile, and on how soon a tile has its total. Each team
 * therefore holds two parts: one in shared memory, as a row for each lane, and one parked in registers, where it is
 * also totalled. Teams meet only to look back. */

enum { TIER_OWN(runs_in_row) = TIER_QUICK_ROW_CHUNKS / TIER_OWN(run_chunks) };

typedef struct {
  tier_chunk rows[TIER_LONG_PARTS / 2][TIER_ROOM_FOR(TIER_PART_BYTES / TIER_CHUNK)];
  alignas(TIER_CHUNK) TIER_TYPE parts[TIER_LONG_PARTS]; /* their totals */
  TIER_OWN(tile_blocks) earlier;
  tier_ticket ticket;
} TIER_OWN(long_shared);

#include "gpu/quick/resume.h"

/* A loop has no way to index registers, so the two below move a row's runs along as they go. */
TIER_DEVICE void TIER_OWN(drop_runs)(TIER_TYPE *runs, int count) {
  TIER_GPU_UNROLL
  for (int r = count; r < TIER_OWN(runs_in_row); r++) runs[r - count] = runs[r];
}

TIER_DEVICE void TIER_OWN(total_runs)(const tier_form *form, int type, const tier_chunk *row, TIER_TYPE *runs) {
  const int at_once = tier_runs_at_once(type, false);
  TIER_NO_UNROLL
  for (int r = 0; r < TIER_OWN(runs_in_row); r += at_once) {
    TIER_OWN(drop_runs)(runs, at_once);
    TIER_GPU_UNROLL
    for (int i = 0; i < at_once; i++, row += TIER_OWN(run_chunks)) {
      uint32_t words[TIER_OWN(run_words)];
      tier_open_chunks(words, row, TIER_OWN(run_chunks));
      runs[TIER_OWN(runs_in_row) - at_once + i] =
          TIER_OWN(packed_total)(form, type, words, (int)sizeof words / tier_size_of(type), 0);
    }
  }
}

/* Takes the prefix after each run. */
TIER_DEVICE void TIER_OWN(scan_runs)(const tier_quick_args *args, int type, tier_chunk *row, TIER_TYPE *runs,
                                     TIER_OWN(around) around) {
  const int at_once = tier_runs_at_once(type, true), count = 4 * TIER_OWN(run_words) / tier_size_of(type);
  TIER_NO_UNROLL
  for (int r = 0; r < TIER_OWN(runs_in_row); r += at_once, row += (ptrdiff_t)at_once * TIER_OWN(run_chunks)) {
    uint32_t words[TIER_MOST_RUNS_AT_ONCE * TIER_OWN(run_words)];
    tier_open_chunks(words, row, at_once * TIER_OWN(run_chunks));
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i < at_once; i++) {
      around.after = runs[i];
      TIER_OWN(scan_packed)(&args->form, type, words + i * TIER_OWN(run_words), count, around, args->exclusive);
      around.before = around.first = around.after;
    }
    tier_close_chunks(row, words, at_once * TIER_OWN(run_chunks));
    TIER_OWN(drop_runs)(runs, at_once);
  }
}

/* Brings in both parts, and returns the total of the parked one. As in the short scan, the tree runs on over whatever
 * lies past the end. */
TIER_DEVICE TIER_TYPE TIER_OWN(load_parts)(const tier_long_args *args, tier_long_tile tile, tier_chunk *rows,
                                           tier_chunk *parked) {
  const tier_part first = tier_part_of(tile, 0), second = tier_part_of(tile, 1);
  const char *in = args->common.in;
  if (tier_is_direct(in, first) && tier_is_direct(in, second)) {
    tier_park_part(parked, in + second.offset);
    tier_start_part(rows, in + first.offset);
  } else {
    TIER_OWN(load_part)(args, rows, second);
    tier_park_rows(parked, rows);
    tier_wave_barrier(tier_team().members);
    TIER_OWN(load_part)(args, rows, first);
  }
  uint32_t words[TIER_QUICK_ROW_CHUNKS * TIER_CHUNK_WORDS];
  tier_open_chunks(words, parked, TIER_QUICK_ROW_CHUNKS);
  TIER_TYPE totals[TIER_QUICK_ROW_CHUNKS] = {0};
  TIER_SWITCH_TYPE(args->common.form.in_type, TIER_OWN(scanned_types),
                   TIER_OWN(chunk_totals)(&args->common.form, type, words, TIER_QUICK_ROW_CHUNKS, totals))
  TIER_TYPE total = TIER_OWN(team_total)(totals, TIER_QUICK_ROW_CHUNKS);
  tier_await_copies();
  return total;
}

/* After a barrier: the tree over the parts' totals, as run_up leaves it. */
TIER_DEVICE void TIER_OWN(parts_up)(const TIER_OWN(long_shared) * shared, TIER_TYPE *parts) {
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_LONG_PARTS; i++) parts[i] = shared->parts[i];
  TIER_OWN(run_up)(parts, TIER_LONG_PARTS, TIER_LONG_PARTS);
}

/* Sets the prefixes before this team's parts, between them, and after them. */
TIER_DEVICE void TIER_OWN(find_bounds)(const tier_quick_args *args, TIER_OWN(long_shared) * shared,
                                       const tier_quick_chain *chain, int team, TIER_TYPE *bounds) {
  TIER_TYPE parts[TIER_LONG_PARTS];
  tier_block_barrier();
  TIER_OWN(parts_up)(shared, parts);
  TIER_OWN(around) tile = TIER_OWN(quick_look_back)(args, chain, &shared->earlier, team, parts[TIER_LONG_PARTS - 1]);
  TIER_OWN(parts_up)(shared, parts); /* again, since the look-back has no registers to spare */
  TIER_OWN(run_down)(parts, TIER_LONG_PARTS, TIER_LONG_PARTS, TIER_OWN(prefix_of)(tile.before, true), tile.after);
  TIER_GPU_UNROLL
  for (int first = 0; first < TIER_LONG_PARTS; first += 2) {
    TIER_GPU_UNROLL
    for (int i = 0; i < 3; i++)
      if (!first || first == 2 * team) bounds[i] = first + i ? parts[first + i - 1] : tile.before;
  }
}

TIER_KERNEL_RESIDENT(TIER_OWN(long_scan), tier_long_args, args, TIER_GPU_THREADS, TIER_LONG_RESIDENT) {
  TIER_SHARED(TIER_OWN(long_shared), shared, 1);
  const tier_quick_args *common = &args->common;
  const tier_group team = tier_team();
  tier_prefetch_ahead(common, TIER_LONG_TILE_BYTES);
  const tier_ticket ticket = tier_share_ticket(tier_draw_ticket(common), &shared->ticket);
  const tier_quick_chain chain = tier_quick_chain_of(common, ticket, args->first_tile);
  if (!ticket.number) TIER_OWN(post_earlier_totals)(args, &chain);

  const tier_long_tile tile = tier_long_tile_of(args, ticket);
  tier_chunk *rows = shared->rows[tile.team];
  tier_chunk *row = tier_chunk_in_rows(rows, team.rank * TIER_QUICK_ROW_CHUNKS), parked[TIER_QUICK_ROW_CHUNKS];
  TIER_TYPE parked_total = TIER_OWN(load_parts)(args, tile, rows, parked);
  if (!team.rank) shared->parts[tier_part_of(tile, 1).index] = parked_total;
  TIER_TYPE bounds[3] = {0};
  TIER_NO_UNROLL
  for (int half = 0; half < 2; half++) {
    tier_wave_barrier(team.members);
    TIER_TYPE runs[TIER_OWN(runs_in_row)] = {0}, *row_total = &runs[TIER_OWN(runs_in_row) - 1];
    TIER_SWITCH_TYPE(common->form.in_type, TIER_OWN(scanned_types),
                     TIER_OWN(total_runs)(&common->form, type, row, runs))
    TIER_OWN(run_up)(runs, TIER_OWN(runs_in_row), TIER_OWN(runs_in_row));
    TIER_OWN(warp_tree) tree;
    TIER_OWN(warp_climb)(team, *row_total, &tree);
    const bool is_last_lane = team.rank == TIER_QUICK_TEAM - 1;
    if (!half) {
      if (is_last_lane) shared->parts[tier_part_of(tile, 0).index] = tree.own;
      TIER_OWN(find_bounds)(common, shared, &chain, tile.team, bounds);
    }
    const tier_part part = tier_part_of(tile, half);
    TIER_OWN(leave_ending)(args, shared, rows, part, *row_total);

    TIER_PREFIX before = TIER_OWN(warp_down)(team, &tree, bounds[0], true);
    TIER_TYPE after = is_last_lane ? bounds[1] : TIER_OWN(warp_down_inclusive)(team, &tree, bounds[0], true);
    TIER_OWN(run_down)(runs, TIER_OWN(runs_in_row), TIER_OWN(runs_in_row), before, after);
    bool is_first = !chain.index && !part.index && !team.rank;
    TIER_OWN(around) around = {before.value, after, is_first ? TIER_OWN(quick_start)(common) : before.value};
    TIER_SWITCH_TYPE(common->form.in_type, TIER_OWN(scanned_types),
                     TIER_OWN(scan_runs)(common, type, row, runs, around))
    tier_wave_barrier(team.members);
    tier_store_part(common->out, rows, part);
    if (half) break;
    tier_wave_barrier(team.members);
    tier_unpark(rows, parked);
    bounds[0] = bounds[1];
    bounds[1] = bounds[2];
  }
  tier_return_ticket(common, ticket);
}
