/* The messages for a kernel's faults. Threads go by their rank in the block, lanes by their place in the wave. */
#include "lockstep/executor.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/error.h"

enum {
  MAX_RANGES = 6, /* in one list of threads */
  MAX_CLAUSES = 3 /* about different sets of threads, so that the message fits */
};

typedef struct {
  char text[1024];
  size_t length;
} message;

__attribute__((format(printf, 2, 3))) static void say(message *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(out->text + out->length, sizeof out->text - out->length, format, arguments);
  va_end(arguments);
  out->length += strlen(out->text + out->length);
}

/* "lanes 0-3, 8" */
static void say_set(message *out, const char *noun, const bool *chosen, int count) {
  int total = 0, ranges = 0;
  for (int i = 0; i < count; i++) total += chosen[i];
  say(out, total == 0 ? "no %s" : total == 1 ? "%s " : "%ss ", noun);
  for (int i = 0; i < count; i++) {
    if (!chosen[i]) continue;
    if (ranges == MAX_RANGES) {
      say(out, ", ... (%d in all)", total);
      return;
    }
    int first = i;
    while (i + 1 < count && chosen[i + 1]) i++;
    say(out, "%s%d", ranges++ ? ", " : "", first);
    if (i > first) say(out, "-%d", i);
  }
}

static void say_lanes(message *out, uint64_t mask) {
  bool chosen[64];
  for (int i = 0; i < 64; i++) chosen[i] = mask >> i & 1;
  say_set(out, "lane", chosen, 64);
}

static void say_block(message *out, const lane_state *lane) {
  const int32_t *index = lane->ids.block_index, *grid = lane->ids.grid_size;
  if (grid[1] == 1 && grid[2] == 1)
    say(out, "block %d", index[0]);
  else
    say(out, "block (%d, %d, %d)", index[0], index[1], index[2]);
}

static void say_wave(message *out, const lane_state *lane) {
  say_block(out, lane);
  say(out, ", wave %d: ", (int)(lane->wave - lane->wave->block->waves));
}

static void say_call(message *out, const lane_call *call) {
  static const char *const names[] = {"shuffle", "ballot", "wave barrier", "block barrier", "match or reduce"};
  say(out, "the %s at %s", names[call->kind], call->site);
}

/* Every fault ends here, on the stack of the thread that ran last: the place for a debugger's breakpoint. */
__attribute__((noreturn, noinline, used)) static void tier_lockstep_fault(launch_state *launch, const message *out) {
  tier_stop_launch(launch, TIER_FAIL(TIER_ERROR_DEVICE, "lockstep: %s", out->text));
}

void tier_lockstep_fail(const char *site, const char *text) {
  launch_state *launch = tier_running_launch;
  message out = {0};
  say_wave(&out, launch->current);
  say(&out, "lane %d at %s: %s", launch->current->ids.lane, site, text);
  tier_lockstep_fault(launch, &out);
}

static void say_caller(message *out, const lane_state *lane) {
  say_wave(out, lane);
  say(out, "lane %d makes ", lane->ids.lane);
  say_call(out, &lane->call);
  say(out, " among ");
  say_lanes(out, lane->call.members);
}

void tier_report_members(launch_state *launch, const lane_state *lane) {
  message out = {0};
  say_caller(&out, lane);
  if (lane->call.members & lane_bit(lane->ids.lane)) {
    say(&out, ", but the wave has only ");
    say_lanes(&out, lane->wave->present);
  } else {
    say(&out, ", but is not one of them");
  }
  tier_lockstep_fault(launch, &out);
}

void tier_report_source(launch_state *launch, const lane_state *lane) {
  message out = {0};
  say_caller(&out, lane);
  say(&out, ", and reads lane %d, which is outside the mask", lane->call.source);
  tier_lockstep_fault(launch, &out);
}

static bool in_same_state(const lane_state *a, const lane_state *b) {
  return a->in_kernel == b->in_kernel && (!a->in_kernel || tier_same_call(&a->call, &b->call));
}

/* Why `other` is not in the call that `lane` waits in. */
static void say_difference(message *out, const lane_state *lane, const lane_state *other) {
  const lane_call *ours = &lane->call, *theirs = &other->call;
  bool same_site = other->in_kernel && strcmp(ours->site, theirs->site) == 0;
  if (!other->in_kernel) {
    say(out, " skipped it and returned");
  } else if (same_site && ours->members && theirs->members && ours->members != theirs->members) {
    say(out, " disagreed on the width or mask, with ");
    say_lanes(out, theirs->members);
    say(out, " against ");
    say_lanes(out, ours->members);
  } else if (same_site && ours->kind == theirs->kind && ours->count != theirs->count) {
    say(out, " disagreed on valid, with %d against %d", theirs->count, ours->count);
  } else if (same_site && ours->kind == theirs->kind) {
    say(out, " sent %zu bytes, against %zu", theirs->size, ours->size);
  } else {
    say(out, " skipped it for ");
    say_call(out, theirs);
  }
}

/* Lists the threads that are still `untold` and in the state of `like`, and strikes them off. */
static void say_alike(message *out, const char *noun, const lane_state *lanes, bool *untold, int count,
                      const lane_state *like) {
  bool alike[MAX_BLOCK_THREADS];
  for (int i = 0; i < count; i++) {
    alike[i] = untold[i] && in_same_state(&lanes[i], like);
    if (alike[i]) untold[i] = false;
  }
  say_set(out, noun, alike, count);
}

void tier_report_absent(launch_state *launch, const lane_state *lane) {
  bool whole_block = lane->call.kind == CALL_BLOCK_BARRIER;
  const lane_state *lanes = whole_block ? lane->wave->block->lanes : lane->wave->lanes;
  int count = whole_block ? launch->block_threads : __builtin_popcountll(lane->wave->present);
  const char *noun = whole_block ? "thread" : "lane";
  bool untold[MAX_BLOCK_THREADS];
  for (int i = 0; i < count; i++)
    untold[i] = (whole_block || (lane->call.members >> i & 1)) && (lanes[i].in_kernel || !launch->as_cuda);

  message out = {0};
  if (whole_block) {
    say_block(&out, lane);
    say(&out, ": ");
  } else {
    say_wave(&out, lane);
  }
  say_alike(&out, noun, lanes, untold, count, lane);
  say(&out, " reached ");
  say_call(&out, &lane->call);
  for (int i = 0, clauses = 0; i < count && clauses < MAX_CLAUSES; i++) {
    if (!untold[i]) continue;
    say(&out, clauses++ ? ", and " : ", but ");
    say_alike(&out, noun, lanes, untold, count, &lanes[i]);
    say_difference(&out, lane, &lanes[i]);
  }
  tier_lockstep_fault(launch, &out);
}

/* A stuck meeting of lanes is the cause, if there is one: the block's barrier then only waits for them. */
void tier_report_stall(launch_state *launch, const block_state *block) {
  const wave_state *end = block->waves + launch->block_waves, *wave;
  for (wave = block->waves; wave < end; wave++)
    if (wave->meeting) tier_report_absent(launch, &wave->lanes[__builtin_ctzll(wave->meeting)]);
  for (wave = block->waves; !wave->at_barrier;) wave++;
  tier_report_absent(launch, &wave->lanes[__builtin_ctzll(wave->at_barrier)]);
}

void tier_report_deadlock(launch_state *launch) {
  message out = {0};
  say(&out, "deadlock, with %" PRId64 " of %" PRId64 " blocks not started", launch->grid_blocks - launch->started,
      launch->grid_blocks);
  int clauses = 0;
  for (const block_state *block = launch->blocks; block < launch->blocks + launch->resident; block++) {
    bool spinning[MAX_BLOCK_THREADS];
    const lane_state *first = NULL;
    for (int i = 0; i < launch->block_threads; i++) {
      const lane_state *lane = &block->lanes[i];
      spinning[i] = lane->in_kernel && lane->pause_site && (!first || lane->pause_site == first->pause_site);
      if (spinning[i] && !first) first = lane;
    }
    if (!first || clauses++ >= MAX_CLAUSES) continue;
    say(&out, "; ");
    say_block(&out, first);
    say(&out, ": ");
    say_set(&out, "thread", spinning, launch->block_threads);
    say(&out, " kept waiting at %s", first->pause_site);
  }
  tier_lockstep_fault(launch, &out);
}
