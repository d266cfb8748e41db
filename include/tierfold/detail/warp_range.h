/* Template: a group's reduce and scan of a range in memory. The lanes take rows of a few consecutive items each. */

typedef TIER_TYPE (*TIER_NAMED(map))(const void *context, int64_t index);

/* The items of a range: `map` of each index, or without one, the array that `context` points to. */
typedef struct {
  TIER_NAMED(map) map;
  const void *context;
} TIER_NAMED(source);

/* Reads a lane's items of one row, from `first`. Only `valid` are there. */
TIER_CALL void TIER_NAMED(load_row)(TIER_NAMED(source) source, int64_t first, int valid, TIER_TYPE *items) {
  const TIER_TYPE *array = (const TIER_TYPE *)source.context;
  if (!source.map && valid == TIER_RANGE_ITEMS && sizeof *items % 4 == 0 && (size_t)array % 16 == 0) {
    __builtin_memcpy((void *)items, __builtin_assume_aligned(array + first, 16), TIER_RANGE_ITEMS * sizeof *items);
    return;
  }
  __builtin_memset((void *)items, 0, TIER_RANGE_ITEMS * sizeof *items);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RANGE_ITEMS; i++)
    if (i < valid) items[i] = source.map ? TIER_NAMED(admit)(source.map(source.context, first + i)) : array[first + i];
}

/* The total of `length` items from `first`, which are at most TIER_RANGE_ROWS rows of a group of `lanes`. */
TIER_CALL TIER_TYPE TIER_NAMED(rows_total)(tier_group group, int lanes, TIER_NAMED(source) source, int64_t first,
                                           int length) {
  int row = lanes * TIER_RANGE_ITEMS, rows = 0;
  TIER_TYPE items[TIER_RANGE_ROWS][TIER_RANGE_ITEMS], totals[TIER_RANGE_ROWS];
  TIER_GPU_UNROLL
  for (int r = 0; r < TIER_RANGE_ROWS; r++) {
    int64_t own = first + (r * row + group.rank * TIER_RANGE_ITEMS);
    TIER_NAMED(load_row)(source, own, tier_lane_items(group, lanes, length - r * row), items[r]);
  }
  TIER_GPU_UNROLL
  for (int r = 0; r < TIER_RANGE_ROWS; r++) {
    int rest = length - r * row;
    totals[r] = TIER_NAMED(thread_total)(items[r], TIER_RANGE_ITEMS, tier_lane_items(group, lanes, rest));
    if (rest <= 0) continue;
    totals[r] = TIER_NAMED(warp_total)(tier_row_group(group, lanes, rest), totals[r]);
    rows++;
  }
  return TIER_NAMED(thread_total)(totals, TIER_RANGE_ROWS, rows);
}

/* The total of `length` items from `first`, in every member. There is at least one. */
TIER_CALL TIER_TYPE TIER_NAMED(range_total)(tier_group group, TIER_NAMED(source) source, int64_t first,
                                            int64_t length) {
  int lanes = tier_row_lanes(group), step = lanes * TIER_RANGE_ITEMS * TIER_RANGE_ROWS;
  TIER_TYPE low[TIER_RANGE_LOW_LEVELS], blocks[TIER_RANGE_LEVELS];
  __builtin_memset((void *)low, 0, sizeof low);
  for (int64_t steps = 0;; steps++, first += step, length -= step) {
    TIER_TYPE total = length >= step ? TIER_NAMED(rows_total)(group, lanes, source, first, step)
                                     : TIER_NAMED(rows_total)(group, lanes, source, first, (int)length);
    bool is_last = length <= step, climbs = true;
    if (is_last && !steps) return total;
    TIER_GPU_UNROLL
    for (int k = 0; k < TIER_RANGE_LOW_LEVELS; k++) {
      bool is_set = (int)steps >> k & 1;
      total = TIER_NAMED(join_if)(climbs && is_set, false, low[k], total, total);
      if (climbs && !is_set) low[k] = total;
      climbs = climbs && (is_set || is_last);
    }
    if (is_last) {
      TIER_NAMED(prepend_blocks)(blocks, steps >> TIER_RANGE_LOW_LEVELS, &total, 1, 1);
      return total;
    }
    if (climbs) TIER_NAMED(push_block)(blocks, steps >> TIER_RANGE_LOW_LEVELS, 0, total);
  }
}

TIER_CALL TIER_TYPE TIER_NAMED(warp_reduce_map)(tier_group group, TIER_NAMED(map) map, const void *context,
                                                int64_t length) {
  TIER_NAMED(source) source = {map, context};
  if (length <= 0) return TIER_NAMED(nothing)();
  if (group.full)
    return TIER_NAMED(result)(TIER_NAMED(range_total)(tier_full_group(group.site, group.width), source, 0, length),
                              true);
  return TIER_NAMED(result)(TIER_NAMED(range_total)(group, source, 0, length), true);
}

TIER_CALL TIER_TYPE TIER_NAMED(warp_reduce_range)(tier_group group, const TIER_TYPE *in, int64_t length) {
  return TIER_NAMED(warp_reduce_map)(group, NULL, in, length);
}

TIER_CALL void TIER_NAMED(store_row)(const TIER_TYPE *items, int valid, TIER_TYPE *out, int64_t first) {
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RANGE_ITEMS; i++)
    if (i < valid) out[first + i] = TIER_NAMED(result)(items[i], true);
}

TIER_CALL TIER_TYPE TIER_NAMED(warp_scan_map)(tier_group group, TIER_NAMED(map) map, const void *context,
                                              int64_t length, TIER_TYPE *out) {
  TIER_NAMED(source) source = {map, context};
  int lanes = tier_row_lanes(group), row = lanes * TIER_RANGE_ITEMS;
  TIER_TYPE blocks[TIER_RANGE_LEVELS], items[TIER_RANGE_ITEMS], total = TIER_NAMED(nothing)();
  for (int64_t rows = 0, first = 0; first < length; rows++, first += row) {
    int rest = length - first < row ? (int)(length - first) : row, valid = tier_lane_items(group, lanes, rest);
    int64_t own = first + (int64_t)group.rank * TIER_RANGE_ITEMS;
    tier_group readers = tier_row_group(group, lanes, rest);
    TIER_NAMED(load_row)(source, own, valid, items);
    TIER_NAMED(warp_sweep)(readers, items, TIER_RANGE_ITEMS, valid);
    total = TIER_NAMED(warp_last)(readers, TIER_NAMED(last_operand)(items, TIER_RANGE_ITEMS, valid));
    TIER_NAMED(prepend_blocks)(blocks, rows, items, TIER_RANGE_ITEMS, valid);
    TIER_NAMED(store_row)(items, valid, out, own);
    total = TIER_NAMED(result)(TIER_NAMED(push_block)(blocks, rows, 0, total), true);
  }
  tier_wave_barrier_at(group.site, group.members);
  return total;
}

TIER_CALL TIER_TYPE TIER_NAMED(warp_scan_range)(tier_group group, const TIER_TYPE *in, int64_t length, TIER_TYPE *out) {
  return TIER_NAMED(warp_scan_map)(group, NULL, in, length, out);
}
