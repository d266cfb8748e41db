/* The state of one launch, shared by the executor's files:
 *
 *   launch.c    checks the config, and sets up and frees all this
 *   schedule.c  decides which thread runs next, starts blocks, and notices when nothing can go on
 *   meet.c      shuffles, votes and barriers
 *   report.c    says what went wrong
 *   record.c    keeps the steps of one block, for drawing.h
 *
 * A thread runs until it has to wait, and then switches straight to the next. The host's stack is resumed
 * only when the launch is over. */
#ifndef TIERFOLD_LOCKSTEP_EXECUTOR_H
#define TIERFOLD_LOCKSTEP_EXECUTOR_H

#include <tierfold/detail/lockstep_watch.h>

#include "lockstep/fiber.h"

enum { MAX_BLOCK_THREADS = TIER_LOCKSTEP_MAX_THREADS };

typedef enum { CALL_SHUFFLE, CALL_BALLOT, CALL_WAVE_BARRIER, CALL_BLOCK_BARRIER, CALL_GATHER } call_kind;

/* The call that a thread waits in, or last waited in. */
typedef struct {
  call_kind kind;
  int count;
  const char *site;
  uint64_t members;
  const void *in;
  void *out;
  size_t size;
  int source;
  tier_type type;
} lane_call;

typedef struct lane_state {
  lane_call call;
  tier_fiber *fiber;
  struct wave_state *wave;
  const char *pause_site; /* set once a deadlock is suspected */
  unsigned polls;         /* atomic accesses that changed nothing */
  bool in_kernel;
  tier_lockstep_thread ids;
} lane_state;

/* Each lane that is `present` is `ready`, in a `meeting` of lanes, `converging`, at the block's barrier, or has
 * `returned`. */
typedef struct wave_state {
  uint64_t present, ready, meeting, converging, at_barrier, returned;
  bool paused; /* since the last quiet round */
  lane_state *lanes;
  struct block_state *block;
} wave_state;

typedef struct shared_memory {
  const void *key;
  void *bytes;
  size_t size;
  struct shared_memory *next;
} shared_memory;

/* A place for one resident block, which later blocks take over. */
typedef struct block_state {
  int slot;
  int running, at_barrier, votes; /* threads */
  int last_votes;                 /* at the barrier that opened last */
  lane_state *lanes;
  wave_state *waves;
  shared_memory *shared;
} block_state;

typedef struct {
  void (*kernel)(const void *args);
  const void *args;
  tier_lockstep_config config; /* with the defaults filled in */
  bool as_cuda;
  const tier_lockstep_watcher *watcher; /* or NULL */
  int block_threads, block_waves, resident;
  block_state *blocks;
  wave_state *waves;
  lane_state *lanes;

  int64_t grid_blocks, started;
  int64_t next_block, block_stride; /* the stride is coprime to the count, so each block comes once */
  uint64_t random;
  lane_state *current;
  wave_state *last_wave; /* where the search for another starts: as a rule, the current lane's */
  uint64_t turn;         /* the lanes of the current wave that have yet to run in this turn */
  bool descending;       /* the order in which they do */
  bool leave_wave;       /* whether another wave should have the next turn */
  bool leave_block;      /* and whether it may be of another block, under CUDA's rules */
  int quiet_rounds;

  tier_fiber host;
  tier_status status;
} launch_state;

extern _Thread_local launch_state *tier_running_launch;

static inline uint64_t lane_bit(int lane) { return (uint64_t)1 << lane; }

/* The rank in its block of a wave's first lane. */
static inline int first_rank(const wave_state *wave) { return (int)(wave->lanes - wave->block->lanes); }

/* `lane` takes the index of each set bit, from the lowest. */
#define FOR_EACH_LANE(lane, mask)                                                                                      \
  for (uint64_t lane##_rest = (mask), (lane); lane##_rest && ((lane) = __builtin_ctzll(lane##_rest), true);            \
       lane##_rest &= lane##_rest - 1)

/* schedule.c */
void tier_run_threads(void);
void tier_run_grid(launch_state *launch);
void tier_yield(launch_state *launch);
__attribute__((noreturn)) void tier_stop_launch(launch_state *launch, tier_status status);

/* launch.c */
void tier_poison_shared(const shared_memory *memory);

/* meet.c */
bool tier_same_call(const lane_call *a, const lane_call *b);
void tier_stop_waiting_for_returned(launch_state *launch, wave_state *wave);
void tier_converge(launch_state *launch, wave_state *wave);

/* record.c */
tier_status tier_record_start(const launch_state *launch);
void tier_record_call(launch_state *launch, const lane_state *lane, const void *value);

/* report.c: each sets the error and stops the launch. */
__attribute__((noreturn)) void tier_report_members(launch_state *launch, const lane_state *lane);
__attribute__((noreturn)) void tier_report_source(launch_state *launch, const lane_state *lane);
__attribute__((noreturn)) void tier_report_absent(launch_state *launch, const lane_state *lane);
__attribute__((noreturn)) void tier_report_stall(launch_state *launch, const block_state *block);
__attribute__((noreturn)) void tier_report_deadlock(launch_state *launch);

#endif
