/* Puts a thread's float unit in IEEE's default mode for the length of a call: rounding to nearest
 * even, subnormals kept, no traps. */
#ifndef TIERFOLD_CORE_FLOAT_MODE_H
#define TIERFOLD_CORE_FLOAT_MODE_H

#include <stdint.h>

/* The memory clobbers keep the arithmetic, which reads and writes memory, between the two switches. */
#if defined(__x86_64__)
typedef uint32_t tier_float_mode;
enum { TIER_DEFAULT_FLOAT_MODE = 0x1f80, TIER_FLOAT_FLAGS = 0x3f };

static inline tier_float_mode tier_get_float_mode(void) { return __builtin_ia32_stmxcsr(); }
static inline void tier_set_float_mode(tier_float_mode mode) {
  __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
}
#elif defined(__aarch64__)
typedef uint64_t tier_float_mode;
enum { TIER_DEFAULT_FLOAT_MODE = 0, TIER_FLOAT_FLAGS = 0 };

static inline tier_float_mode tier_get_float_mode(void) {
  tier_float_mode mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
static inline void tier_set_float_mode(tier_float_mode mode) {
  __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#else
#error "tierfold supports x86-64 and aarch64"
#endif

static inline int tier_is_default_float_mode(tier_float_mode mode) {
  return (mode & ~(tier_float_mode)TIER_FLOAT_FLAGS) == TIER_DEFAULT_FLOAT_MODE;
}

/* Returns the caller's mode, for tier_leave_float_mode. */
static inline tier_float_mode tier_enter_float_mode(void) {
  tier_float_mode mode = tier_get_float_mode();
  if (!tier_is_default_float_mode(mode)) tier_set_float_mode(TIER_DEFAULT_FLOAT_MODE);
  return mode;
}

static inline void tier_leave_float_mode(tier_float_mode mode) {
  if (!tier_is_default_float_mode(mode)) tier_set_float_mode(mode);
}

#endif
