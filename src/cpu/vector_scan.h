/* Scans, as a part of vector_template.h.
 *
 * The groups of a tile go up, and keep their left children. Their roots are scanned as a shorter array, and the
 * groups come down. Each lane of a root is a block by itself, so a group may start at any multiple of RADIX items,
 * and a tile's last group overlaps the one before it where the items run out. */

/* Writes a group's outputs, from the prefixes before and after each lane of its root. A node's
 * left child ends where its right child begins, so both kinds of scan take one operation a node. */
TIER_INLINE void TIER_OWN(down)(const TIER_TYPE *prefixes, const VECTOR *lefts, TIER_TYPE *y, bool exclusive) {
  VECTOR before[RADIX] = {PERMUTE(order, STAGES - 1, TIER_OWN(load)(prefixes, 0))};
  VECTOR after[RADIX] = {PERMUTE(order, STAGES - 1, TIER_OWN(load)(prefixes + 1, 0))};
  TIER_UNROLL
  for (int stage = STAGES - 1; stage >= 0; stage--) {
    ptrdiff_t parents = RADIX >> (stage + 1);
    TIER_UNROLL
    for (ptrdiff_t i = parents - 1; i >= 0; i--) {
      VECTOR middle = TIER_OWN(lanewise)(before[i], lefts[parents + i]);
      before[2 * i + 1] = SHUFFLE(zip, stage, true, before[i], middle);
      before[2 * i] = SHUFFLE(zip, stage, false, before[i], middle);
      after[2 * i + 1] = SHUFFLE(zip, stage, true, middle, after[i]);
      after[2 * i] = SHUFFLE(zip, stage, false, middle, after[i]);
    }
  }
  TIER_UNROLL
  for (ptrdiff_t i = 0; i < RADIX; i++) TIER_OWN(store)(y, i, exclusive ? before[i] : after[i]);
}

TIER_OUTLINE void TIER_OWN(vector_scan)(tier_carry *carry, int unit, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                        tier_scan_mode mode);

/* Groups of one tile come down while those of the next go up, so that loads and stores overlap as they do in a copy.
 * Each takes the place of the other's left children. */
TIER_INLINE void TIER_OWN(sweep_as)(bool exclusive, const tier_sweep *sweep) {
  const TIER_TYPE *x = sweep->in, *prefixes = sweep->prefixes;
  TIER_TYPE *y = sweep->out, *roots = sweep->roots;
  VECTOR *lefts = sweep->lefts;
  tier_sender *sender = sweep->sender;
  const bool prefetch = sweep->prefetch;
  for (ptrdiff_t falling = sweep->falling, rising = sweep->rising; falling > 0 || rising > 0; lefts += RADIX) {
    if (falling-- > 0) {
      TIER_OWN(down)(prefixes, lefts, y, exclusive);
      if (sender) {
        tier_send(sender, y);
      } else {
        tier_prefetch_near(y, TIER_NEAR_AHEAD, GROUP_BYTES);
        if (prefetch) tier_prefetch(y, TIER_FAR_AHEAD, GROUP_BYTES);
      }
      prefixes += LANES;
      y += GROUP;
    }
    if (rising-- > 0) {
      if (prefetch) tier_prefetch(x, TIER_FAR_AHEAD, GROUP_BYTES);
      TIER_OWN(store)(roots, 0, TIER_OWN(up)(x, true, lefts));
      roots += LANES;
      x += GROUP;
    }
  }
}

TIER_OUTLINE void TIER_OWN(sweep)(bool exclusive, const tier_sweep *sweep) {
  if (exclusive)
    TIER_OWN(sweep_as)(true, sweep);
  else
    TIER_OWN(sweep_as)(false, sweep);
}

/* Scans a multiple of RADIX items, at least a group. */
TIER_OUTLINE void TIER_OWN(scan_tiles)(tier_carry *carry, int unit, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                       tier_scan_mode mode) {
  const ptrdiff_t tile = TIER_TILE_BYTES / sizeof *x;
  const ptrdiff_t groups = (count < tile + GROUP ? count : tile + GROUP) / GROUP;
  VECTOR lefts[groups * RADIX], last_lefts[RADIX];
  alignas(TIER_VECTOR_BYTES) TIER_TYPE roots[(groups + 1) * LANES], prefixes[(groups + 1) * LANES + 1];
  alignas(TIER_VECTOR_BYTES) TIER_TYPE waiting[mode.bypass_cache ? (groups + 1) * GROUP : 1];

  bool has_nans = false;
  for (ptrdiff_t falling = 0, rising;; y += falling, x += rising, count -= rising, falling = rising) {
    /* Tiles end where blocks do, since that keeps their roots whole groups too. */
    rising = tile - ((carry->count >> unit) & (tile - 1));
    if (rising < GROUP) rising = GROUP;
    if (count - rising < GROUP) rising = count;

    TIER_TYPE *results = mode.bypass_cache ? waiting : y;
    tier_sender sender = tier_start_sending(y, results);
    TIER_OWN(sweep)
    (mode.exclusive, &(tier_sweep){falling / GROUP, prefixes, results, rising / GROUP, x, roots, lefts,
                                   mode.bypass_cache && !has_nans ? &sender : NULL, mode.prefetch});
    if ((falling | rising) % GROUP) {
      ptrdiff_t down = falling % GROUP ? falling - GROUP : 0, up = rising % GROUP ? rising - GROUP : 0;
      TIER_OWN(sweep)
      (mode.exclusive, &(tier_sweep){down > 0, prefixes + down / RADIX, results + down, up > 0, x + up,
                                     roots + up / RADIX, last_lefts, NULL, false});
    }
    for (ptrdiff_t at = 0; has_nans && at < falling; at += LANES) {
      TIER_TYPE *some = results + (at < falling - LANES ? at : falling - LANES);
      TIER_OWN(store)(some, 0, TIER_OWN(outputs)(TIER_OWN(load)(some, 0)));
    }
    if (mode.bypass_cache && falling) tier_finish_sending(&sender, results + falling);
    if (!rising) break;

    ptrdiff_t blocks = rising >> STAGES;
    TIER_OWN(vector_scan)(carry, unit + STAGES, roots, prefixes, blocks, (tier_scan_mode){true, false, false});
    prefixes[blocks] = ((const TIER_TYPE *)carry->slots)[tier_prefix_slot(carry->count)];
    has_nans = !TIER_OWN(is_ordinary)(prefixes[blocks]);
  }
  if (mode.bypass_cache) tier_fence_stores();
}

/* As scalar_scan, which it uses at the ragged ends. */
TIER_OUTLINE void TIER_OWN(vector_scan)(tier_carry *carry, int unit, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                        tier_scan_mode mode) {
  int64_t done = -(carry->count >> unit) & (RADIX - 1);
  int64_t middle = (count - done) & -RADIX;
  if (middle < GROUP) {
    TIER_OWN(ragged_scan)(carry, unit, x, y, count, mode.exclusive);
    return;
  }
  if (done) TIER_OWN(scalar_scan)(carry, unit, x, y, done, mode.exclusive);
  TIER_OWN(scan_tiles)(carry, unit, x + done, y + done, middle, mode);
  done += middle;
  if (done < count) TIER_OWN(scalar_scan)(carry, unit, x + done, y + done, count - done, mode.exclusive);
}
