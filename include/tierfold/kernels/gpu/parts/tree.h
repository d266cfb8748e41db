/* Template: the order's tree, in registers and across lanes. A scan has no way down: at each level, whatever lies in
 * the right half of a block takes the total of the left half, and so ends up with all the blocks on its left, nearest
 * first.
 *
 * Every `count` is a constant. Only the first `live` items are real, and an operator with no neutral item sees no
 * others. */

/* A user's operator is compiled with the user's flags, and must round alike wherever it is inlined. */
#if defined(TIER_STRICT_FLOAT_FLAGS) || defined(TIER_REGROUPS)
#define TIER_STEP TIER_DEVICE
#define TIER_SEALED(value) (value)
#else
#define TIER_STEP TIER_UNFUSED_DEVICE
#define TIER_SEALED(value) tier_renewed(tier_sealed(value))
#endif

TIER_STEP TIER_ITEM TIER_OWN(item_of)(const tier_form *form, TIER_OWN(input) x, TIER_OWN(input) second, int64_t place) {
  return TIER_OWN(load)(form, x, second, place);
}

TIER_STEP TIER_ITEM TIER_OWN(join)(TIER_ITEM left, TIER_ITEM right) {
  const TIER_ITEM first = TIER_SEALED(left), second = TIER_SEALED(right);
  return TIER_OWN(combine)(first, second);
}

TIER_STEP TIER_OWN(output) TIER_OWN(output_of)(const tier_form *form, TIER_ITEM item, int64_t count) {
  return TIER_OWN(finish)(form, TIER_SEALED(item), count);
}

#undef TIER_STEP
#undef TIER_SEALED

/* For a variable that is set on some paths only. */
TIER_DEVICE TIER_ITEM TIER_OWN(blank)(void) {
  TIER_ITEM item;
  __builtin_memset((void *)&item, 0, sizeof item);
  return item;
}

/* `plain` is a constant. */
TIER_DEVICE TIER_ITEM TIER_OWN(join_as)(TIER_ITEM left, TIER_ITEM right, bool plain) {
#ifdef TIER_ARE_PLAIN
  if (plain) return TIER_PLAIN_COMBINE(left, right);
#endif
  (void)plain;
  return TIER_OWN(join)(left, right);
}

TIER_DEVICE bool TIER_OWN(are_plain)(TIER_ITEM first, const TIER_ITEM *y, int count) {
#ifdef TIER_ARE_PLAIN
  bool plain = true;
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) plain &= TIER_ARE_PLAIN(first, y[i]);
  return plain;
#else
  (void)first, (void)y, (void)count;
  return false;
#endif
}

TIER_DEVICE void TIER_OWN(join_each)(TIER_ITEM left, TIER_ITEM *y, int count, int live, bool plain) {
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++)
    if (TIER_OWN(pads) || i < live) y[i] = TIER_OWN(join_as)(left, y[i], plain);
}

/* Joins a block to the left of each item. *plain says whether the items are plain together. */
TIER_DEVICE void TIER_OWN(extend)(TIER_ITEM left, TIER_ITEM *y, int count, int live, bool *plain) {
  *plain = count > 1 && *plain && TIER_OWN(are_plain)(left, y, 1);
  if (TIER_MOSTLY(*plain))
    TIER_OWN(join_each)(left, y, count, live, true);
  else
    TIER_OWN(join_each)(left, y, count, live, false);
}

/* Each line starts at a multiple of `length`, which is no less than the shortest run. Where grouping cannot change a
 * bit, those runs are scanned in sequence, which is half the work. */
TIER_DEVICE void TIER_OWN(scan_levels)(TIER_ITEM *y, int count, int live, int length, bool plain) {
  TIER_GPU_UNROLL
  for (int i = 1; TIER_OWN(regroups) && i < count; i++)
    if (i % TIER_OWN(run) && (TIER_OWN(pads) || i < live)) y[i] = TIER_OWN(join)(y[i - 1], y[i]);
  TIER_GPU_UNROLL
  for (int span = TIER_OWN(regroups) ? TIER_OWN(run) : 1; span < count; span *= 2) {
    if (span >= TIER_OWN(run) && span >= length) break;
    TIER_GPU_UNROLL
    for (int i = 0; i < count; i++)
      if (i & span && (TIER_OWN(pads) || i < live)) y[i] = TIER_OWN(join_as)(y[(i & -span) - 1], y[i], plain);
  }
}

/* The inclusive scan of a run. Returns whether its items are plain together. */
TIER_DEVICE bool TIER_OWN(scan_run)(TIER_ITEM *y, int count, int live, int length) {
  const bool plain = TIER_OWN(are_plain)(y[0], y, count);
  if (TIER_MOSTLY(plain))
    TIER_OWN(scan_levels)(y, count, live, length, true);
  else
    TIER_OWN(scan_levels)(y, count, live, length, false);
  return plain;
}

TIER_DEVICE TIER_ITEM TIER_OWN(total_levels)(TIER_ITEM *y, int count, int live, bool plain) {
  TIER_GPU_UNROLL
  for (int span = 1; span < count; span *= 2) {
    TIER_GPU_UNROLL
    for (int i = 0; i < count; i += 2 * span)
      if (i + span < live) y[i] = TIER_OWN(join_as)(y[i], y[i + span], plain);
  }
  return y[0];
}

/* The total of a run, which it uses up. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_run)(TIER_ITEM *y, int count, int live) {
#ifdef TIER_ARE_PLAIN
  if (TIER_MOSTLY(TIER_OWN(are_plain)(y[0], y, count) && live >= count))
    return TIER_OWN(total_levels)(y, count, count, true);
#else
  if (count > 2 * TIER_FEW && TIER_MOSTLY(live >= count)) return TIER_OWN(total_levels)(y, count, count, false);
#endif
  return TIER_OWN(total_levels)(y, count, live, false);
}

/* Takes run number `nth` through a binary counter: it gets the blocks of the runs before it, and leaves the one that
 * it closes. */
TIER_DEVICE void TIER_OWN(count_run)(TIER_ITEM *counter, int levels, int nth, TIER_ITEM *y, int count, int live,
                                     bool plain) {
  TIER_GPU_UNROLL
  for (int level = 0; level < levels; level++) {
    if (nth < (1 << level) - 1) break;
    if (nth >> level & 1)
      TIER_OWN(join_each)(counter[level], y, count, live, plain);
    else if (!(~nth & ((1 << level) - 1)))
      counter[level] = y[count - 1];
  }
}

/* The total of the runs up to number `nth`, given that of those before it and its own. */
TIER_DEVICE TIER_ITEM TIER_OWN(add_run)(TIER_ITEM before, TIER_ITEM own, TIER_ITEM *counter, int levels, int nth) {
  if (TIER_OWN(regroups)) return nth ? TIER_OWN(join)(before, own) : own;
  TIER_OWN(count_run)(counter, levels, nth, &own, 1, 1, false);
  return own;
}

/* The tree over the strips of a warp, whose columns take turns at the lanes. A lane takes the blocks at the set bits of
 * `taken`, which is its strip's number or the low bits of that, and returns what it then has. lefts[level] gets each
 * such block. The whole warp calls it. */
TIER_DEVICE TIER_ITEM TIER_OWN(climb)(TIER_ITEM own, int column_level, int levels, int taken, TIER_ITEM *lefts) {
  const int lane = tier_lane_in_warp(), columns = 1 << column_level;
  TIER_GPU_UNROLL
  for (int level = 0; level < TIER_WARP_LEVEL; level++) {
    lefts[level] = own;
    if (level >= levels) continue;
    lefts[level] = tier_from_lane(own, (lane & -(columns << level)) - columns + (lane & (columns - 1)));
    if (taken >> level & 1) own = TIER_OWN(join)(lefts[level], own);
  }
  return own;
}

/* Gives the first lane of a crew the total of its lanes, which are 2^spacing apart. Each says which `member` it is, and
 * how many have items from it on. The whole warp calls it. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_crew)(TIER_ITEM own, int member, int ahead, int spacing) {
  const int lane = tier_unhoisted(tier_lane_in_warp());
  TIER_GPU_UNROLL
  for (int span = 1; span < TIER_WARP; span *= 2) {
    if (TIER_OWN(size) > 4 && member & span) ahead = 0; /* its own joins would be of no use, and seldom plain */
    if (TIER_OWN(size) > 4 && !tier_vote(ahead > span)) break;
    const TIER_ITEM right = tier_from_lane(own, lane + (span << spacing));
    if (ahead > span)
      own = TIER_OWN(are_plain)(own, &right, 1) ? TIER_OWN(join_as)(own, right, true) : TIER_OWN(join)(own, right);
  }
  return own;
}

/* Joins the first `count` blocks of a column's list to `own`. The list is nearest first. */
TIER_DEVICE TIER_ITEM TIER_OWN(fold)(const TIER_ITEM *lefts, int column_level, int count, TIER_ITEM own) {
  TIER_NO_UNROLL
  for (int i = 0; i < count; i++) own = TIER_OWN(join)(lefts[i << column_level], own);
  return own;
}
