/* A lock for sections far shorter than a sleep and its wake-up. Zero is unlocked. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_LOCK_H
#define TIERFOLD_ENDPOINTS_ENGINE_LOCK_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef atomic_bool ep_lock;

static inline void ep_pause(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  __asm__ volatile("yield");
#endif
}

/* One turn of a loop that waits for a thread in the middle of a few instructions. If that takes long, the thread has
 * lost its core, and may need this one. */
static inline void ep_relax(unsigned *turns) {
  enum { TURNS_BEFORE_YIELD = 128 };
  if (++*turns < TURNS_BEFORE_YIELD)
    ep_pause();
  else
    sched_yield();
}

static inline bool ep_try_lock(ep_lock *lock) {
  return !atomic_load_explicit(lock, memory_order_relaxed) &&
         !atomic_exchange_explicit(lock, true, memory_order_acquire);
}

static inline void ep_acquire(ep_lock *lock) {
  for (unsigned turns = 0; !ep_try_lock(lock);) ep_relax(&turns);
}

static inline void ep_release(ep_lock *lock) { atomic_store_explicit(lock, false, memory_order_release); }

#endif
