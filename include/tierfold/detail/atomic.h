/* Relaxed atomics on one integer type, in global or shared memory. simt.h includes this once per type. */
#define TIER_ATOMIC(name) TIER_JOIN(tier_atomic_##name, TIER_ATOMIC_NAME)

#ifdef TIER_PLATFORM_LOCKSTEP

// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it
TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(cas_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE expected,
                                               TIER_ATOMIC_TYPE value) {
  bool stored = __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  tier_lockstep_access(stored && value != expected);
  return expected;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(add_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE value) {
  TIER_ATOMIC_TYPE old = __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
  tier_lockstep_access(value != 0);
  return old;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(or_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE value) {
  TIER_ATOMIC_TYPE old = __atomic_fetch_or(address, value, __ATOMIC_RELAXED);
  tier_lockstep_access((old | value) != old);
  return old;
}

TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(extreme_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE value, bool least) {
  TIER_ATOMIC_TYPE old = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (least ? value < old : value > old) {
    TIER_ATOMIC_TYPE found = TIER_ATOMIC(cas_)(address, old, value);
    if (found == old) break;
    old = found;
  }
  return old;
}

TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(min_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE value) {
  return TIER_ATOMIC(extreme_)(address, value, true);
}

TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(max_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE value) {
  return TIER_ATOMIC(extreme_)(address, value, false);
}

#else

TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(cas_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE expected,
                                               TIER_ATOMIC_TYPE value) {
  return atomicCAS(tier_unsigned_word(address), expected, value);
}

TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(add_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE value) {
  return atomicAdd(tier_unsigned_word(address), value);
}

TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(or_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE value) {
  return atomicOr(tier_unsigned_word(address), value);
}

TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(min_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE value) {
  return tier_fetch_min(address, value);
}

TIER_DEVICE TIER_ATOMIC_TYPE TIER_ATOMIC(max_)(TIER_ATOMIC_TYPE *address, TIER_ATOMIC_TYPE value) {
  return tier_fetch_max(address, value);
}

#endif

#undef TIER_ATOMIC
#undef TIER_ATOMIC_NAME
#undef TIER_ATOMIC_TYPE
