/* Steps through a plan. A truncated message is noted and the plan goes on, so that the other ranks finish. */
#include "endpoints/collectives/schedule.h"

#include <stdlib.h>
#include <string.h>

#include "endpoints/engine/background.h"
#include "endpoints/engine/wait.h"
#include "endpoints/engine/wake.h"
#include "endpoints/messages/request.h"
#include "endpoints/rank.h"

/* Where a plan has got to. */
typedef struct {
  const ep_plan *plan;
  ep_transfer *transfers;
  int next, started, finished; /* a step; and counts of the transfers since the last fence */
  int code;
  int64_t arrived, room; /* of the message that was truncated */
} cursor;

struct ep_schedule {
  ep_task task;
  ep_plan plan;
  cursor at;
  tier_ep_comm world; /* that a user's function is to see, whichever thread calls it */
  ep_transfer transfers[];
};

static void note_sizes(cursor *at, int64_t arrived, int64_t room) {
  if (arrived <= room || at->code != TIER_EP_SUCCESS) return;
  at->code = TIER_EP_ERR_TRUNCATE;
  at->arrived = arrived;
  at->room = room;
}

static int result(const cursor *at) {
  if (at->code == TIER_EP_SUCCESS) return TIER_EP_SUCCESS;
  if (at->code == TIER_EP_ERR_NO_MEM) return EP_NO_MEMORY;
  if (at->code != TIER_EP_ERR_TRUNCATE) return EP_FAIL(OTHER, "a message to another process could not be sent");
  return EP_FAIL(TRUNCATE, "the ranks' counts differ: a block of %lld bytes was truncated to %lld",
                 (long long)at->arrived, (long long)at->room);
}

static ep_transfer *awaited(cursor *at) {
  for (; at->finished < at->started; at->finished++) {
    ep_transfer *transfer = &at->transfers[at->finished];
    if (!ep_is_done(transfer)) return transfer;
    note_sizes(at, transfer->size, transfer->buffer.size);
  }
  at->started = at->finished = 0;
  return NULL;
}

/* Gives up the rest of the plan. What is under way must still be awaited. */
static void stop(cursor *at, int code) {
  at->code = code;
  at->next = at->plan->count;
  for (int i = at->finished; i < at->started; i++) ep_cancel(&at->transfers[i]);
}

static void take_step(cursor *at, const ep_plan_step *step) {
  const ep_plan *plan = at->plan;
  ep_transfer *transfer = &at->transfers[at->started];
  int code = TIER_EP_SUCCESS;
  switch (step->kind) {
  case EP_STEP_SEND:
    ep_prepare_send(transfer, plan->comm, (ep_partner){(int)step->group, step->rank, plan->tag}, step->buffer);
    code = ep_start_send(transfer, EP_STANDARD);
    if (code == TIER_EP_SUCCESS)
      at->started++;
    else
      stop(at, code);
    break;
  case EP_STEP_RECEIVE:
    ep_prepare_receive(transfer, plan->comm, (ep_partner){(int)step->group, step->rank, plan->tag}, step->buffer);
    ep_start_receive(transfer);
    at->started++;
    break;
  case EP_STEP_COPY:
    note_sizes(at, step->source.size, step->buffer.size);
    ep_copy(step->buffer, step->source, 0,
            step->source.size < step->buffer.size ? step->source.size : step->buffer.size);
    break;
  case EP_STEP_COMBINE:
    if (step->count > 0) ep_combine(&plan->combiner, step->buffer.base, step->left, step->right, step->count);
    break;
  case EP_STEP_STORE:
    if (step->count > 0) ep_store(&plan->combiner, step->buffer.base, step->right, step->count);
    break;
  case EP_STEP_FENCE: break;
  }
}

/* Goes as far as it can. Returns the transfer that it must wait for, or NULL at the end. */
static ep_transfer *advance(cursor *at) {
  while (at->next < at->plan->count) {
    const ep_plan_step *step = &at->plan->steps[at->next];
    ep_transfer *pending = step->kind == EP_STEP_FENCE ? awaited(at) : NULL;
    if (pending) return pending;
    at->next++;
    take_step(at, step);
  }
  return awaited(at);
}

static int run(const ep_plan *plan) {
  ep_transfer transfers[EP_WIDEST];
  cursor at = {.plan = plan, .transfers = transfers};
  for (ep_transfer *pending; (pending = advance(&at));) {
    int code = ep_await(pending);
    if (code == TIER_EP_SUCCESS) continue;
    for (int i = at.finished; i < at.started; i++) ep_abandon(&transfers[i]);
    return code;
  }
  return result(&at);
}

int ep_plan_run(ep_plan *plan) {
  int code = plan->out_of_memory ? EP_NO_MEMORY : run(plan);
  ep_plan_end(plan);
  return code;
}

int ep_execute(ep_draft *draft, int code, const char *call) {
  if (code == TIER_EP_SUCCESS)
    code = ep_plan_run(&draft->plan);
  else
    ep_plan_end(&draft->plan);
  return ep_outcome(draft->plan.comm, code, call);
}

/* With the task's lock. */
static bool moves(cursor *at, ep_transfer **pending) {
  int next = at->next, waiting = at->started - at->finished;
  *pending = advance(at);
  return at->next != next || at->started - at->finished != waiting;
}

static bool advance_task(ep_task *task) {
  ep_schedule *schedule = EP_ITEM(task, ep_schedule, task);
  tier_ep_comm own = ep_attached_world;
  ep_transfer *pending = NULL;
  ep_attached_world = schedule->world;
  bool moved = moves(&schedule->at, &pending);
  ep_attached_world = own;
  if (moved) ep_notify(task->endpoint);
  return moved;
}

bool ep_schedule_poll(ep_schedule *schedule, ep_transfer *likeness) {
  ep_transfer *pending = NULL;
  ep_acquire(&schedule->task.lock);
  bool moved = moves(&schedule->at, &pending);
  if (pending) {
    likeness->message.envelope = pending->message.envelope;
    likeness->peer = pending->peer;
  }
  atomic_store_explicit(&likeness->done, !pending, memory_order_relaxed);
  ep_release(&schedule->task.lock);
  return moved;
}

int ep_schedule_result(const ep_schedule *schedule) { return result(&schedule->at); }

static void drop_type(ep_type *type) { ep_type_drop(type); }
static void keep_type(ep_type *type) { ep_type_keep(type); }

static void visit_types(const ep_plan *plan, void (*visit)(ep_type *)) {
  visit(plan->combiner.type);
  for (const ep_plan_step *step = plan->steps; step < plan->steps + plan->count; step++) {
    visit(step->buffer.type);
    if (step->kind == EP_STEP_COPY) visit(step->source.type);
  }
}

void ep_schedule_free(ep_schedule *schedule) {
  ep_background_remove(&schedule->task);
  visit_types(&schedule->plan, drop_type);
  ep_plan_end(&schedule->plan);
  free(schedule);
}

/* On success the schedule owns what the plan had allocated. */
static int launch(const ep_plan *plan, tier_ep_request *request) {
  EP_TRY(EP_GIVEN(request));
  size_t transfers = (size_t)plan->widest * sizeof(ep_transfer);
  size_t steps = plan->capacity == EP_FIRST_STEPS ? (size_t)plan->count * sizeof(ep_plan_step) : 0;
  ep_schedule *schedule = plan->out_of_memory ? NULL : malloc(sizeof *schedule + transfers + steps);
  ep_request *made = NULL;
  if (!schedule || ep_request_new(plan->comm, EP_COLLECTIVE, (ep_side){0}, &made) != TIER_EP_SUCCESS) {
    free(schedule);
    return EP_NO_MEMORY;
  }
  *schedule = (ep_schedule){.task = {.endpoint = plan->comm->endpoint, .advance = advance_task},
                            .plan = *plan,
                            .at = {.plan = &schedule->plan, .transfers = schedule->transfers},
                            .world = ep_attached_world};
  if (plan->capacity == EP_FIRST_STEPS)
    schedule->plan.steps = memcpy(schedule->transfers + plan->widest, plan->steps, steps);
  schedule->plan.tag = EP_TAGS + (int)(plan->comm->collectives++ % (1U << 30));
  visit_types(plan, keep_type);
  ep_request_start_empty(made);
  made->schedule = schedule;
  ep_schedule_poll(schedule, &made->transfer);
  ep_background_add(&schedule->task);
  *request = made->handle;
  return TIER_EP_SUCCESS;
}

int ep_launch(ep_draft *draft, int code, tier_ep_request *request, const char *call) {
  if (code == TIER_EP_SUCCESS) code = launch(&draft->plan, request);
  if (code != TIER_EP_SUCCESS) ep_plan_end(&draft->plan);
  return ep_outcome(draft->plan.comm, code, call);
}
