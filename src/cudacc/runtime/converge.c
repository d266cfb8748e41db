/* Which lanes are active together, for __activemask() and for HIP's calls that take no mask.
 *
 * Where a program has those, the translator marks each device function, branch, loop and loop body as a scope. A wave
 * with one program counter lets no lane leave a scope before all have, so lanes that are still inside one go before
 * those that have been through it. */
#include <string.h>

#include "cudacc/runtime/runtime.h"

enum { MAX_DEPTH = 64, MAX_ENTRIES = 512 };

/* How often a lane has entered a scope, within its present visit to the enclosing one. */
typedef struct {
  int scope;
  unsigned visits;
} entry;

/* The entries at depth d are from first[d] to first[d + 1], and those at the last depth go up to `count`. */
typedef struct scope_path {
  uint64_t block_started;
  int depth, count;
  int beyond; /* scopes that there was no room for */
  int first[MAX_DEPTH + 1], inside[MAX_DEPTH];
  entry entries[MAX_ENTRIES];
} path;

/* NULL where the lane has entered no scope in this block. */
static path *path_of(const thread_state *thread) {
  return thread->path && thread->path->block_started == thread->block->started ? thread->path : NULL;
}

static int find_entry(const path *lane, int depth, int scope) {
  int end = depth < lane->depth ? lane->first[depth + 1] : lane->count;
  for (int i = lane->first[depth]; i < end; i++)
    if (lane->entries[i].scope == scope) return i;
  return -1;
}

void tier_cuda_enter_scope(int scope) {
  thread_state *thread = tier_thread;
  if (!thread) return;
  if (!thread->path) thread->path = tier_must_allocate(sizeof *thread->path);
  path *lane = thread->path;
  if (!path_of(thread)) {
    lane->block_started = thread->block->started;
    lane->depth = lane->count = lane->beyond = 0;
  }
  if (lane->beyond || lane->depth == MAX_DEPTH || lane->count == MAX_ENTRIES) {
    lane->beyond++;
    return;
  }
  int at = find_entry(lane, lane->depth, scope);
  if (at < 0) lane->entries[at = lane->count++] = (entry){scope, 0};
  lane->entries[at].visits++;
  lane->inside[lane->depth++] = at;
  lane->first[lane->depth] = lane->count;
}

void tier_cuda_leave_scope(void) {
  path *lane = tier_thread ? tier_thread->path : NULL;
  if (lane && lane->beyond)
    lane->beyond--;
  else if (lane)
    lane->count = lane->first[lane->depth--];
}

/* Whether `lane` is inside a scope at this depth that `other` has been through. */
static bool is_behind(const path *lane, const path *other, int depth) {
  if (depth == lane->depth) return false;
  entry inside = lane->entries[lane->inside[depth]];
  int at = find_entry(other, depth, inside.scope);
  return at >= 0 && other->entries[at].visits >= inside.visits;
}

typedef enum { TOGETHER, BEHIND, ELSEWHERE } standing;

static standing compare(const path *lane, const path *other) {
  if (!lane || !other) return TOGETHER;
  for (int depth = 0; depth < lane->depth || depth < other->depth; depth++) {
    if (depth < lane->depth && depth < other->depth &&
        memcmp(&lane->entries[lane->inside[depth]], &other->entries[other->inside[depth]], sizeof(entry)) == 0)
      continue;
    return is_behind(lane, other, depth) ? BEHIND : ELSEWHERE;
  }
  return TOGETHER;
}

uint64_t tier_choose_converged(int slot, int first_rank, uint64_t waiting, const char *const *sites) {
  const thread_state *lanes = &tier_launch.blocks[slot].threads[first_rank];
  int last = __builtin_ctzll(waiting);
  for (int i = last + 1; i < 64; i++)
    if (waiting >> i & 1 && compare(path_of(&lanes[i]), path_of(&lanes[last])) == BEHIND) last = i;
  uint64_t members = 0;
  for (int i = 0; i < 64; i++)
    if (waiting >> i & 1 && sites[i] == sites[last] && compare(path_of(&lanes[i]), path_of(&lanes[last])) == TOGETHER)
      members |= (uint64_t)1 << i;
  return members;
}
