/* A collective, as one rank's list of steps. An algorithm writes the list and never communicates, so the blocking call
 * and the nonblocking one share it. No algorithm counts on a send returning before its receive is posted. */
#ifndef TIERFOLD_ENDPOINTS_COLLECTIVES_PLAN_H
#define TIERFOLD_ENDPOINTS_COLLECTIVES_PLAN_H

#include "endpoints/comm.h"
#include "endpoints/op.h"

typedef enum {
  EP_STEP_SEND,
  EP_STEP_RECEIVE,
  EP_STEP_FENCE, /* waits for the sends and receives so far; the end of a plan does too */
  EP_STEP_COPY,
  EP_STEP_COMBINE,
  EP_STEP_STORE /* a copy of a result, which puts the NaNs right even if it was never combined */
} ep_step_kind;

/* Whose rank a step names. On an intracommunicator both are the one group. */
typedef enum { EP_OWN = EP_LOCAL_GROUP_CONTEXT, EP_PEERS = EP_REMOTE_GROUP_CONTEXT } ep_group_choice;

typedef struct {
  ep_step_kind kind;
  ep_buffer buffer; /* sent, or written */
  union {
    struct {
      ep_group_choice group;
      int rank;
    };
    ep_buffer source;
    struct {
      const void *left, *right;
      int64_t count;
    };
  };
} ep_plan_step;

enum {
  EP_WIDEST = 64,     /* transfers between two fences; one more brings a fence of its own */
  EP_FIRST_STEPS = 48 /* a longer plan is allocated */
};

typedef struct {
  ep_comm *comm;
  int rank, size; /* in its own group */
  int tag;
  bool out_of_memory; /* so that the algorithms need not ask after each step */
  int count, capacity, width, widest;
  ep_plan_step *steps;
  void *scratch; /* a chain of blocks */
  ep_combiner combiner;
} ep_plan;

/* A plan with room for its first steps, to be kept on the stack. */
typedef struct {
  ep_plan plan;
  ep_plan_step first_steps[EP_FIRST_STEPS];
} ep_draft;

/* The tags of blocking collectives. All ranks make those in one order, so they need no numbers, and a call that one
 * rank alone has refused can be made again. Nonblocking ones overlap, and are numbered from EP_TAGS on. */
typedef enum {
  EP_INTERNAL_TAG,
  EP_BARRIER_TAG,
  EP_BROADCAST_TAG,
  EP_GATHER_TAG,
  EP_SCATTER_TAG,
  EP_ALLGATHER_TAG,
  EP_ALLTOALL_TAG,
  EP_REDUCE_TAG,
  EP_ALLREDUCE_TAG,
  EP_REDUCE_SCATTER_TAG,
  EP_SCAN_TAG,
  EP_TAGS
} ep_collective_tag;

/* For the library's own collectives. */
ep_plan *ep_plan_begin(ep_draft *draft, ep_comm *comm);

/* The same for a user's handle. After a failure the draft can still be given to ep_execute() or ep_launch(). */
int ep_plan_open(ep_draft *draft, tier_ep_comm handle, ep_collective_tag tag);

/* Frees what a draft's plan has allocated. */
void ep_plan_end(ep_plan *plan);

/* Memory that lasts as long as the plan. */
char *ep_scratch(ep_plan *plan, int64_t bytes);

/* The same, as the origin of `count` items of the combiner's type. */
char *ep_scratch_items(ep_plan *plan, int64_t count);

ep_plan_step *ep_plan_grow(ep_plan *plan);

static inline ep_plan_step *ep_add_step(ep_plan *plan, ep_step_kind kind, ep_buffer buffer) {
  ep_plan_step *step = plan->count < plan->capacity ? &plan->steps[plan->count++] : ep_plan_grow(plan);
  step->kind = kind;
  step->buffer = buffer;
  return step;
}

static inline void ep_plan_fence(ep_plan *plan) {
  if (plan->width > 0) ep_add_step(plan, EP_STEP_FENCE, ep_bytes(NULL, 0));
  plan->width = 0;
}

static inline void ep_plan_transfer(ep_plan *plan, ep_step_kind kind, ep_group_choice group, int rank,
                                    ep_buffer buffer) {
  if (plan->width == EP_WIDEST) ep_plan_fence(plan);
  if (++plan->width > plan->widest) plan->widest = plan->width;
  ep_plan_step *step = ep_add_step(plan, kind, buffer);
  step->group = group;
  step->rank = rank;
}

static inline void ep_plan_send(ep_plan *plan, ep_group_choice group, int rank, ep_buffer data) {
  ep_plan_transfer(plan, EP_STEP_SEND, group, rank, data);
}

static inline void ep_plan_receive(ep_plan *plan, ep_group_choice group, int rank, ep_buffer room) {
  ep_plan_transfer(plan, EP_STEP_RECEIVE, group, rank, room);
}

/* Like a message to oneself, it fails the collective if `from` is longer than `to`. */
static inline void ep_plan_copy(ep_plan *plan, ep_buffer to, ep_buffer from) {
  if (to.base != from.base || to.type != from.type) ep_add_step(plan, EP_STEP_COPY, to)->source = from;
}

/* See ep_combine(). */
static inline void ep_plan_combine(ep_plan *plan, void *out, const void *left, const void *right, int64_t count) {
  ep_plan_step *step = ep_add_step(plan, EP_STEP_COMBINE, ep_bytes(out, 0));
  step->left = left;
  step->right = right;
  step->count = count;
}

static inline void ep_plan_store(ep_plan *plan, void *out, const void *value, int64_t count) {
  ep_plan_step *step = ep_add_step(plan, EP_STEP_STORE, ep_bytes(out, 0));
  step->right = value;
  step->count = count;
}

static inline ep_buffer ep_operands(const ep_plan *plan, const void *origin, int64_t count) {
  return ep_items(origin, count, plan->combiner.type);
}

#endif
