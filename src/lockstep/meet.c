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
    if (!(members & lane_bit(call->source))) {
      memset(call->out, 0, call->size);
      continue;
    }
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

static void deliver_all(wave_state *wave, uint64_t members) {
  FOR_EACH_LANE(i, members) {
    uint64_t *out = wave->lanes[i].call.out;
    FOR_EACH_LANE(j, members) out[j] = *(const uint64_t *)wave->lanes[j].call.in;
    wave->lanes[i].call.members = members;
  }
}

/* A member that waits in another call may yet be released from it and come. If not, the block stalls. */
static bool all_came(const launch_state *launch, const wave_state *wave, const lane_call *call, uint64_t members) {
  if (members & ~wave->meeting) return false;
  FOR_EACH_LANE(i, members) {
    const lane_call *other = &wave->lanes[i].call;
    bool same = launch->as_cuda ? other->kind == call->kind && other->size == call->size &&
                                      other->count == call->count && (other->members & ~wave->returned) == members
                                : tier_same_call(call, other);
    if (!same) return false;
  }
  return true;
}

static void try_to_meet(launch_state *launch, wave_state *wave, const lane_call *call) {
  uint64_t members = launch->as_cuda ? call->members & ~wave->returned : call->members;
  if (!all_came(launch, wave, call, members)) return;
  if (call->kind == CALL_SHUFFLE) deliver_values(wave, members);
  if (call->kind == CALL_BALLOT) deliver_votes(wave, members);
  if (call->kind == CALL_GATHER) deliver_all(wave, members);
  wave->meeting &= ~members;
  wave->ready |= members;
  if (launch->watcher)
    launch->watcher->meet(wave->block->slot, first_rank(wave), members, (members | wave->returned) == wave->present);
}

static void meet(launch_state *launch, lane_state *lane) {
  wave_state *wave = lane->wave;
  lane_call *call = &lane->call;
  uint64_t self = lane_bit(lane->ids.lane);
  if (launch->as_cuda) call->members &= wave->present;
  if (!(call->members & self) || call->members & ~wave->present) tier_report_members(launch, lane);
  wave->ready &= ~self;
  wave->meeting |= self;
  try_to_meet(launch, wave, call);
  tier_yield(launch);
}

void tier_lockstep_shuffle(const char *site, int count, uint64_t members, int lane, const void *in, void *out,
                           size_t size, tier_type type) {
  launch_state *launch = tier_running_launch;
  lane_state *self = launch->current;
  self->call = (lane_call){CALL_SHUFFLE, count, site, members, in, out, size, lane, type};
  if (out && (lane < 0 || lane >= 64 || !(launch->as_cuda || members & lane_bit(lane))))
    tier_report_source(launch, self);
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

uint64_t tier_lockstep_gather(const char *site, uint64_t members, uint64_t in, uint64_t out[64]) {
  launch_state *launch = tier_running_launch;
  lane_state *self = launch->current;
  self->call = (lane_call){.kind = CALL_GATHER, .count = -1, .site = site, .members = members, .in = &in};
  self->call.out = out;
  meet(launch, self);
  self->call.in = NULL;
  return self->call.members;
}

uint64_t tier_lockstep_active_lanes(const char *site) {
  launch_state *launch = tier_running_launch;
  lane_state *self = launch->current;
  self->call = (lane_call){.kind = CALL_GATHER, .count = -1, .site = site};
  self->wave->ready &= ~lane_bit(self->ids.lane);
  self->wave->converging |= lane_bit(self->ids.lane);
  tier_yield(launch);
  return self->call.members;
}

/* For when no lane of the wave can run, so that all that could still come are here. */
void tier_converge(launch_state *launch, wave_state *wave) {
  const char *sites[64];
  FOR_EACH_LANE(i, wave->converging) sites[i] = wave->lanes[i].call.site;
  uint64_t members = launch->watcher->converge(wave->block->slot, first_rank(wave), wave->converging, sites);
  FOR_EACH_LANE(i, members) wave->lanes[i].call.members = members;
  wave->converging &= ~members;
  wave->ready |= members;
}

static void open_barrier(launch_state *launch, block_state *block) {
  const lane_state *first = NULL;
  for (const lane_state *lane = block->lanes; lane < block->lanes + launch->block_threads; lane++) {
    if (!lane->in_kernel) continue;
    if (!first) first = lane;
    if (!tier_same_call(&first->call, &lane->call)) tier_report_absent(launch, first);
  }
  /* If a barrier is part of a waiting loop, the waves that only sit in it are waiting too. */
  bool paused = false;
  for (int i = 0; i < launch->block_waves; i++) paused |= block->waves[i].paused;
  for (wave_state *wave = block->waves; wave < block->waves + launch->block_waves; wave++) {
    wave->ready = wave->at_barrier;
    wave->at_barrier = 0;
    wave->paused = paused;
  }
  block->last_votes = block->votes;
  block->at_barrier = block->votes = 0;
  launch->leave_wave = true;
  if (launch->watcher) launch->watcher->open_barrier(block->slot);
}

void tier_lockstep_block_barrier(const char *site, int count) {
  launch_state *launch = tier_running_launch;
  lane_state *lane = launch->current;
  wave_state *wave = lane->wave;
  lane->call = (lane_call){.kind = CALL_BLOCK_BARRIER, .count = count, .site = site};
  if (lane->ids.recorded) tier_record_call(launch, lane, NULL);
  wave->ready &= ~lane_bit(lane->ids.lane);
  wave->at_barrier |= lane_bit(lane->ids.lane);
  block_state *block = wave->block;
  if (++block->at_barrier == (launch->as_cuda ? block->running : launch->block_threads)) open_barrier(launch, block);
  tier_yield(launch);
}

int tier_lockstep_block_vote(const char *site, bool vote) {
  block_state *block = tier_running_launch->current->wave->block;
  block->votes += vote;
  tier_lockstep_block_barrier(site, -1);
  return block->last_votes;
}

void tier_stop_waiting_for_returned(launch_state *launch, wave_state *wave) {
  FOR_EACH_LANE(i, wave->meeting) {
    if (wave->meeting & lane_bit((int)i)) try_to_meet(launch, wave, &wave->lanes[i].call);
  }
  if (wave->block->at_barrier && wave->block->at_barrier == wave->block->running) open_barrier(launch, wave->block);
}

void tier_lockstep_fence(bool device_wide) {
  if (tier_running_launch->watcher) tier_running_launch->watcher->fence(device_wide);
}
