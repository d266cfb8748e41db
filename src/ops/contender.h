/* The item of argmin and argmax. */
#ifndef TIERFOLD_OPS_CONTENDER_H
#define TIERFOLD_OPS_CONTENDER_H

#include <tierfold/detail/compiler.h>

/* The larger key wins, and then the lower place. Keys are those of 64-bit numbers, whatever the input's width. */
typedef struct tier_contender {
  alignas(16) int64_t key;
  int64_t place;
} tier_contender;

TIER_INLINE tier_contender tier_contender_of(int64_t key, int64_t place) {
  tier_contender contender = {key, place};
  return contender;
}

TIER_INLINE tier_contender tier_winner(tier_contender a, tier_contender b) {
  const bool second = (b.key > a.key) | ((b.key == a.key) & (b.place < a.place));
  return tier_contender_of(second ? b.key : a.key, second ? b.place : a.place);
}

#endif
