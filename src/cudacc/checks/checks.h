/* The checks on the memory accesses of kernels. tierfold-cudacc compiles with ThreadSanitizer's instrumentation, and
 * links this library in place of its runtime:
 *
 *   hooks.c     what the compiler calls before each access
 *   access.c    whether a kernel may touch an address at all
 *   regions.c   the allocations and shared arrays that there are
 *   races.c     whether an access conflicts with an earlier one
 *   shadow.c    the earlier accesses to each word
 *   ordering.c  which accesses come before which, by barriers, fences and atomics
 *   watch.c     follows the executor's launches, one at a time
 *   report.c    says what went wrong, and ends the program; lines.c finds the source lines */
#ifndef TIERFOLD_CUDACC_CHECKS_H
#define TIERFOLD_CUDACC_CHECKS_H

#include <tier_cuda/runtime_calls.h>
#include <tierfold/detail/lockstep_watch.h>

/* A write is odd. A *guess* is a compare-and-swap, min or max, before which correct programs read the word plainly. */
typedef enum {
  READ = 0,
  WRITE = 1,
  VOLATILE_READ = 2,
  VOLATILE_WRITE = 3,
  ATOMIC_READ = 4,
  ATOMIC_WRITE = 5,
  ATOMIC_GUESS = 7
} access_kind;

static inline bool is_write(access_kind kind) { return kind & 1; }
static inline bool is_atomic(access_kind kind) { return kind >= ATOMIC_READ; }

enum { BLOCK_BITS = 26 };

/* Time goes on by one at each synchronisation, from 1. */
typedef struct {
  uint64_t time : 38, block : BLOCK_BITS;
  uint64_t code : 48, rank : 10, kind : 3; /* `code` is the address that the hook returns to */
} access_record;

typedef enum { DEVICE_MEMORY, MAPPED_MEMORY, STATIC_SHARED, DYNAMIC_SHARED, KERNEL_SHARED } region_kind;

typedef struct region {
  uintptr_t begin, size;
  uintptr_t guard; /* this many bytes on each side belong to nothing else */
  region_kind kind;
  const char *name; /* of shared memory, with its site */
  void *own;        /* what the kind's own file keeps */
} region;

static inline bool is_shared(const region *where) { return where && where->kind >= STATIC_SHARED; }

/* In these, a time says that all accesses before it are meant. */
typedef struct thread_state {
  struct block_state *block;
  const tier_lockstep_thread *ids;
  uintptr_t stack, stack_size;
  int rank;
  uint64_t met;      /* of its wave, when all of that last met */
  uint64_t acquired; /* published accesses that it may have learnt of */
  uint64_t released; /* its own, to its block, by a fence */
  uintptr_t last_read;
  unsigned repeats;
  struct scope_path *path;
  uint64_t seen[64]; /* of each lane of its wave, by meetings of some lanes */
} thread_state;

typedef struct block_state {
  int slot;
  uint32_t id;
  uint64_t started, barrier; /* `started` is 0 once it has ended */
  uint64_t acquired;         /* by all its threads */
  uint64_t arriving;         /* by any */
  struct {
    access_record access;
    uintptr_t address;
    const region *where;
  } unset; /* a read of shared memory that nothing had written */
  thread_state threads[TIER_LOCKSTEP_MAX_THREADS];
} block_state;

/* What tier_cuda_launch() adds to a launch. Others may touch any memory. */
typedef struct {
  const char *name, *site;
  uintptr_t arguments, arguments_size;
  bool is_cooperative;
} cuda_launch;

typedef struct {
  tier_lockstep_config config;
  int threads;
  uint64_t serial, now;
  bool checks_races, checks_unset;
  const cuda_launch *cuda; /* or NULL */
  block_state blocks[TIER_LOCKSTEP_MAX_RESIDENT];
} launch_state;

extern launch_state tier_launch;

/* NULL outside kernels. */
extern _Thread_local thread_state *tier_thread __attribute__((tls_model("initial-exec")));

/* watch.c. The lock is held through a launch, and guards the regions. A thread may take it again. */
void tier_lock(void);
void tier_unlock(void);

/* access.c */
void tier_check_access(thread_state *thread, uintptr_t address, size_t size, access_kind kind, const void *code);
void tier_check_host_access(uintptr_t address, access_kind kind, const void *code);
bool tier_is_in_image(uintptr_t address);

/* regions.c. The caller keeps the region, which must not overlap another. */
void tier_add_region(region *added);
void tier_remove_region(const region *removed);
region *tier_find_region(uintptr_t address);
region *tier_region_from(uintptr_t address);

/* races.c */
void tier_check_race(thread_state *thread, const region *where, uintptr_t address, size_t size, access_kind kind,
                     const void *code);
void tier_settle_write(void);
void tier_settle_unset(const block_state *block);

/* shadow.c */
typedef struct {
  access_record write, others[2]; /* the others are reads and atomics */
} cell;

/* The cells of the first `*size` bytes at most, which it sets to those that they cover. Shared memory has a shadow
 * for each slot, and all other memory has the slot -1. */
cell *tier_cells(int slot, uintptr_t address, size_t *size, size_t *count);
void tier_clear_shadow(void);

/* ordering.c */
bool tier_learnt_of(const thread_state *thread, access_record earlier);
void tier_acquire(thread_state *thread);
void tier_order_block(int slot);
void tier_order_lanes(int slot, int first_rank, uint64_t members, bool everyone);
void tier_release(bool device_wide);
void tier_forget_releases(void);

/* report.c. A `problem` is the first line of the message. */
__attribute__((noreturn)) void tier_report(const char *problem, const region *where, uintptr_t address,
                                           const access_record *first, const access_record *second);
__attribute__((noreturn, format(printf, 1, 2))) void tier_fatal(const char *format, ...);
__attribute__((format(printf, 1, 2))) void tier_complain(const char *format, ...);
void *tier_must_allocate(size_t size) __attribute__((returns_nonnull));
void tier_catch_crashes(void);

/* lines.c */
void tier_source_line(uintptr_t code, char *text, size_t size);

static inline access_record record_of(const thread_state *thread, access_kind kind, const void *code) {
  return (access_record){tier_launch.now, thread->block->id, (uintptr_t)code, (unsigned)thread->rank, kind};
}

#endif
