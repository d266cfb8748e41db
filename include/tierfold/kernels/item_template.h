/* What the CPU and GPU kernels of one operator share. Needs TIER_NAME, TIER_TYPE and TIER_COMBINE;
 * TIER_CANONICAL, if defined, is applied to each output. */
#include "table.h"

TIER_INLINE TIER_TYPE TIER_OWN(output)(TIER_TYPE x) {
#ifdef TIER_CANONICAL
  return TIER_CANONICAL(x);
#else
  return x;
#endif
}

/* Appends the total of 2^level items. The count must be a multiple of 2^level. */
TIER_INLINE void TIER_OWN(push)(tier_carry *carry, int level, TIER_TYPE total) {
  TIER_TYPE *slots = (TIER_TYPE *)carry->slots;
  int64_t before = carry->count;
  carry->count += (int64_t)1 << level;
  for (; before >> level & 1; level++) {
    if (tier_sibling_is_unseen(carry->start, before, level)) {
      slots[tier_block_slot(level) + 1] = total;
      return;
    }
    total = TIER_COMBINE(slots[tier_block_slot(level)], total);
  }
  slots[tier_block_slot(level)] = total;
  if (carry->start) return;
  before &= carry->count;
  if (before || carry->has_init) total = TIER_COMBINE(slots[tier_prefix_slot(before)], total);
  slots[tier_block_slot(level) + 1] = total;
}
