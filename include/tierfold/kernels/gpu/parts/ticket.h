/* Tickets, and the words through which blocks talk.
 *
 * A block takes its tile by ticket, so it never waits for a block that has not started. The tickets of one launch
 * share an epoch, and whatever a block publishes carries that as a tag, 32 bits beside every 32 of data. So a reader
 * needs no fence, and scratch is never cleared. The epoch lives in device memory, so a replayed graph gets a new one.
 */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_TICKET_H
#define TIERFOLD_KERNELS_GPU_PARTS_TICKET_H

#include "platform.h"

typedef struct tier_ticket {
  alignas(8) uint32_t number;
  uint32_t tag;
} tier_ticket;

/* A later tag counts too. Only a graph that runs beside itself can leave one, and with the same data. */
TIER_DEVICE bool tier_is_published(uint64_t word, uint32_t tag) { return (int32_t)((uint32_t)(word >> 32) - tag) >= 0; }

/* Tags come round again, so now and then a launch brings one word that is not in use up to date. */
TIER_DEVICE void tier_retag_a_word(const tier_ledger *ledger, uint32_t tag) {
  enum { EVERY = 16 };
  if (tag % EVERY) return;
  uint64_t *word = ledger->totals + (tag / EVERY & (ledger->length - 1));
  const uint64_t old = tier_load_relaxed(word);
  if (!tier_is_published(old, tag)) tier_atomic_cas_u64(word, old, (uint64_t)(tag - 1) << 32);
}

/* The first thread draws a ticket, and need not wait for it before it reads it. */
TIER_DEVICE uint64_t tier_draw_ticket(const tier_ledger *ledger) {
  /* The lane is 0, but hides that from ptxas, which would share the result out among lanes, and so wait for it here. */
  return tier_thread() ? 0 : tier_atomic_add_u64(&ledger->control->ticket + tier_lane(), 1);
}

/* The launch draws `count` tickets in all. */
TIER_DEVICE tier_ticket tier_read_ticket(const tier_ledger *ledger, uint64_t drawn, uint32_t count) {
  tier_ticket ticket = {(uint32_t)drawn, (uint32_t)(drawn >> 32) + 1};
  TIER_NO_UNROLL
  for (; ticket.number >= count; ticket.tag++) ticket.number -= count;
  if (ticket.number + 1 == count) {
    tier_atomic_add_u64(&ledger->control->ticket, ((uint64_t)1 << 32) - count);
    tier_retag_a_word(ledger, ticket.tag);
  }
  return ticket;
}

/* The ticket of a block that takes one of so many tiles. All threads call it. `shared` is shared memory. */
TIER_DEVICE tier_ticket tier_share_ticket(const tier_ledger *ledger, uint32_t tiles, tier_ticket *shared) {
  const tier_ticket by_index = {(uint32_t)tier_block_index(TIER_X), 0};
  if (!ledger->control) return by_index;
  if (!tier_thread()) *shared = tier_read_ticket(ledger, tier_draw_ticket(ledger), tiles);
  tier_block_barrier();
  return *shared;
}

#endif
