/* What the collective templates share. They are included once for each operator: at file scope by warp.h, block.h
 * and collectives.h, and inside a class by collectives.hpp. All but the public calls give raw values, to which
 * TIER_OUTPUT has not been applied.
 *
 * Every scan is the same sweep, a level at a time: the right half of each aligned block takes, on its left, the last
 * value of its left half. So an item meets the blocks before it nearest first, which is the order of docs/order.md.
 *
 *   a   b    c       d          e    f      g
 *   a   ab   c       cd         e    ef     g
 *   a   ab   (ab)c   (ab)(cd)   e    ef     (ef)g        and then e, f and g take (ab)(cd) */
#ifndef TIERFOLD_DETAIL_TEMPLATE_H
#define TIERFOLD_DETAIL_TEMPLATE_H

#include "../simt.h"
#include "bits.h"

/* TIER_NAMED(warp_scan) is tier_warp_scan_NAME. */
#define TIER_NAMED(stem) TIER_JOIN(tier_##stem##_, TIER_NAME)

/* Before each function of the templates. In a class they are members. */
#define TIER_CALL TIER_DEVICE

/* The type of an operand in a public call. In C++, one that would lose part of its value draws a warning. */
#ifdef __cplusplus
#include "operand.hpp"
#define TIER_OPERAND typename tier_operand_of<TIER_TYPE>::type
#else
#define TIER_OPERAND TIER_TYPE
#endif

enum {
  TIER_REGISTER_LEVELS = 5, /* of the tree over the items that a thread keeps in registers */
  TIER_REGISTER_ITEMS = 1 << TIER_REGISTER_LEVELS,
  TIER_RANGE_ITEMS = 4,      /* of a range, in a lane at a time: more would spread a load over more cache lines */
  TIER_RANGE_ROWS = 4,       /* such loads in flight: more would cost registers */
  TIER_RANGE_LOW_LEVELS = 4, /* of the counter over such steps, in registers: the rest is in local memory */
  TIER_RANGE_LEVELS = 40     /* of the tree over the rows of a range, which no memory can outgrow */
};

/* NVIDIA's one-instruction reduces of 32-bit integers. */
typedef enum tier_redux {
  TIER_NO_REDUX,
  TIER_REDUX_SUM,
  TIER_REDUX_MIN_I32,
  TIER_REDUX_MAX_I32,
  TIER_REDUX_MIN_U32,
  TIER_REDUX_MAX_U32,
  TIER_REDUX_AND,
  TIER_REDUX_OR,
  TIER_REDUX_XOR
} tier_redux;

/* What an operator allows. The compiler sees constants. */
typedef struct tier_traits {
  bool commutes;       /* swapping the operands changes no bit */
  bool regroups;       /* nor does another grouping */
  bool takes_anything; /* it may be called on what lanes without an operand hold */
  bool undoes;         /* an operand can be taken out of a total again */
  tier_redux redux;
} tier_traits;

#if defined(TIER_PTX) && TIER_PTX >= 800
template <class T> TIER_DEVICE T tier_redux_wave(int which, T item) {
  return tier_wordwise(item, [=](uint32_t word) -> uint32_t {
    switch (which) {
    case TIER_REDUX_SUM: return __reduce_add_sync(~0U, word);
    case TIER_REDUX_MIN_I32: return __reduce_min_sync(~0U, (int)word);
    case TIER_REDUX_MAX_I32: return __reduce_max_sync(~0U, (int)word);
    case TIER_REDUX_MIN_U32: return __reduce_min_sync(~0U, word);
    case TIER_REDUX_MAX_U32: return __reduce_max_sync(~0U, word);
    case TIER_REDUX_AND: return __reduce_and_sync(~0U, word);
    case TIER_REDUX_OR: return __reduce_or_sync(~0U, word);
    default: return __reduce_xor_sync(~0U, word);
    }
  });
}
#define TIER_HAS_REDUX true
#else
#define tier_redux_wave(which, item) (item)
#define TIER_HAS_REDUX false
#endif

/* The least power of two that is not below a count of items in registers. */
TIER_DEVICE int tier_power_of_two_from(int count) {
  return count <= 2 ? count : count <= 4 ? 4 : count <= 8 ? 8 : count <= 16 ? 16 : 32;
}

#endif
