/* Races, and reads of shared memory that nothing has written. Two accesses race if they conflict and nothing orders
 * them, so the schedule that happened to run does not matter. */
#include <string.h>

#include "cudacc/checks/checks.h"

/* A write that races with another. If it stores the value that is there, no order of the two could matter. */
static struct {
  access_record earlier, access;
  const region *where;
  const void *address;
  size_t size; /* 0: there is none */
  unsigned char bytes[64];
} unsettled;

__attribute__((noreturn)) static void report_race(const region *where, uintptr_t address, access_record earlier,
                                                  access_record access) {
  tier_report(is_shared(where) ? "a race in shared memory" : "a race in global memory", where, address, &earlier,
              &access);
}

/* The hook comes before the store, so this waits for the next write, or for another thread. */
void tier_settle_write(void) {
  if (unsettled.size && memcmp(unsettled.address, unsettled.bytes, unsettled.size) != 0)
    report_race(unsettled.where, (uintptr_t)unsettled.address, unsettled.earlier, unsettled.access);
  unsettled.size = 0;
}

/* This waits for the block's next barrier, since a write that comes before it makes the better report: a race. */
void tier_settle_unset(const block_state *block) {
  if (block->unset.where)
    tier_report("a read of unset shared memory", block->unset.where, block->unset.address, &block->unset.access, NULL);
}

/* Volatile words in global memory are flags between blocks. In shared memory, they are mostly a warp that trusts its
 * lanes to keep in step, which is a race since Volta. */
static bool conflict(access_kind a, access_kind b, bool in_shared) {
  access_kind low = a < b ? a : b, high = a < b ? b : a;
  if (!is_write(a) && !is_write(b)) return false;
  if (is_atomic(high)) return low < VOLATILE_READ && !(low == READ && high == ATOMIC_GUESS);
  return in_shared || low != VOLATILE_READ;
}

/* An access, and the time before which records are of no block that is running. */
typedef struct {
  thread_state *thread;
  access_record access;
  uint64_t floor;
  bool in_shared;
} visit;

static inline bool comes_before(access_record earlier, const visit *now) {
  const block_state *block = now->thread->block;
  if (earlier.time < now->floor) return true;
  if (earlier.block == block->id && (earlier.time < block->barrier || earlier.rank == now->access.rank)) return true;
  return tier_learnt_of(now->thread, earlier);
}

static inline bool races(access_record earlier, const visit *now) {
  return earlier.time >= now->floor && conflict(earlier.kind, now->access.kind, now->in_shared) &&
         !comes_before(earlier, now);
}

/* 0 within a wave, 1 within a block, 2 beyond. */
static int distance(access_record a, access_record b) {
  return a.block != b.block ? 2 : (a.rank ^ b.rank) >= tier_launch.config.wave_size;
}

/* Of the unordered reads and atomics, two are kept that lie far apart: whatever orders both tends to order all. */
static void keep_other(access_record *others, const visit *now) {
  if (comes_before(others[0], now))
    others[0] = now->access;
  else if (distance(now->access, others[0]) >= distance(others[1], others[0]) || comes_before(others[1], now))
    others[1] = now->access;
}

/* Returns an earlier access that races with this one, or one with the time 0. */
static access_record visit_cell(cell *word, const visit *now) {
  access_kind kind = now->access.kind;
  access_record rival = {0};
  if (races(word->write, now))
    rival = word->write;
  else if (races(word->others[0], now))
    rival = word->others[0];
  else if (races(word->others[1], now))
    rival = word->others[1];

  if (!is_write(kind) || is_atomic(kind)) keep_other(word->others, now);
  if (is_write(kind) && (!is_atomic(kind) || word->write.time < now->floor)) word->write = now->access;
  return rival;
}

static void accuse(const region *where, uintptr_t address, size_t size, access_record rival, access_record access) {
  bool are_stores = is_write(rival.kind) && is_write(access.kind) && !is_atomic(rival.kind) && !is_atomic(access.kind);
  if (!are_stores || size > sizeof unsettled.bytes) report_race(where, address, rival, access);
  unsettled.earlier = rival;
  unsettled.access = access;
  unsettled.where = where;
  unsettled.address = (const void *)address; // NOLINT(performance-no-int-to-ptr): it came from a pointer
  unsettled.size = size;
  memcpy(unsettled.bytes, unsettled.address, size);
}

/* GCC does not instrument the store of a struct that a call returns, so the shadow alone cannot tell what is unset. */
static bool holds_poison(uintptr_t address, size_t size) {
  const unsigned char *bytes = (const unsigned char *)address; // NOLINT(performance-no-int-to-ptr): as above
  for (size_t i = 0; i < size; i++)
    if (bytes[i] != (TIER_LOCKSTEP_POISON >> (address + i) % 4 * 8 & 255)) return false;
  return true;
}

void tier_check_race(thread_state *thread, const region *where, uintptr_t address, size_t size, access_kind kind,
                     const void *code) {
  block_state *block = thread->block;
  if (is_write(kind) && unsettled.size) tier_settle_write();
  /* After a fence, a volatile store raises a flag. */
  if (kind == VOLATILE_WRITE && thread->released > block->barrier) kind = ATOMIC_WRITE;
  visit now = {thread, record_of(thread, kind, code), is_shared(where) ? block->started : 1, is_shared(where)};
  bool any_set = false;
  for (size_t done = 0, part, count; done < size; done += part) {
    part = size - done;
    cell *cells = tier_cells(now.in_shared ? block->slot : -1, address + done, &part, &count);
    for (cell *word = cells; word < cells + count; word++) {
      access_record rival = visit_cell(word, &now);
      if (rival.time) accuse(where, address, size, rival, now.access);
      any_set |= word->write.time >= now.floor;
    }
  }
  /* A struct may have padding, or members that are never used, so one byte is enough. */
  if (now.in_shared && !any_set && !block->unset.where && tier_launch.checks_unset && holds_poison(address, size)) {
    block->unset.access = now.access;
    block->unset.address = address;
    block->unset.where = where;
  }
  if (kind == VOLATILE_READ || is_atomic(kind)) tier_acquire(thread);
}
