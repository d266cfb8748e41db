/* Scans, as a part of vector_numbers.h.
 *
 * A group goes up and keeps its left children, its root is scanned as the lanes of a warp are, and it comes down: all
 * in registers. Only its total goes into the carry. The ragged ends are smaller blocks, which go the same way. */

/* Gives each lane the total of its block of 2^depth lanes, and keeps what it took from another at each stage. */
TIER_INLINE VECTOR TIER_OWN(lanes_up)(int depth, VECTOR v, VECTOR siblings[DEPTH]) {
  TIER_UNROLL
  for (int stage = 0; stage < DEPTH; stage++) {
    if (stage >= depth) break;
    siblings[stage] = PERMUTE(swap, 1 << stage, v);
    v = TIER_OWN(lanewise)(v, siblings[stage]);
  }
  return v;
}

/* The prefix before each lane. Its siblings to the left are the blocks that it needs. */
TIER_INLINE VECTOR TIER_OWN(lanes_down)(int depth, TIER_TYPE prefix, const VECTOR siblings[DEPTH]) {
  VECTOR before = TIER_OWN(splat)(prefix);
  TIER_UNROLL
  for (int stage = DEPTH - 1; stage >= 0; stage--)
    if (stage < depth)
      before = TIER_OWN(lanewise)(before, MIX(1 << stage, TIER_OWN(splat)(TIER_NEUTRAL), siblings[stage]));
  return before;
}

/* As push, for a carry that starts at 0, and whose slot 0 is neutral if it has no initial value. Returns the new
 * prefix. */
TIER_INLINE TIER_TYPE TIER_OWN(advance)(TIER_TYPE *slots, int64_t position, int level, TIER_TYPE total) {
  int64_t after = position + ((int64_t)1 << level);
  TIER_TYPE *block = slots + tier_block_slot(level);
  for (int64_t bits = position >> level; bits & 1; bits >>= 1, block += 2) total = TIER_COMBINE(*block, total);
  block[0] = total;
  return block[1] = TIER_COMBINE(slots[tier_prefix_slot(position & after)], total);
}

/* Gives the results of 2^stages vectors, from the prefixes before and after each lane of their root. A node's left
 * child ends where its right child begins, so both kinds of scan take one operation a node. */
TIER_INLINE void TIER_OWN(down_as)(bool exclusive, int stages, VECTOR first, VECTOR last, const VECTOR *lefts,
                                   VECTOR *results) {
  VECTOR before[RADIX] = {ORDER(stages, true, first)}, after[RADIX] = {ORDER(stages, true, last)};
  TIER_UNROLL
  for (int stage = stages - 1; stage >= 0; stage--) {
    const ptrdiff_t parents = 1 << stages >> (stage + 1);
    TIER_UNROLL
    for (ptrdiff_t i = parents - 1; i >= 0; i--)
      TIER_OWN(split_node)(stage, i, TIER_OWN(lanewise)(before[i], lefts[parents + i]), before, after);
  }
  const int leaves = 1 << stages;
  TIER_UNROLL
  for (int i = 0; i < leaves; i++) results[i] = exclusive ? before[i] : after[i];
}

TIER_INLINE void TIER_OWN(down_inclusive)(int stages, VECTOR prefixes, TIER_TYPE last, const VECTOR *lefts,
                                          VECTOR *results) {
#if TIER_VECTOR_BYTES == 64
  /* Each node ends where the next begins, and here one shuffle can take that into account. */
  if (stages) {
    const ptrdiff_t parents = 1 << stages >> 1;
    VECTOR before[RADIX];
    TIER_OWN(down_as)(true, stages - 1, prefixes, prefixes, lefts, before);
    before[parents] = TIER_OWN(splat)(last);
    TIER_UNROLL
    for (ptrdiff_t i = 0; i < parents; i++) {
      VECTOR middle = TIER_OWN(lanewise)(before[i], lefts[parents + i]);
      VECTOR wrapped = TIER_OWN(select)(TIER_OWN(lane_numbers)() == 0, before[i + 1], before[i]);
      results[2 * i] = SHUFFLE(zip_with_next, 0, false, middle, before[i]);
      results[2 * i + 1] = SHUFFLE(zip_with_next, 0, true, middle, wrapped);
    }
    return;
  }
#endif
  TIER_OWN(down_as)(false, stages, prefixes, SHIFT(prefixes, TIER_OWN(splat)(last)), lefts, results);
}

/* Writes them, where `last` is the prefix after them all. Each branch stores its own, which keeps them in registers. */
TIER_INLINE void TIER_OWN(down)(bool exclusive, int stages, VECTOR prefixes, TIER_TYPE last, const VECTOR *lefts,
                                TIER_TYPE *y) {
  VECTOR results[RADIX];
  if (exclusive) {
    TIER_OWN(down_as)(true, stages, prefixes, prefixes, lefts, results);
    TIER_OWN(store_nodes)(stages, y, results);
  } else {
    TIER_OWN(down_inclusive)(stages, prefixes, last, lefts, results);
    TIER_OWN(store_nodes)(stages, y, results);
  }
  if (__builtin_expect(!TIER_OWN(is_ordinary)(last), 0))
    for (int i = 0; i < 1 << stages; i++) TIER_OWN(store)(y, i, TIER_OWN(outputs)(TIER_OWN(load)(y, i)));
}

TIER_INLINE TIER_TYPE TIER_OWN(scan_tree)(TIER_TYPE prefix, int stages, const TIER_TYPE *x, TIER_TYPE *y,
                                          bool exclusive) {
  VECTOR nodes[RADIX], lefts[RADIX], siblings[DEPTH];
  TIER_OWN(load_nodes)(stages, x, nodes);
  TIER_TYPE total = TIER_OWN(lanes_up)(DEPTH, TIER_OWN(up)(stages, nodes, true, lefts), siblings)[0];
  VECTOR prefixes = TIER_OWN(lanes_down)(DEPTH, prefix, siblings);
  TIER_OWN(down)(exclusive, stages, prefixes, TIER_COMBINE(prefix, total), lefts, y);
  return total;
}

TIER_INLINE TIER_TYPE TIER_OWN(scan_few)(TIER_TYPE prefix, int level, const TIER_TYPE *x, TIER_TYPE *y,
                                         bool exclusive) {
  TIER_TYPE total = TIER_OWN(scan_inside)(prefix, level, x, y, exclusive);
  if (!exclusive) y[(1 << level) - 1] = TIER_OWN(output)(TIER_COMBINE(prefix, total));
  return total;
}

/* Scans a block that is smaller than a group, as if it ended no larger one, and returns its total. */
TIER_OUTLINE TIER_TYPE TIER_OWN(scan_block)(TIER_TYPE prefix, int level, const TIER_TYPE *x, TIER_TYPE *y,
                                            bool exclusive) {
  static_assert(STAGES == 3 && DEPTH <= 4, "each level has a line below");
  if (level == DEPTH) return TIER_OWN(scan_tree)(prefix, 0, x, y, exclusive);
  if (level == DEPTH + 1) return TIER_OWN(scan_tree)(prefix, 1, x, y, exclusive);
  if (level == DEPTH + 2) return TIER_OWN(scan_tree)(prefix, 2, x, y, exclusive);
  if (DEPTH > 3 && level == 3) return TIER_OWN(scan_few)(prefix, 3, x, y, exclusive);
  if (DEPTH > 2 && level == 2) return TIER_OWN(scan_few)(prefix, 2, x, y, exclusive);
  if (DEPTH > 1 && level == 1) return TIER_OWN(scan_few)(prefix, 1, x, y, exclusive);
  return TIER_OWN(scan_few)(prefix, 0, x, y, exclusive);
}

TIER_INLINE void TIER_OWN(widen_group)(int type, int size, const char *in, VECTOR nodes[RADIX]) {
  TIER_UNROLL
  for (ptrdiff_t i = 0; i < RADIX; i++)
    nodes[i] = (VECTOR)TIER_JOIN(tier_load_widened, TIER_WIDTH)(type, in + i * LANES * size);
}

/* Reads a group of inputs. `type` is one that tier_widens() allows, or TIER_NO_TYPE if they are items already. */
TIER_INLINE void TIER_OWN(read_group)(int type, const char *in, VECTOR nodes[RADIX]) {
  switch (type) {
#if !defined(TIER_ADDS) || !TIER_LOADS_WIDEN
#elif defined(TIER_CANONICAL) && TIER_WIDTH == 32
  case TIER_BF16: TIER_OWN(widen_group)(TIER_BF16, 2, in, nodes); break;
#elif defined(TIER_CANONICAL)
  case TIER_F32: TIER_OWN(widen_group)(TIER_F32, 4, in, nodes); break;
#else
  case TIER_I8: TIER_OWN(widen_group)(TIER_I8, 1, in, nodes); break;
  case TIER_U8: TIER_OWN(widen_group)(TIER_U8, 1, in, nodes); break;
  case TIER_I16: TIER_OWN(widen_group)(TIER_I16, 2, in, nodes); break;
  case TIER_U16: TIER_OWN(widen_group)(TIER_U16, 2, in, nodes); break;
#if TIER_WIDTH == 64
  case TIER_I32: TIER_OWN(widen_group)(TIER_I32, 4, in, nodes); break;
  case TIER_U32: TIER_OWN(widen_group)(TIER_U32, 4, in, nodes); break;
#endif
#endif
  default: TIER_OWN(load_nodes)(STAGES, in, nodes);
  }
}

#ifdef TIER_COSTLY

/* Scans RADIX groups at a time, if the position is a multiple of that, and returns how many items it did.
 * Their roots are a group too, so that few operations go to the lanes of one vector, where half are wasted. */
TIER_INLINE int64_t TIER_OWN(scan_groups_of_groups)(TIER_TYPE *slots, int64_t position, const TIER_TYPE *x,
                                                    TIER_TYPE *y, int64_t count, bool exclusive) {
  const int64_t step = RADIX * GROUP, whole = position % step ? 0 : count / step * step;
  for (int64_t at = 0; at < whole; at += step) {
    VECTOR nodes[RADIX], roots[RADIX], lefts[RADIX + 1][RADIX], siblings[DEPTH], prefixes[RADIX + 1];
    for (ptrdiff_t g = 0; g < RADIX; g++) {
      TIER_OWN(load_nodes)(STAGES, x + at + g * GROUP, nodes);
      roots[g] = TIER_OWN(up)(STAGES, nodes, true, lefts[g]);
    }
    TIER_TYPE total = TIER_OWN(lanes_up)(DEPTH, TIER_OWN(up)(STAGES, roots, true, lefts[RADIX]), siblings)[0];
    VECTOR top = TIER_OWN(lanes_down)(DEPTH, slots[tier_prefix_slot(position + at)], siblings);
    TIER_OWN(down_as)(true, STAGES, top, top, lefts[RADIX], prefixes);
    prefixes[RADIX] = TIER_OWN(splat)(TIER_OWN(advance)(slots, position + at, DEPTH + 2 * STAGES, total));
    for (ptrdiff_t g = 0; g < RADIX; g++)
      TIER_OWN(down)(exclusive, STAGES, prefixes[g], prefixes[g + 1][0], lefts[g], y + at + g * GROUP);
  }
  return whole;
}

#endif

/* Scans whole groups, from a position that is a multiple of one. With a sender, `y` is where they wait for it.
 * Each comes down after the next has gone up, which hides the long chain of operations at the top of its tree. */
TIER_OUTLINE void TIER_OWN(scan_groups)(TIER_TYPE *slots, int64_t position, const char *in, TIER_TYPE *y, int64_t count,
                                        tier_scan_mode mode, tier_sender *sender) {
#ifdef TIER_COSTLY
  const int64_t done =
      TIER_OWN(scan_groups_of_groups)(slots, position, (const TIER_TYPE *)in, y, count, mode.exclusive);
  position += done;
  in += done * (int64_t)sizeof *y;
  y += done;
  count -= done;
#endif
  const int type = mode.widening ? mode.widening->in_type : TIER_NO_TYPE;
  const int in_bytes = mode.widening ? (int)GROUP * tier_size_of(type) : GROUP_BYTES;
  TIER_TYPE prefix = slots[tier_prefix_slot(position)];
  VECTOR lefts[RADIX] = {0}, prefixes = {0};
  for (int64_t at = 0; at < count; at += GROUP, in += in_bytes) {
    VECTOR nodes[RADIX], rising[RADIX], siblings[DEPTH];
    if (mode.prefetch) tier_read_ahead(in, GROUP_BYTES);
    TIER_OWN(read_group)(type, in, nodes);
    VECTOR root = TIER_OWN(up)(STAGES, nodes, true, rising);
    if (__builtin_expect(at, 1)) {
      TIER_OWN(down)(mode.exclusive, STAGES, prefixes, prefix, lefts, y);
      if (sender) {
        tier_send(sender, y);
      } else {
        tier_prefetch_near(y, TIER_NEAR_AHEAD, GROUP_BYTES);
        if (mode.prefetch) tier_prefetch(y, TIER_FAR_AHEAD, GROUP_BYTES);
      }
      y += GROUP;
    }
    TIER_TYPE total = TIER_OWN(lanes_up)(DEPTH, root, siblings)[0];
    prefixes = TIER_OWN(lanes_down)(DEPTH, prefix, siblings);
    prefix = TIER_OWN(advance)(slots, position + at, DEPTH + STAGES, total);
    TIER_UNROLL
    for (int i = 1; i < RADIX; i++) lefts[i] = rising[i];
  }
  if (count) TIER_OWN(down)(mode.exclusive, STAGES, prefixes, prefix, lefts, y);
}

TIER_OUTLINE void TIER_OWN(scan_past_cache)(TIER_TYPE *slots, int64_t position, const char *in, ptrdiff_t in_size,
                                            TIER_TYPE *y, int64_t count, tier_scan_mode mode) {
  enum { ROOM = TIER_WAITING_BYTES / sizeof *y };
  alignas(TIER_VECTOR_BYTES) TIER_TYPE waiting[ROOM];
  for (int64_t at = 0; at < count; at += ROOM) {
    int64_t part = count - at < ROOM ? count - at : ROOM;
    tier_sender sender = tier_start_sending(y + at, waiting);
    TIER_OWN(scan_groups)(slots, position + at, in + at * in_size, waiting, part, mode, &sender);
    tier_finish_sending(&sender, waiting + part);
  }
  tier_fence_stores();
}

/* Scans items that lie within one group. Narrow ones are first widened into their outputs. */
TIER_OUTLINE void TIER_OWN(scan_ragged)(tier_carry *carry, const void *in, TIER_TYPE *y, int64_t count,
                                        tier_scan_mode mode) {
  if (mode.widening) TIER_FOR_ISA(tier_conversions).lift(mode.widening, in, y, count);
  const TIER_TYPE *x = mode.widening ? y : in;
  TIER_TYPE *slots = carry->slots, prefix = slots[tier_prefix_slot(carry->count)];
  for (int64_t position = carry->count, end = position + count, part; position < end;
       position += part, x += part, y += part) {
    const int level = tier_block_level(position, end - position);
    part = (int64_t)1 << level;
    prefix = TIER_OWN(advance)(slots, position, level, TIER_OWN(scan_block)(prefix, level, x, y, mode.exclusive));
    if (!mode.exclusive) y[part - 1] = TIER_OWN(output)(prefix);
  }
  carry->count += count;
}

TIER_OUTLINE void TIER_OWN(scan)(tier_carry *carry, const void *items, void *out, int64_t count, tier_scan_mode mode) {
  const ptrdiff_t in_size = mode.widening ? tier_size_of(mode.widening->in_type) : (int)sizeof(TIER_TYPE);
  const char *in = items;
  TIER_TYPE *y = out;
  if (!carry->has_init) *(TIER_TYPE *)carry->slots = TIER_NEUTRAL;
  int64_t done = -carry->count & (GROUP - 1);
  if (done > count) done = count;
  if (done) TIER_OWN(scan_ragged)(carry, in, y, done, mode);
  int64_t middle = (count - done) & -GROUP;
  if (mode.bypass_cache)
    TIER_OWN(scan_past_cache)(carry->slots, carry->count, in + done * in_size, in_size, y + done, middle, mode);
  else if (middle)
    TIER_OWN(scan_groups)(carry->slots, carry->count, in + done * in_size, y + done, middle, mode, NULL);
  carry->count += middle;
  done += middle;
  if (done < count) TIER_OWN(scan_ragged)(carry, in + done * in_size, y + done, count - done, mode);
}
