/* Fibers: a stack for each thread of a kernel, and a switch between them that makes no system call. */
#ifndef TIERFOLD_LOCKSTEP_FIBER_H
#define TIERFOLD_LOCKSTEP_FIBER_H

#include <stdbool.h>
#include <stddef.h>

/* All zeros stands for the host thread's own stack. */
typedef struct tier_fiber {
  void *stack_pointer;
  const void *stack; /* the lowest address */
  size_t stack_size;
  void (*entry)(void);
  struct tier_fiber *next_free;
} tier_fiber;

/* A fiber that starts in `entry`, which never returns, or one that was given back, which resumes where it
 * last switched away. NULL if there is no memory. */
tier_fiber *tier_fiber_take(void (*entry)(void));

/* Keeps the fiber for a later launch, on any host thread. With `restart` it will start at its entry again. */
void tier_fiber_give_back(tier_fiber *fiber, bool restart);

void tier_fiber_switch(tier_fiber *from, tier_fiber *to);

#endif
