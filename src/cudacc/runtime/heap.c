/* A kernel's heap is device memory. The linker sends the program's malloc(), free(), new and delete here. */
#include <stdlib.h>

#include "cudacc/runtime/runtime.h"

static void *allocate(size_t size, void *(*on_host)(size_t)) {
  void *memory = NULL;
  if (!tier_thread) return on_host(size);
  tier_cuda_allocate(&memory, size, false, "a kernel's malloc() or new");
  return memory;
}

static void release(void *memory, void (*on_host)(void *)) {
  if (!tier_is_device_address((uintptr_t)memory)) {
    on_host(memory);
    return;
  }
  if (!tier_thread) tier_fatal("a device pointer on the host: free() or delete of %p", memory);
  tier_settle_write();
  cudaFree(memory);
}

/* The C++ library's operators, which every program of tierfold-cudacc links. */
#define WEAK __attribute__((weak, visibility("default")))
WEAK void *_Znwm(size_t size);
WEAK void *_Znam(size_t size);
WEAK void _ZdlPv(void *memory);
WEAK void _ZdaPv(void *memory);

TIER_API void *__wrap_malloc(size_t size) { return allocate(size, malloc); }
TIER_API void *__wrap__Znwm(size_t size) { return allocate(size, _Znwm); }
TIER_API void *__wrap__Znam(size_t size) { return allocate(size, _Znam); }
TIER_API void __wrap_free(void *memory) { release(memory, free); }
TIER_API void __wrap__ZdlPv(void *memory) { release(memory, _ZdlPv); }
TIER_API void __wrap__ZdaPv(void *memory) { release(memory, _ZdaPv); }
TIER_API void __wrap__ZdlPvm(void *memory, __attribute__((unused)) size_t size) { release(memory, _ZdlPv); }
TIER_API void __wrap__ZdaPvm(void *memory, __attribute__((unused)) size_t size) { release(memory, _ZdaPv); }
