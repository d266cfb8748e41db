/* Template: the tree over the items of one thread. Of the `count` items, only the first `valid` are operands.
 * Where the compiler can see `count`, the loops unroll and the items stay in registers. */

TIER_CALL TIER_TYPE TIER_NAMED(join)(bool mirrored, TIER_TYPE earlier, TIER_TYPE later) {
  return mirrored ? TIER_NAMED(combine)(later, earlier) : TIER_NAMED(combine)(earlier, later);
}

/* `earlier` joined to `later` if that is `wanted`, and `otherwise` if not. */
TIER_CALL TIER_TYPE TIER_NAMED(join_if)(bool wanted, bool mirrored, TIER_TYPE earlier, TIER_TYPE later,
                                        TIER_TYPE otherwise) {
  if (!wanted && !TIER_NAMED(traits)().takes_anything) return otherwise;
  /* As a choice rather than a branch, nvcc makes this one predicated instruction. */
  TIER_TYPE joined = TIER_NAMED(join)(mirrored, earlier, later);
  return wanted ? joined : otherwise;
}

/* Joins `left` to each item. */
TIER_CALL void TIER_NAMED(prepend)(bool mirrored, TIER_TYPE left, TIER_TYPE *items, int count, int valid) {
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++)
    if (TIER_NAMED(traits)().takes_anything || i < valid) items[i] = TIER_NAMED(join)(mirrored, left, items[i]);
}

/* An inclusive scan in place. What a caller does not read of it is not computed. */
TIER_CALL void TIER_NAMED(thread_sweep)(bool mirrored, TIER_TYPE *items, int count, int valid) {
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_REGISTER_LEVELS; k++) {
    if (1 << k >= count) continue;
    TIER_GPU_UNROLL
    for (int i = 0; i < count; i++)
      if (i >> k & 1) TIER_NAMED(prepend)(mirrored, items[(i >> k << k) - 1], &items[i], 1, valid - i);
  }
}

/* The last operand, or any item if there is none. An index would take the array out of registers. */
TIER_CALL TIER_TYPE TIER_NAMED(last_operand)(const TIER_TYPE *items, int count, int valid) {
  TIER_TYPE last = items[0];
  TIER_GPU_UNROLL
  for (int i = 1; i < count; i++)
    if (i < valid) last = items[i];
  return last;
}

/* The total of the operands. The items are used up. */
TIER_CALL TIER_TYPE TIER_NAMED(thread_total)(TIER_TYPE *items, int count, int valid) {
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_REGISTER_LEVELS; k++) {
    if (1 << k >= count) continue;
    TIER_GPU_UNROLL
    for (int i = 0; i < count; i++)
      if ((i & ((2 << k) - 1)) == 1 << k && i < valid)
        items[i - (1 << k)] = TIER_NAMED(combine)(items[i - (1 << k)], items[i]);
  }
  return items[0];
}
