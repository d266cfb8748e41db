/* Template: the calls of block.h for several items in each thread, for tiles, and for ranges. */

/* Whether there are operands, and a sweep can take the threads' items as they lie in registers. */
TIER_CALL bool TIER_NAMED(fits_registers)(tier_block block, int count) {
  return block.valid > 0 && count <= TIER_REGISTER_ITEMS &&
         (tier_is_power_of_two(count) || TIER_NAMED(traits)().regroups);
}

/* Copies the items to `swept`, and sweeps them there. */
TIER_CALL TIER_NAMED(ends) TIER_NAMED(sweep_items)(tier_block block, const TIER_TYPE *items, int count,
                                                   TIER_NAMED(tile) tile, TIER_TYPE *swept) {
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) swept[i] = TIER_NAMED(admit)(items[i]);
  if (TIER_NAMED(traits)().regroups) return TIER_NAMED(sweep_regrouped)(block, swept, count, tile);
  if (tier_is_power_of_two(count)) return TIER_NAMED(block_sweep)(block, swept, count, tile);
  return TIER_NAMED(sweep_staged)(block, swept, count);
}

/* Writes the results. prefixes[i] is the raw value before item i, and `total` the result of all operands. */
TIER_CALL void TIER_NAMED(write_items)(const TIER_TYPE *prefixes, bool has_first, int count, int valid, TIER_TYPE total,
                                       TIER_TYPE *inclusive, TIER_TYPE *exclusive) {
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) {
    if (inclusive) inclusive[i] = i < valid ? TIER_NAMED(result)(prefixes[i + 1], true) : total;
    if (exclusive) exclusive[i] = i < valid ? TIER_NAMED(result)(prefixes[i], i > 0 || has_first) : total;
  }
}

/* Puts `init` before the prefixes of a sweep, and writes the results. */
TIER_CALL void TIER_NAMED(finish_items)(tier_block block, TIER_TYPE *prefixes, TIER_NAMED(ends) ends, int count,
                                        const TIER_TYPE *init, TIER_TYPE *inclusive, TIER_TYPE *exclusive) {
  int valid = tier_own_items(block, count), first = block.rank == 0;
  TIER_TYPE total = ends.aggregate;
  prefixes[0] = ends.before;
  if (init) {
    TIER_TYPE start = TIER_NAMED(admit)(*init);
    TIER_NAMED(prepend)(false, start, prefixes, 1, valid > 0 && !first);
    TIER_NAMED(prepend)(false, start, prefixes + 1, count, valid);
    if (first) prefixes[0] = start;
    total = TIER_NAMED(combine)(start, total);
  }
  TIER_NAMED(write_items)
  (prefixes, init || !first, count, valid, TIER_NAMED(result)(total, true), inclusive, exclusive);
}

/* Whether sweep_items() can take a tile that stands alone. */
TIER_CALL bool TIER_NAMED(can_sweep)(tier_block block, int count) {
  return TIER_NAMED(fits_registers)(block, count) ||
         (block.valid > 0 && tier_can_stage(block, count, sizeof(TIER_TYPE), alignof(TIER_TYPE)));
}

TIER_CALL TIER_TYPE TIER_NAMED(block_scan_items)(tier_block block, const TIER_TYPE *items, int count,
                                                 const TIER_TYPE *init, TIER_TYPE *inclusive, TIER_TYPE *exclusive) {
  tier_require(block.site, count > 0, "each thread must hold at least one item");
  if (TIER_NAMED(can_sweep)(block, count)) {
    TIER_TYPE prefixes[TIER_REGISTER_ITEMS + 1];
    TIER_NAMED(ends) ends = TIER_NAMED(sweep_items)(block, items, count, TIER_NAMED(tile_of)(NULL, 0), prefixes + 1);
    TIER_NAMED(finish_items)(block, prefixes, ends, count, init, inclusive, exclusive);
    return TIER_NAMED(result)(ends.aggregate, true);
  }
  TIER_SHARED(TIER_NAMED(carry), carry, 1);
  TIER_NAMED(carry_start)(block, carry, init);
  TIER_NAMED(scan_in_shared)(block, carry, items, count, inclusive, exclusive);
  if (carry->position == 0) return TIER_NAMED(nothing)();
  return TIER_NAMED(result)(TIER_NAMED(carry_prefix)(carry, NULL, carry->position), true);
}

TIER_CALL TIER_TYPE TIER_NAMED(block_reduce_items)(tier_block block, const TIER_TYPE *items, int count) {
  if (count < 1 || !TIER_NAMED(fits_registers)(block, count))
    return TIER_NAMED(block_scan_items)(block, items, count, NULL, NULL, NULL);
  TIER_TYPE own[TIER_REGISTER_ITEMS];
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) own[i] = TIER_NAMED(admit)(items[i]);
  TIER_TYPE total = TIER_NAMED(thread_total)(own, count, tier_own_items(block, count));
  return TIER_NAMED(result)(TIER_NAMED(block_total)(tier_block_by_thread(block, count), total), true);
}

/* Scans a tile that fits registers and is an aligned block of its carry, or the last and the start of one. */
TIER_CALL void TIER_NAMED(scan_aligned)(tier_block block, TIER_NAMED(tile) tile, const TIER_TYPE *items, int count,
                                        TIER_TYPE *inclusive, TIER_TYPE *exclusive) {
  TIER_NAMED(carry) *carry = tile.carry;
  int64_t position = carry->position;
  TIER_TYPE prefixes[TIER_REGISTER_ITEMS + 1], earlier = carry->total;
  prefixes[0] = TIER_NAMED(sweep_items)(block, items, count, tile, prefixes + 1).before;
  int valid = tier_own_items(block, count), has_before = valid > 0 && block.rank > 0;
  if (exclusive) TIER_NAMED(prepend_blocks)(carry->blocks, position, prefixes, 1, has_before);
  TIER_NAMED(prepend_blocks)(carry->blocks, position, prefixes + 1, count, valid);
  if (carry->has_init) {
    if (exclusive) TIER_NAMED(prepend)(false, carry->init, prefixes, 1, has_before);
    TIER_NAMED(prepend)(false, carry->init, prefixes + 1, count, valid);
  }
  if (block.rank == 0) prefixes[0] = earlier;
  bool has_first = block.rank > 0 || position > 0 || carry->has_init;
  TIER_NAMED(write_items)(prefixes, has_first, count, valid, TIER_NAMED(carry_result)(carry), inclusive, exclusive);
}

TIER_CALL TIER_TYPE TIER_NAMED(block_scan_tile)(tier_block block, TIER_NAMED(carry) * carry, const TIER_TYPE *items,
                                                int count, TIER_TYPE *inclusive, TIER_TYPE *exclusive) {
  tier_require(block.site, count > 0, "each thread must hold at least one item");
  int valid = tier_block_items(block, count);
  if (TIER_NAMED(fits_registers)(block, count) && tier_is_power_of_two(valid) && (carry->position & (valid - 1)) == 0)
    TIER_NAMED(scan_aligned)
  (block, TIER_NAMED(tile_of)(carry, tier_high_bit(valid)), items, count, inclusive, exclusive);
  else TIER_NAMED(scan_in_shared)(block, carry, items, count, inclusive, exclusive);
  return TIER_NAMED(carry_result)(carry);
}

TIER_CALL TIER_TYPE TIER_NAMED(block_reduce_tile)(tier_block block, TIER_NAMED(carry) * carry, const TIER_TYPE *items,
                                                  int count) {
  return TIER_NAMED(block_scan_tile)(block, carry, items, count, NULL, NULL);
}

/* Each whole wave takes an aligned block of the range, so the only barriers are those that join the waves. */
TIER_CALL TIER_TYPE TIER_NAMED(block_reduce_map)(tier_block block, TIER_NAMED(map) map, const void *context,
                                                 int64_t length) {
  TIER_NAMED(source) source = {map, context};
  block.valid = INT32_MAX;
  int waves = tier_whole_waves(block.threads), index = tier_whole_waves(block.rank);
  int level = tier_share_level(length, waves);
  int64_t first = (int64_t)index << level, share = (int64_t)1 << level;
  if (share > length - first) share = length - first;
  TIER_TYPE total = TIER_NAMED(nothing)();
  if (share > 0 && waves > 0)
    total = TIER_NAMED(range_total)(tier_full_group(block.site, tier_wave_size()), source, first, share);
  else if (share > 0)
    total = TIER_NAMED(range_total)(tier_block_wave(block), source, first, share);
  int used = length > 0 ? (int)((length - 1) >> level) + 1 : 0;
  return TIER_NAMED(result)(TIER_NAMED(join_waves)(block, used, total), length > 0);
}

TIER_CALL TIER_TYPE TIER_NAMED(block_reduce_range)(tier_block block, const TIER_TYPE *in, int64_t length) {
  return TIER_NAMED(block_reduce_map)(block, NULL, in, length);
}

TIER_CALL TIER_TYPE TIER_NAMED(block_scan_map)(tier_block block, TIER_NAMED(map) map, const void *context,
                                               int64_t length, TIER_TYPE *out) {
  TIER_NAMED(source) source = {map, context};
  TIER_SHARED(TIER_NAMED(carry), carry, 1);
  block.valid = INT32_MAX;
  TIER_NAMED(carry_start)(block, carry, NULL);
  int level = tier_high_bit((int64_t)block.threads * TIER_RANGE_ITEMS), size = 1 << level;
  for (int64_t first = 0; first < length; first += size) {
    block.valid = length - first < size ? (int)(length - first) : size;
    int valid = tier_own_items(block, TIER_RANGE_ITEMS);
    int64_t own = first + (int64_t)block.rank * TIER_RANGE_ITEMS;
    TIER_TYPE items[TIER_RANGE_ITEMS];
    TIER_NAMED(load_row)(source, own, valid, items);
    TIER_NAMED(block_sweep)(block, items, TIER_RANGE_ITEMS, TIER_NAMED(tile_of)(carry, level));
    TIER_NAMED(prepend_blocks)(carry->blocks, first, items, TIER_RANGE_ITEMS, valid);
    TIER_NAMED(store_row)(items, valid, out, own);
  }
  tier_block_barrier_at(block.site, block.valid);
  return TIER_NAMED(carry_result)(carry);
}

TIER_CALL TIER_TYPE TIER_NAMED(block_scan_range)(tier_block block, const TIER_TYPE *in, int64_t length,
                                                 TIER_TYPE *out) {
  return TIER_NAMED(block_scan_map)(block, NULL, in, length, out);
}
