/* Shuffles, votes and barriers. The last member to arrive checks that all made the same call, and does the work. */
#include "lockstep/executor.h"

#include <string.h>

bool tier_same_call(const lane_call *a, const lane_call *b) {
  return a->kind == b->kind && a->members == b->members && a->count == b->count && a->size == b->size &&
         (a->site == b->site || strcmp(a->site, b->site) == 0);
}

static void deliver_values(wave_state *wave, uint64_t members) {
  FOR_EACH_LANE(i, members) {
    const lane_call *call = &wave->lanes[i].call;
    if (!call->out) continue;
    const void *in = wave->lanes[call->source].call.in;
    /* The usual sizes, as single moves. */
    if (call->size == 4)
      memcpy(call->out, in, 4);
    else if (call->size == 8)
      memcpy(call->out, in, 8);
    else
      memcpy(call->out, in, call->size);
  }
}

static void deliver_votes(wave_state *wave, uint64_t members) {
  uint64_t votes = 0;
  FOR_EACH_LANE(i, members) votes |= (uint64_t) * (const bool *)wave->lanes[i].call.in << i;
  FOR_EACH_LANE(i, members) * (uint64_t *)wave->lanes[i].call.out = votes;
}

/* A member that waits in another call may yet be released from it and come. If not, the block stalls. */
static bool all_came(const wave_state *wave, const lane_call *call) {
  if (call->members & ~wave->meeting) return false;
  FOR_EACH_LANE(i, call->members) {
    if (!tier_same_call(call, &wave->lanes[i].call)) return false;
  }
  return true;
}

static void meet(launch_state *launch, lane_state *lane) {
  wave_state *wave = lane->wave;
  const lane_call *call = &lane->call;
  uint64_t self = lane_bit(lane->ids.lane);
  if (!(call->members & self) || call->members & ~wave->present) tier_report_members(launch, lane);
  wave->ready &= ~self;
  wave->meeting |= self;
  if (all_came(wave, call)) {
    if (call->kind == CALL_SHUFFLE) deliver_values(wave, call->members);
    if (call->kind == CALL_BALLOT) deliver_votes(wave, call->members);
    wave->meeting &= ~call->members;
    wave->ready |= call->members;
  }
  tier_yield(launch);
}

void tier_lockstep_shuffle(const char *site, int count, uint64_t members, int lane, const void *in, void *out,
                           size_t size, tier_type type) {
  launch_state *launch = tier_running_launch;
  lane_state *self = launch->current;
  self->call = (lane_call){CALL_SHUFFLE, count, site, members, in, out, size, lane, type};
  if (out && (lane < 0 || lane >= 64 || !(members & lane_bit(lane)))) tier_report_source(launch, self);
  meet(launch, self);
  if (self->ids.recorded) tier_record_call(launch, self, out);
}

uint64_t tier_lockstep_ballot(const char *site, int count, uint64_t members, bool vote) {
  launch_state *launch = tier_running_launch;
  uint64_t votes = 0;
  launch->current->call = (lane_call){.kind = CALL_BALLOT,
                                      .count = count,
                                      .site = site,
                                      .members = members,
                                      .in = &vote,
                                      .out = &votes,
                                      .size = sizeof vote,
                                      .type = TIER_U8};
  meet(launch, launch->current);
  if (launch->current->ids.recorded) tier_record_call(launch, launch->current, &vote);
  return votes; // NOLINT(clang-analyzer-core.StackAddressEscape): the call is over, and its pointers are not read again
}

void tier_lockstep_wave_barrier(const char *site, uint64_t members) {
  launch_state *launch = tier_running_launch;
  launch->current->call = (lane_call){.kind = CALL_WAVE_BARRIER, .count = -1, .site = site, .members = members};
  meet(launch, launch->current);
}

static void open_barrier(launch_state *launch, block_state *block) {
  for (int i = 1; i < launch->block_threads; i++)
    if (!tier_same_call(&block->lanes[0].call, &block->lanes[i].call)) tier_report_absent(launch, block->lanes);
  /* If a barrier is part of a waiting loop, the waves that only sit in it are waiting too. */
  bool paused = false;
  for (int i = 0; i < launch->block_waves; i++) paused |= block->waves[i].paused;
  for (wave_state *wave = block->waves; wave < block->waves + launch->block_waves; wave++) {
    wave->ready = wave->present;
    wave->at_barrier = 0;
    wave->paused = paused;
  }
  block->at_barrier = 0;
}

void tier_lockstep_block_barrier(const char *site, int count) {
  launch_state *launch = tier_running_launch;
  lane_state *lane = launch->current;
  wave_state *wave = lane->wave;
  lane->call = (lane_call){.kind = CALL_BLOCK_BARRIER, .count = count, .site = site};
  if (lane->ids.recorded) tier_record_call(launch, lane, NULL);
  wave->ready &= ~lane_bit(lane->ids.lane);
  wave->at_barrier |= lane_bit(lane->ids.lane);
  if (++wave->block->at_barrier == launch->block_threads) {
    open_barrier(launch, wave->block);
    launch->leave_wave = true;
  }
  tier_yield(launch);
}
