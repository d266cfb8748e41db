/* The functions that code built with -fsanitize=thread calls, and those that stand in for memcpy() and its kin. */
#include <string.h>

#include "cudacc/runtime/runtime.h"

#define CALLER __builtin_return_address(0)

static inline void touch(const volatile void *pointer, size_t size, access_kind kind, const void *code) {
  thread_state *thread = tier_thread;
  uintptr_t address = (uintptr_t)pointer;
  if (!thread) {
    if (tier_is_device_address(address) && size) tier_check_host_access(address, kind, code);
  } else if (address - thread->stack >= thread->stack_size && size) {
    tier_check_access(thread, address, size, kind, code);
  }
}

/* A volatile access may be part of a wait, so others get a turn. That comes first, since the access follows. */
static void touch_volatile(const void *pointer, size_t size, access_kind kind, const void *code) {
  thread_state *thread = tier_thread;
  if (thread && (uintptr_t)pointer - thread->stack >= thread->stack_size) tier_lockstep_access(is_write(kind));
  touch(pointer, size, kind, code);
}

/* Compilers use the hooks of 16 bytes for types that are aligned to 8. */
static inline void touch_aligned(const void *pointer, size_t size, access_kind kind, const void *code) {
  if ((uintptr_t)pointer % (size < 8 ? size : 8) && tier_thread && tier_launch.cuda) {
    access_record access = record_of(tier_thread, kind, code);
    tier_report("a misaligned access", tier_find_region((uintptr_t)pointer), (uintptr_t)pointer, &access, NULL);
  }
  touch(pointer, size, kind, code);
}

static void touch_atomic(const volatile void *pointer, size_t size, access_kind kind, int order, const void *code) {
  if (tier_thread && is_write(kind) && order >= __ATOMIC_RELEASE) tier_release(true);
  touch(pointer, size, kind, code);
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter): the compilers set these signatures
#define HOOK(name, size, check, kind)                                                                                  \
  TIER_API void __tsan_##name##size(void *address) { check(address, size, kind, CALLER); }

#define HOOKS(size)                                                                                                    \
  HOOK(read, size, touch_aligned, READ)                                                                                \
  HOOK(write, size, touch_aligned, WRITE)                                                                              \
  HOOK(unaligned_read, size, touch, READ)                                                                              \
  HOOK(unaligned_write, size, touch, WRITE)                                                                            \
  HOOK(volatile_read, size, touch_volatile, VOLATILE_READ)                                                             \
  HOOK(volatile_write, size, touch_volatile, VOLATILE_WRITE)                                                           \
  HOOK(unaligned_volatile_read, size, touch_volatile, VOLATILE_READ)                                                   \
  HOOK(unaligned_volatile_write, size, touch_volatile, VOLATILE_WRITE)
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

#define UPDATE(bits, name, builtin)                                                                                    \
  TIER_API uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t *address, uint##bits##_t value,         \
                                                       int order) {                                                    \
    touch_atomic(address, sizeof value, ATOMIC_READ, order, CALLER);                                                   \
    touch_atomic(address, sizeof value, ATOMIC_WRITE, order, CALLER);                                                  \
    return builtin(address, value, __ATOMIC_SEQ_CST);                                                                  \
  }

#define SWAP(bits, name, result, wanted_type, wanted, returned)                                                        \
  TIER_API result __tsan_atomic##bits##_compare_exchange_##name(                                                       \
      volatile uint##bits##_t *address, wanted_type expected, uint##bits##_t value, int order, int failure_order) {    \
    (void)failure_order;                                                                                               \
    touch_atomic(address, sizeof value, ATOMIC_READ, order, CALLER);                                                   \
    touch_atomic(address, sizeof value, ATOMIC_GUESS, order, CALLER);                                                  \
    bool stored = __atomic_compare_exchange_n(address, wanted, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);      \
    return (void)stored, returned;                                                                                     \
  }

#define ATOMICS(bits)                                                                                                  \
  TIER_API uint##bits##_t __tsan_atomic##bits##_load(const volatile uint##bits##_t *address, int order) {              \
    touch_atomic(address, sizeof *address, ATOMIC_READ, order, CALLER);                                                \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                                 \
  }                                                                                                                    \
  TIER_API void __tsan_atomic##bits##_store(volatile uint##bits##_t *address, uint##bits##_t value, int order) {       \
    touch_atomic(address, sizeof value, ATOMIC_WRITE, order, CALLER);                                                  \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                                \
  }                                                                                                                    \
  TIER_API uint##bits##_t __tsan_atomic##bits##_exchange(volatile uint##bits##_t *address, uint##bits##_t value,       \
                                                         int order) {                                                  \
    touch_atomic(address, sizeof value, ATOMIC_WRITE, order, CALLER);                                                  \
    return __atomic_exchange_n(address, value, __ATOMIC_SEQ_CST);                                                      \
  }                                                                                                                    \
  UPDATE(bits, fetch_add, __atomic_fetch_add)                                                                          \
  UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                                          \
  UPDATE(bits, fetch_and, __atomic_fetch_and)                                                                          \
  UPDATE(bits, fetch_or, __atomic_fetch_or)                                                                            \
  UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                                                          \
  UPDATE(bits, fetch_nand, __atomic_fetch_nand)                                                                        \
  SWAP(bits, strong, int, uint##bits##_t *, expected, stored)                                                          \
  SWAP(bits, weak, int, uint##bits##_t *, expected, stored)                                                            \
  SWAP(bits, val, uint##bits##_t, uint##bits##_t, &expected, expected)
ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

TIER_API void __tsan_read_range(void *address, size_t size) { touch(address, size, READ, CALLER); }
TIER_API void __tsan_write_range(void *address, size_t size) { touch(address, size, WRITE, CALLER); }
TIER_API void __tsan_vptr_read(void **address) { touch(address, sizeof *address, READ, CALLER); }
TIER_API void __tsan_vptr_update(void **address, void *value) { touch(address, sizeof value, WRITE, CALLER); }
// NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter)

TIER_API void __tsan_init(void) {}
TIER_API void __tsan_atomic_signal_fence(__attribute__((unused)) int order) {}

TIER_API void __tsan_atomic_thread_fence(__attribute__((unused)) int order) {
  if (tier_thread) tier_release(true);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* The linker sends the program's calls here. Newer versions of clang call the second name themselves. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declared name
#define ALSO(name, function) TIER_API __typeof__(function) name __attribute__((alias(#function)))

TIER_API void *__wrap_memmove(void *to, const void *from, size_t size) {
  touch(from, size, READ, CALLER);
  touch(to, size, WRITE, CALLER);
  return memmove(to, from, size);
}
ALSO(__wrap_memcpy, __wrap_memmove);
ALSO(__tsan_memcpy, __wrap_memmove);
ALSO(__tsan_memmove, __wrap_memmove);

TIER_API void *__wrap_memset(void *to, int byte, size_t size) {
  touch(to, size, WRITE, CALLER);
  return memset(to, byte, size);
}
ALSO(__tsan_memset, __wrap_memset);

void tier_cuda_atomic_read(const volatile void *address, void *value, size_t size) {
  if (!tier_thread) tier_fatal("an atomic function was called outside a kernel");
  touch(address, size, ATOMIC_READ, CALLER);
  memcpy(value, (const void *)address, size);
}

void tier_cuda_atomic_exchange(volatile void *address, void *value, size_t size, bool is_guess) {
  if (!tier_thread) tier_fatal("an atomic function was called outside a kernel");
  touch(address, size, is_guess ? ATOMIC_GUESS : ATOMIC_WRITE, CALLER);
  unsigned char old[16];
  memcpy(old, (const void *)address, size);
  memcpy((void *)address, value, size);
  bool changed = memcmp(old, value, size) != 0;
  memcpy(value, old, size);
  tier_lockstep_access(changed);
}
