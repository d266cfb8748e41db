/* Totals and scans of short blocks, without vectors. Follows item_template.h. */

TIER_INLINE TIER_TYPE TIER_OWN(total2)(const TIER_TYPE *x) { return TIER_COMBINE(x[0], x[1]); }

TIER_INLINE TIER_TYPE TIER_OWN(total4)(const TIER_TYPE *x) {
  return TIER_COMBINE(TIER_OWN(total2)(x), TIER_OWN(total2)(x + 2));
}

TIER_INLINE TIER_TYPE TIER_OWN(total8)(const TIER_TYPE *x) {
  return TIER_COMBINE(TIER_OWN(total4)(x), TIER_OWN(total4)(x + 4));
}

TIER_INLINE TIER_TYPE TIER_OWN(total16)(const TIER_TYPE *x) {
  return TIER_COMBINE(TIER_OWN(total8)(x), TIER_OWN(total8)(x + 8));
}

/* The total of a block of up to 16 items. */
TIER_INLINE TIER_TYPE TIER_OWN(short_total)(const TIER_TYPE *x, int level) {
  switch (level) {
  case 0: return x[0];
  case 1: return TIER_OWN(total2)(x);
  case 2: return TIER_OWN(total4)(x);
  case 3: return TIER_OWN(total8)(x);
  default: return TIER_OWN(total16)(x);
  }
}

/* Adds the last blocks of `count` items to `prefix`, largest first: those of up to 2^top items. */
TIER_INLINE TIER_TYPE TIER_OWN(fold_short)(TIER_TYPE prefix, const TIER_TYPE *x, int64_t count, int top) {
  TIER_UNROLL
  for (int level = top; level >= 0; level--)
    if (count >> level & 1) prefix = TIER_COMBINE(prefix, TIER_OWN(short_total)(x + (count & -(2 << level)), level));
  return prefix;
}

/* These three give the exclusive prefixes of a block's items, and return its total. */
TIER_INLINE TIER_TYPE TIER_OWN(scan2)(TIER_TYPE prefix, const TIER_TYPE *x, TIER_TYPE *prefixes) {
  prefixes[0] = prefix;
  prefixes[1] = TIER_COMBINE(prefix, x[0]);
  return TIER_OWN(total2)(x);
}

TIER_INLINE TIER_TYPE TIER_OWN(scan4)(TIER_TYPE prefix, const TIER_TYPE *x, TIER_TYPE *prefixes) {
  TIER_TYPE left = TIER_OWN(scan2)(prefix, x, prefixes);
  return TIER_COMBINE(left, TIER_OWN(scan2)(TIER_COMBINE(prefix, left), x + 2, prefixes + 2));
}

TIER_INLINE TIER_TYPE TIER_OWN(scan8)(TIER_TYPE prefix, const TIER_TYPE *x, TIER_TYPE *prefixes) {
  TIER_TYPE left = TIER_OWN(scan4)(prefix, x, prefixes);
  return TIER_COMBINE(left, TIER_OWN(scan4)(TIER_COMBINE(prefix, left), x + 4, prefixes + 4));
}

/* Outputs need no check for NaN where the totals that contain their blocks are ordinary: finite, with no zero factor
 * hidden in them. A prefix is a chain of those blocks, which may overflow, but then never gives a NaN. */
TIER_INLINE bool TIER_OWN(is_ordinary)(TIER_TYPE total) {
#ifdef TIER_CANONICAL
  return (total - total == 0) & (total != 0 || TIER_NEUTRAL == 0);
#else
  (void)total;
  return true;
#endif
}

/* Scans a block of 1, 2, 4 or 8 items, and returns its total. An inclusive scan's last output is left
 * to the caller, since it may end a larger block. */
TIER_INLINE TIER_TYPE TIER_OWN(scan_inside)(TIER_TYPE prefix, int level, const TIER_TYPE *x, TIER_TYPE *y,
                                            bool exclusive) {
  TIER_TYPE prefixes[8];
  TIER_TYPE total = level == 3   ? TIER_OWN(scan8)(prefix, x, prefixes)
                    : level == 2 ? TIER_OWN(scan4)(prefix, x, prefixes)
                    : level == 1 ? TIER_OWN(scan2)(prefix, x, prefixes)
                                 : x[0];
  *y = level < 2 ? TIER_OWN(output)(prefix) : prefix;
  TIER_TYPE *inner = y + exclusive;
  const int count = 1 << level;
  TIER_UNROLL
  for (int i = 1; i < count; i++) inner[i - 1] = level < 2 ? TIER_OWN(output)(prefixes[i]) : prefixes[i];
  if (level >= 2 && __builtin_expect(!TIER_OWN(is_ordinary)(prefix) || !TIER_OWN(is_ordinary)(total), 0))
    for (int i = 0; i < count; i++) y[i] = TIER_OWN(output)(y[i]);
  return total;
}
