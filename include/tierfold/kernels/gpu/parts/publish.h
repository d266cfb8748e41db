/* Template: totals that pass from block to block, in the tagged words of parts/ticket.h. */

enum {
  TIER_OWN(words) = (sizeof(TIER_ITEM) + 3) / 4,
  /* Of the totals that a thread has registers to wait for at once. */
  TIER_OWN(awaited_level) = (TIER_OWN(words) <= 2) + (TIER_OWN(words) <= 4) + (TIER_OWN(words) <= 8),
  TIER_OWN(awaited) = 1 << TIER_OWN(awaited_level)
};

TIER_DEVICE void TIER_OWN(publish)(const tier_ledger *ledger, int64_t slot, uint32_t tag, TIER_ITEM total) {
  uint32_t words[TIER_OWN(words)] = {0};
  __builtin_memcpy(words, (const void *)&total, sizeof total);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_OWN(words); i++)
    tier_store_relaxed(ledger->totals + slot * TIER_OWN(words) + i, (uint64_t)tag << 32 | words[i]);
}

/* The totals in a constant count of slots, which are so far apart, for the lanes that want them. Those after the first
 * `live` repeat the last. A warp calls it together and leaves it together, or each of its next shuffles would go the
 * slow way. */
TIER_DEVICE void TIER_OWN(await)(const tier_ledger *ledger, int64_t slot, int64_t apart, uint32_t tag, bool wanted,
                                 int live, TIER_ITEM *totals, int count) {
  uint32_t words[TIER_OWN(awaited)][TIER_OWN(words)] = {{0}};
  for (;;) {
    if (wanted) {
      const uint64_t *from = ledger->totals + slot * TIER_OWN(words);
      wanted = false;
      TIER_GPU_UNROLL
      for (int i = 0; i < count; i++, from += i < live ? apart * TIER_OWN(words) : 0) {
        TIER_GPU_UNROLL
        for (int w = 0; w < TIER_OWN(words); w++) {
          const uint64_t word = tier_load_relaxed(from + w);
          words[i][w] = (uint32_t)word;
          wanted |= !tier_is_published(word, tag);
        }
      }
    }
    if (!tier_vote(wanted)) break;
    tier_pause();
  }
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) __builtin_memcpy((void *)&totals[i], words[i], sizeof *totals);
}
