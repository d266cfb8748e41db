/* Shared memory. A __shared__ variable is a static one between guards, as CUDA's scopes and lambdas need it to be, so
 * resident blocks take turns at its bytes. They seldom have to, since a block runs until it ends or waits. */
#include <stdlib.h>
#include <string.h>

#include "cudacc/runtime/runtime.h"

typedef struct {
  region where;
  uint64_t launch; /* the last that used it */
  const block_state *holder;
  uint64_t holder_started;
  void *kept[TIER_LOCKSTEP_MAX_RESIDENT]; /* the bytes of the blocks that are not the holder */
  uint64_t kept_started[TIER_LOCKSTEP_MAX_RESIDENT];
} shared_variable;

_Alignas(TIER_CUDA_ALIGNMENT) char tier_cuda_dynamic_shared[2 * TIER_CUDA_GUARD + TIER_LOCKSTEP_MAX_SHARED];

static shared_variable dynamic = {.where = {.guard = TIER_CUDA_GUARD, .kind = DYNAMIC_SHARED, .own = &dynamic}};

static struct { size_t used, limit, static_limit; } budget;

void tier_start_shared(size_t dynamic_bytes, size_t limit, size_t static_limit) {
  budget.used = 0;
  budget.limit = limit;
  budget.static_limit = static_limit;
  if (dynamic.where.begin) tier_remove_region(&dynamic.where);
  dynamic.where.begin = (uintptr_t)tier_cuda_dynamic_shared + TIER_CUDA_GUARD;
  dynamic.where.size = dynamic_bytes;
  dynamic.where.name = "the dynamic shared memory";
  tier_add_region(&dynamic.where);
}

/* The first bytes of the guard say that it is known. */
void tier_cuda_declare_shared(char *memory, size_t size, const char *name) {
  if (*memory) return;
  tier_lock();
  *memory = 1;
  shared_variable *made = tier_must_allocate(sizeof *made);
  made->where = (region){(uintptr_t)memory + TIER_CUDA_GUARD, size, TIER_CUDA_GUARD, STATIC_SHARED, name, made};
  tier_add_region(&made->where);
  tier_unlock();
}

static void count_in(shared_variable *variable) {
  variable->launch = tier_launch.serial;
  variable->holder = NULL;
  for (int slot = 0; slot < TIER_LOCKSTEP_MAX_RESIDENT; slot++) {
    free(variable->kept[slot]);
    variable->kept[slot] = NULL;
  }
  if (variable == &dynamic || !tier_launch.cuda) return;
  budget.used += variable->where.size;
  bool with_dynamic = budget.used <= budget.static_limit;
  size_t used = budget.used + (with_dynamic ? dynamic.where.size : 0);
  size_t limit = with_dynamic ? budget.limit : budget.static_limit;
  if (used > limit)
    tier_fatal("too much shared memory, in %s, launched at %s\n  %s brings it to %zu bytes, and the limit is %zu",
               tier_launch.cuda->name, tier_launch.cuda->site, variable->where.name, used, limit);
}

void tier_bring_in_shared(region *where, const block_state *block) {
  shared_variable *variable = where->own;
  if (variable->holder == block && variable->holder_started == block->started) return;
  if (variable->launch != tier_launch.serial) count_in(variable);
  void *bytes = (void *)where->begin; // NOLINT(performance-no-int-to-ptr): it came from a pointer
  const block_state *holder = variable->holder;
  if (holder && holder->started == variable->holder_started) {
    if (!variable->kept[holder->slot]) variable->kept[holder->slot] = tier_must_allocate(where->size);
    memcpy(variable->kept[holder->slot], bytes, where->size);
    variable->kept_started[holder->slot] = holder->started;
  }
  if (variable->kept_started[block->slot] == block->started)
    memcpy(bytes, variable->kept[block->slot], where->size);
  else /* the last word may reach into the guard */
    for (size_t i = 0; i < (where->size + 3) / 4; i++) ((uint32_t *)bytes)[i] = TIER_LOCKSTEP_POISON;
  variable->holder = block;
  variable->holder_started = block->started;
}

/* For TIER_SHARED, of which the executor keeps a copy for each resident block. */
void *tier_allocate_shared(const char *name, size_t size, size_t alignment) {
  char *memory = NULL;
  if (posix_memalign((void **)&memory, alignment < 16 ? 16 : alignment, size + (size_t)2 * TIER_CUDA_GUARD) != 0)
    return NULL;
  region *made = tier_must_allocate(sizeof *made);
  *made = (region){(uintptr_t)memory + TIER_CUDA_GUARD, size, TIER_CUDA_GUARD, KERNEL_SHARED, name, memory};
  tier_add_region(made);
  return memory + TIER_CUDA_GUARD;
}

void tier_free_shared(void *memory) {
  region *where = tier_find_region((uintptr_t)memory);
  tier_remove_region(where);
  free(where->own);
  free(where);
}
