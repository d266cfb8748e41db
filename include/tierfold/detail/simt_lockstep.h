/* simt.h on the lockstep executor, for a plain C or C++ compiler. */
#ifndef TIERFOLD_DETAIL_SIMT_LOCKSTEP_H
#define TIERFOLD_DETAIL_SIMT_LOCKSTEP_H

#include "lockstep_calls.h"

#define TIER_PLATFORM_LOCKSTEP 1
#define TIER_WAVE_LEVELS 6
typedef uint64_t tier_mask;

typedef const char *tier_site;
#define TIER_QUOTE_(text) #text
#define TIER_QUOTE(text) TIER_QUOTE_(text)
#define TIER_HERE __FILE__ ":" TIER_QUOTE(__LINE__)

/* As a default argument, the site of the call. */
#define TIER_CALLER tier_lockstep_site(__builtin_FILE(), __builtin_LINE())

#ifdef __cplusplus
#define TIER_AUTO auto
#else
#define TIER_AUTO __auto_type
#endif

#define TIER_DEVICE static inline __attribute__((unused))
#define TIER_UNFUSED_DEVICE TIER_UNFUSED static __attribute__((unused))
#define TIER_MEMBER

/* A GPU keeps an array in registers only if its loops are unrolled. Here that would only slow the compiler. */
#define TIER_GPU_UNROLL

// NOLINTBEGIN(bugprone-macro-parentheses): types and declared names cannot stand in parentheses
#define TIER_KERNEL(name, type, args, max_threads)                                                                     \
  static void TIER_JOIN(name, _body)(const type *args);                                                                \
  static void name(const void *tier_args) {                                                                            \
    tier_require(TIER_HERE, tier_block_threads() <= (max_threads), "the block is larger than the kernel allows");      \
    TIER_JOIN(name, _body)((const type *)tier_args);                                                                   \
  }                                                                                                                    \
  static void TIER_JOIN(name, _body)(__attribute__((unused)) const type *args)
#define TIER_KERNEL_RESIDENT(name, type, args, max_threads, blocks) TIER_KERNEL(name, type, args, max_threads)

#define TIER_SHARED(type, name, count)                                                                                 \
  static char TIER_JOIN(name, _key)[] = #name " at " TIER_HERE;                                                        \
  type *const name = (type *)tier_lockstep_shared(TIER_JOIN(name, _key), sizeof(type) * (count), alignof(type))
// NOLINTEND(bugprone-macro-parentheses)

/* Checks a promise that a GPU takes on trust. */
TIER_DEVICE void tier_require(tier_site site, bool holds, const char *message) {
  if (!holds) tier_lockstep_fail(site, message);
}

TIER_DEVICE int tier_thread_index(tier_axis axis) { return tier_lockstep_self()->thread_index[axis]; }
TIER_DEVICE int tier_block_size(tier_axis axis) { return tier_lockstep_self()->block_size[axis]; }
TIER_DEVICE int tier_block_index(tier_axis axis) { return tier_lockstep_self()->block_index[axis]; }
TIER_DEVICE int tier_grid_size(tier_axis axis) { return tier_lockstep_self()->grid_size[axis]; }
TIER_DEVICE int tier_lane(void) { return tier_lockstep_self()->lane; }
TIER_DEVICE int tier_wave_size(void) { return tier_lockstep_self()->wave_size == 64 ? 64 : 32; }

/* Only CUDA gains from knowing. */
TIER_DEVICE bool tier_wave_is_together(void) { return false; }

TIER_DEVICE int tier_count_lanes(tier_mask lanes) { return __builtin_popcountll(lanes); }
TIER_DEVICE int tier_highest_lane(tier_mask lanes) { return 63 - __builtin_clzll(lanes); }
TIER_DEVICE int tier_lowest_lane(tier_mask lanes) { return __builtin_ctzll(lanes); }

#define tier_block_barrier_at tier_lockstep_block_barrier
#define tier_wave_barrier_at tier_lockstep_wave_barrier
#define tier_ballot_at tier_lockstep_ballot
#define tier_pause() tier_lockstep_pause(TIER_HERE)

/* Macros, since C has no other way to take a value of any type. */
#define tier_shuffle_at(site, count, members, value, lane, wanted, window)                                             \
  __extension__({                                                                                                      \
    TIER_AUTO tier_sent = (value);                                                                                     \
    TIER_AUTO tier_received = tier_sent;                                                                               \
    tier_lockstep_shuffle(site, count, members, lane, &tier_sent, (wanted) ? &tier_received : NULL, sizeof tier_sent,  \
                          TIER_TYPE_OF(&tier_sent));                                                                   \
    tier_received;                                                                                                     \
  })

#define tier_swap_at(site, count, members, value, span)                                                                \
  tier_shuffle_at(site, count, members, value, tier_lane() ^ (span), true, 0)

#define tier_from_right_at(site, count, members, value, span, last, inside)                                            \
  (*(inside) = tier_lane() + (span) <= (last),                                                                         \
   tier_shuffle_at(site, count, members, value, tier_lane() + (span), *(inside), 0))

#define tier_note_at(site, label, value, active) tier_note_from_at(site, -1, label, value, active)
#define tier_note_from_at(site, source, label, value, active)                                                          \
  __extension__({                                                                                                      \
    TIER_AUTO tier_noted = (value);                                                                                    \
    if (tier_lockstep_self()->recorded)                                                                                \
      tier_lockstep_note(site, label, (active) ? &tier_noted : NULL, sizeof tier_noted, TIER_TYPE_OF(&tier_noted),     \
                         source);                                                                                      \
  })

TIER_DEVICE uint64_t tier_load_relaxed(const uint64_t *address) {
  tier_lockstep_access(false);
  return __atomic_load_n(address, __ATOMIC_RELAXED);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it
TIER_DEVICE void tier_store_relaxed(uint64_t *address, uint64_t value) {
  tier_lockstep_access(__atomic_exchange_n(address, value, __ATOMIC_RELAXED) != value);
}

TIER_DEVICE void tier_device_fence(void) { tier_lockstep_fence(true); }

#endif
