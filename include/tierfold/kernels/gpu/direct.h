/* Template: the reduce of whole lines, straight from global memory. It has the tiles of tiles.h, but nothing is staged.
 * So a part may be long, and a multiprocessor has room for more warps. A warp has a crew for each line of its panel. */

typedef struct {
  alignas(64) char values[2][TIER_OWN(value_size)];
  tier_direct_args common;
} TIER_OWN(direct_args);

TIER_DEVICE void TIER_OWN(put_total)(const TIER_OWN(direct_args) * own, uint32_t line, TIER_ITEM total) {
  const tier_direct_args *args = &own->common;
  const tier_element_grid to = tier_one_element(tier_start_of_line(&args->out, line));
  if (args->has_init) total = TIER_OWN(join)(*(const TIER_ITEM *)own->values[0], total);
  const TIER_OWN(output) result = TIER_OWN(output_of)(&args->form, total, args->items);
  TIER_OWN(write_grid)(args->out.type, &to, 1, 1, &result);
}

/* `is_dense` is a constant. */
TIER_DEVICE void TIER_OWN(take_direct_tile)(const TIER_OWN(direct_args) * own, bool is_dense) {
  TIER_SHARED(TIER_OWN(direct_room), rooms, TIER_OWN(warps));
  TIER_SHARED(tier_ticket, shared_ticket, 1);
  TIER_SHARED(TIER_ITEM, warps, TIER_OWN(is_fed) ? (TIER_OWN(warps) + 1) * TIER_WARP : 1);
  if (!TIER_OWN(is_fed)) return;
  const tier_direct_args *args = &own->common;
  const int warp = tier_warp_in_block(), column_level = TIER_WARP_LEVEL - args->crew_level;
  const tier_crew crew = tier_crew_of(args->crew_level, !is_dense && args->side_by_side);
  const tier_ticket ticket = tier_share_ticket(&args->ledger, args->tiles, shared_ticket);
  const uint32_t index = tier_narrow_quotient(ticket.number, args->by_across),
                 turn = ticket.number - index * args->across;
  const int warps_level = args->line_level - args->part_level; /* of a line */
  const int lines_level = TIER_OWN(warps_level) - warps_level + column_level,
            tile_level = args->part_level + TIER_OWN(warps_level);
  const uint32_t first_line = turn << lines_level;
  const int64_t first_item = (int64_t)index << tile_level;
  const int lines = tier_fewer((int)(args->lines - first_line), 1 << lines_level),
            live = (int)tier_least(args->items - first_item, 1 << tile_level);
  const int panel = warp >> warps_level << column_level, start = tier_low_bits(warp, warps_level) << args->part_level;
  int line = panel + crew.number; /* of the tile, whose total this thread will have */
  const TIER_OWN(share) share = {args, NULL, first_line + (uint32_t)tier_fewer(line, lines - 1), first_item + start,
                                 tier_fewer(live - start, 1 << args->part_level)};
  TIER_ITEM total = TIER_OWN(blank)();
  if (share.live > 0 && panel < lines)
    total = is_dense ? TIER_OWN(total_dense)(&share, crew, &rooms[warp])
                     : TIER_OWN(total_gathered)(&share, crew, &rooms[warp]);

  bool has_result = !crew.member && line < lines;
  if (warps_level) {
    const uint32_t each = args->tiles_of_line;
    const tier_tile tile = {{0, 0, 0, index, turn * each}, 0, 0, 0, lines, live, ticket.tag, index + 1 == each};
    if (has_result) warps[(warp << column_level) + crew.number] = total;
    tier_block_barrier();
    if (warp << TIER_WARP_LEVEL >= lines && !TIER_OWN(joins_fan)(&tile, column_level)) return;
    total = TIER_OWN(join_lines)(warps, column_level, warps_level, lines, ((live - 1) >> args->part_level) + 1);
    line = tier_thread();
    has_result = (each == 1 ||
                  TIER_OWN(join_tiles)(&args->ledger, &tile, column_level, &total, warps + TIER_OWN(threads), warps)) &&
                 line < lines;
  }
  if (has_result) TIER_OWN(put_total)(own, first_line + (uint32_t)line, total);
}

#ifndef TIER_MIRRORED
TIER_KERNEL_RESIDENT(TIER_OWN(reduce_dense), TIER_OWN(direct_args), own, TIER_OWN(threads), TIER_OWN(resident_feeds)) {
  TIER_OWN(take_direct_tile)(own, true);
}

TIER_KERNEL_RESIDENT(TIER_OWN(reduce_gathered), TIER_OWN(direct_args), own, TIER_OWN(threads),
                     TIER_OWN(resident_gathers)) {
  TIER_OWN(take_direct_tile)(own, false);
}
#endif
