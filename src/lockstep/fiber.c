/* Fiber stacks, their pool, and the context switch for x86-64 and aarch64. */
#include "lockstep/fiber.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum {
  STACK_BYTES = 256 << 10, /* address space only: a page costs memory once it is touched */
  GUARD_BYTES = 64 << 10,  /* a whole page on every target */
  COLOURS = 64,            /* stack tops are staggered, or they would all compete for the same cache sets */
  COLOUR_BYTES = 320,
  MAPPED_BYTES = GUARD_BYTES + STACK_BYTES + COLOURS * COLOUR_BYTES + 4096
};

/* Null unless the program runs under AddressSanitizer, which the library itself need not be built with. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define SANITIZER_HOOK __attribute__((weak, visibility("default")))
SANITIZER_HOOK void __sanitizer_start_switch_fiber(void **fake_stack, const void *stack, size_t size);
SANITIZER_HOOK void __sanitizer_finish_switch_fiber(void *fake_stack, const void **old_stack, size_t *old_size);
SANITIZER_HOOK void __asan_unpoison_memory_region(const volatile void *address, size_t size);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* tier_switch_stacks pushes the callee-saved registers, swaps stack pointers and pops them. It returns the fiber
 * that was left. A new fiber "returns" to tier_fiber_boot, which ends debuggers' backtraces and calls the function
 * in one saved register with that fiber, and with the one in another. */
tier_fiber *tier_switch_stacks(tier_fiber *from, void *stack_pointer);
void tier_fiber_boot(void);

#define ASM_FUNCTION(name, body)                                                                                       \
  __asm__(".pushsection .text\n.p2align 4\n.globl " name "\n.hidden " name "\n.type " name ", %function\n" name        \
          ":\n" body ".size " name ", .-" name "\n.popsection")

#if defined(__x86_64__)
enum { FRAME_WORDS = 7, FUNCTION_SLOT = 3, FIBER_SLOT = 4, RETURN_SLOT = 6 };
ASM_FUNCTION("tier_switch_stacks", "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
                                   "mov %rsp, (%rdi); mov %rsi, %rsp; mov %rdi, %rax\n"
                                   "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n");
ASM_FUNCTION("tier_fiber_boot", ".cfi_startproc; .cfi_undefined rip\n"
                                "mov %rax, %rdi; mov %rbx, %rsi; call *%r12; ud2\n"
                                ".cfi_endproc\n");
#elif defined(__aarch64__)
enum { FRAME_WORDS = 20, FUNCTION_SLOT = 0, FIBER_SLOT = 1, RETURN_SLOT = 11 };
ASM_FUNCTION("tier_switch_stacks", "sub sp, sp, #160\n"
                                   "stp x19, x20, [sp]; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]\n"
                                   "stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]\n"
                                   "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]\n"
                                   "stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]\n"
                                   "mov x2, sp; str x2, [x0]; mov sp, x1\n"
                                   "ldp x19, x20, [sp]; ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]\n"
                                   "ldp x25, x26, [sp, #48]; ldp x27, x28, [sp, #64]; ldp x29, x30, [sp, #80]\n"
                                   "ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]\n"
                                   "ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]\n"
                                   "add sp, sp, #160; ret\n");
ASM_FUNCTION("tier_fiber_boot", ".cfi_startproc; .cfi_undefined x30\n"
                                "mov x1, x20; blr x19; brk #0\n"
                                ".cfi_endproc\n");
#else
#error "the lockstep executor has a context switch for x86-64 and aarch64 only"
#endif

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static tier_fiber *pool;
static unsigned fibers_made;

static void lock_pool(void) { pthread_mutex_lock(&pool_lock); }
static void unlock_pool(void) { pthread_mutex_unlock(&pool_lock); }

__attribute__((constructor)) static void keep_pool_across_fork(void) {
  pthread_atfork(lock_pool, unlock_pool, unlock_pool);
}

/* This is also how the bounds of the host's stack become known, for the switch back to it. */
static void arrive(tier_fiber *from, void *fake_stack) {
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(fake_stack, &from->stack, &from->stack_size);
}

static void begin(tier_fiber *from, tier_fiber *self) {
  arrive(from, NULL);
  self->entry();
}

void tier_fiber_switch(tier_fiber *from, tier_fiber *to) {
  if (!__sanitizer_start_switch_fiber) {
    tier_switch_stacks(from, to->stack_pointer);
    return;
  }
  void *fake_stack = NULL;
  __sanitizer_start_switch_fiber(&fake_stack, to->stack, to->stack_size);
  tier_fiber *left = tier_switch_stacks(from, to->stack_pointer);
  arrive(left, fake_stack);
}

/* The stack grows down from the fiber's own struct. */
static void rewind_to_entry(tier_fiber *fiber) {
  if (__asan_unpoison_memory_region && fiber->stack_pointer)
    __asan_unpoison_memory_region(fiber->stack_pointer, (size_t)((char *)fiber - (char *)fiber->stack_pointer));
  uintptr_t *frame = (uintptr_t *)fiber - FRAME_WORDS;
  memset(frame, 0, FRAME_WORDS * sizeof *frame);
  frame[FUNCTION_SLOT] = (uintptr_t)begin;
  frame[FIBER_SLOT] = (uintptr_t)fiber;
  frame[RETURN_SLOT] = (uintptr_t)tier_fiber_boot;
  fiber->stack_pointer = frame;
}

static tier_fiber *make_fiber(void (*entry)(void), size_t colour) {
  char *base = mmap(NULL, MAPPED_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (base == MAP_FAILED) return NULL;
  char *stack = base + GUARD_BYTES;
  if (mprotect(stack, MAPPED_BYTES - GUARD_BYTES, PROT_READ | PROT_WRITE) != 0) {
    munmap(base, MAPPED_BYTES);
    return NULL;
  }
  size_t size = STACK_BYTES + colour * COLOUR_BYTES;
  tier_fiber *fiber = (tier_fiber *)(stack + size);
  *fiber = (tier_fiber){.stack = stack, .stack_size = size, .entry = entry};
  rewind_to_entry(fiber);
  return fiber;
}

tier_fiber *tier_fiber_take(void (*entry)(void)) {
  lock_pool();
  tier_fiber *fiber = pool;
  if (fiber) pool = fiber->next_free;
  unsigned colour = fiber ? 0 : fibers_made++ % COLOURS;
  unlock_pool();
  return fiber ? fiber : make_fiber(entry, colour);
}

void tier_fiber_give_back(tier_fiber *fiber, bool restart) {
  if (restart) rewind_to_entry(fiber);
  lock_pool();
  fiber->next_free = pool;
  pool = fiber;
  unlock_pool();
}
