/* SplitMix64: a counter that goes up by the step, scrambled. */
#ifndef TIERFOLD_CORE_SPLITMIX_H
#define TIERFOLD_CORE_SPLITMIX_H

#include <stdint.h>

#define TIER_SPLITMIX_STEP UINT64_C(0x9E3779B97F4A7C15)

static inline uint64_t tier_splitmix(uint64_t counter) {
  uint64_t z = (counter ^ counter >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

#endif
