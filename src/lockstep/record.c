/* Recordings: what each thread of block 0 did, in its own order. */
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "lockstep/drawing.h"
#include "lockstep/executor.h"

tier_status tier_recording_create(tier_recording **recording) {
  if (!recording) return TIER_REFUSE("recording is NULL");
  tier_recording *made = calloc(1, sizeof *made);
  if (!made) return TIER_FAIL(TIER_ERROR_MEMORY, "no room for a recording");
  *recording = made;
  return TIER_OK;
}

static void clear(tier_recording *recording) {
  for (int i = 0; i < recording->threads; i++) free(recording->logs[i].events);
  free(recording->logs);
  *recording = (tier_recording){0};
}

void tier_recording_destroy(tier_recording *recording) {
  if (recording) clear(recording);
  free(recording);
}

tier_status tier_record_start(const launch_state *launch) {
  thread_log *logs = calloc((size_t)launch->block_threads, sizeof *logs);
  if (!logs) return TIER_FAIL(TIER_ERROR_MEMORY, "lockstep: no room for the recording");
  clear(launch->config.recording);
  *launch->config.recording = (tier_recording){launch->block_threads, launch->config.wave_size, logs, false};
  return TIER_OK;
}

static void record(launch_state *launch, const lane_state *lane, event made, const char *label, const void *value) {
  tier_recording *recording = launch->config.recording;
  thread_log *log = &recording->logs[lane - lane->wave->block->lanes];
  if (log->count == MAX_EVENTS) {
    recording->cut_short = true;
    return;
  }
  if (!log->events) log->events = malloc(MAX_EVENTS * sizeof *log->events);
  if (!log->events) tier_stop_launch(launch, TIER_FAIL(TIER_ERROR_MEMORY, "lockstep: no room for the recording"));
  made.size = !value ? 0 : made.size < MAX_VALUE_BYTES ? made.size : MAX_VALUE_BYTES;
  if (value) memcpy(made.value, value, made.size);
  size_t length = strlen(label);
  if (length >= sizeof made.label) length = sizeof made.label - 1;
  while (length > 0 && (label[length] & 0xc0) == 0x80) length--; /* not in the middle of a UTF-8 character */
  memcpy(made.label, label, length);
  log->events[log->count++] = made;
}

void tier_record_call(launch_state *launch, const lane_state *lane, const void *value) {
  const lane_call *call = &lane->call;
  event made = {.size = call->size, .type = call->type, .site = call->site, .members = call->members};
  made.kind = call->kind == CALL_SHUFFLE ? EVENT_SHUFFLE : call->kind == CALL_BALLOT ? EVENT_BALLOT : EVENT_BARRIER;
  bool moved = made.kind == EVENT_SHUFFLE && value && call->source != lane->ids.lane;
  made.source = moved ? (int)(lane->wave->lanes - lane->wave->block->lanes) + call->source : NO_SOURCE;
  static const char *const labels[] = {
      [EVENT_SHUFFLE] = "shuffle", [EVENT_BALLOT] = "ballot", [EVENT_BARRIER] = "barrier"};
  record(launch, lane, made, labels[made.kind], value);
}

void tier_lockstep_note(const char *site, const char *label, const void *value, size_t size, tier_type type,
                        int source) {
  launch_state *launch = tier_running_launch;
  if (source < 0 || source >= launch->block_threads) source = NO_SOURCE;
  event made = {.size = size, .type = type, .kind = EVENT_NOTE, .site = site, .source = source};
  if (launch->current->ids.recorded) record(launch, launch->current, made, label ? label : "", value);
}
