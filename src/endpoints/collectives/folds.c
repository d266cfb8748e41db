/* Reductions and scans over ranks, as plans. */
#include "endpoints/collectives/folds.h"

#include "endpoints/collectives/moves.h"
#include "endpoints/collectives/tree.h"

/* With this many bytes for each rank, a vector is cut into slices, and each rank combines one. That takes more
 * messages, and moves each byte twice in all instead of once a level. */
enum { SLICE_BYTES = 4096 };

/* A running result, which starts as the caller's read-only input and then moves between two buffers. */
typedef struct {
  const char *value;
  char *spare[2];
  int64_t count;
} partial;

/* A buffer that does not hold the value. */
static char *free_buffer(ep_plan *plan, partial *self, const char *but_not) {
  int which = self->spare[0] && (self->spare[0] == self->value || self->spare[0] == but_not);
  if (!self->spare[which]) self->spare[which] = ep_scratch_items(plan, self->count);
  return self->spare[which];
}

static bool is_writable(const partial *self) {
  return self->value && (self->value == self->spare[0] || self->value == self->spare[1]);
}

static char *plan_receive_operand(ep_plan *plan, partial *self, int rank) {
  char *other = free_buffer(plan, self, NULL);
  ep_plan_receive(plan, EP_OWN, rank, ep_operands(plan, other, self->count));
  ep_plan_fence(plan);
  return other;
}

/* Joins the neighbouring operand, which has come from `rank`, to the value. */
static void plan_join_operand(ep_plan *plan, partial *self, char *other, int rank) {
  char *out = other;
  if (rank > plan->rank) {
    ep_plan_combine(plan, out, self->value, other, self->count);
  } else {
    out = is_writable(self) ? (char *)self->value : free_buffer(plan, self, other);
    ep_plan_combine(plan, out, other, self->value, self->count);
  }
  self->value = out;
}

static void plan_join(ep_plan *plan, partial *self, int rank) {
  plan_join_operand(plan, self, plan_receive_operand(plan, self, rank), rank);
}

static void plan_send_value(ep_plan *plan, const partial *self, int rank) {
  ep_plan_send(plan, EP_OWN, rank, ep_operands(plan, self->value, self->count));
}

static void plan_tree(ep_plan *plan, const void *in, void *out, int64_t count, int root) {
  partial sum = {.value = in, .count = count};
  ep_tree tree;
  ep_tree_of(&tree, plan->rank, plan->size, root);
  for (int i = tree.children; i-- > 0;) plan_join(plan, &sum, tree.child[i].rank);
  if (tree.up.rank >= 0)
    plan_send_value(plan, &sum, tree.up.rank);
  else
    ep_plan_store(plan, out, sum.value, count);
}

static void plan_butterfly(ep_plan *plan, const void *in, void *out, int64_t count) {
  partial sum = {.value = in, .count = count};
  for (int span = 1; span < plan->size; span *= 2) {
    plan_send_value(plan, &sum, plan->rank ^ span);
    plan_join(plan, &sum, plan->rank ^ span);
  }
  ep_plan_store(plan, out, sum.value, count);
}

/* Combines the slices of a range of ranks, into `out` or else into the last one's. Returns where the result is. */
static const char *plan_node(ep_plan *plan, const ep_blocks *slices, const char *own, int first, int size, char *out) {
  if (size == 1) return first == plan->rank ? own : ep_block_origin(slices, first);
  int left_size = ep_left_size(size);
  const char *left = plan_node(plan, slices, own, first, left_size, NULL);
  const char *right = plan_node(plan, slices, own, first + left_size, size - left_size, NULL);
  if (!out) out = ep_block_origin(slices, first + size - 1);
  ep_plan_combine(plan, out, left, right, slices->each);
  return out;
}

/* Gathers this rank's block of every rank's `in`, and combines them. Without `out` the result stays in scratch. */
static const char *plan_own_slice(ep_plan *plan, const ep_blocks *in, char *out, bool in_place) {
  int64_t count = ep_block_start(in, plan->rank + 1) - ep_block_start(in, plan->rank);
  ep_blocks slices = {.base = ep_scratch_items(plan, count * plan->size), .type = in->type, .each = count};
  ep_plan_exchange(plan, EP_OWN, in, ep_bytes(NULL, 0), &slices);
  ep_plan_fence(plan);
  const char *result = plan_node(plan, &slices, ep_block_origin(in, plan->rank), 0, plan->size, in_place ? NULL : out);
  if (in_place) ep_plan_copy(plan, ep_operands(plan, out, count), ep_operands(plan, result, count));
  return result;
}

static bool is_long(const ep_plan *plan, int64_t count) {
  return plan->size > 1 && count >= plan->size &&
         count * plan->combiner.type->size >= (int64_t)plan->size * SLICE_BYTES;
}

static ep_blocks sliced(const ep_plan *plan, const void *origin, int64_t count) {
  return (ep_blocks){
      .base = (char *)origin, .type = plan->combiner.type, .each = count / plan->size, .longer = count % plan->size};
}

void ep_plan_reduce(ep_plan *plan, const void *in, void *out, int64_t count, int root) {
  if (!is_long(plan, count)) {
    plan_tree(plan, in, out, count, root);
    return;
  }
  ep_blocks inputs = sliced(plan, in, count), outputs = sliced(plan, out, count);
  if (plan->rank == root) {
    plan_own_slice(plan, &inputs, ep_block_origin(&outputs, root), in == out);
    ep_plan_fan(plan, EP_STEP_RECEIVE, EP_OWN, &outputs);
  } else {
    int64_t own = inputs.each + (plan->rank < inputs.longer);
    ep_plan_send(plan, EP_OWN, root, ep_operands(plan, plan_own_slice(plan, &inputs, NULL, false), own));
  }
}

void ep_plan_allreduce(ep_plan *plan, const void *in, void *out, int64_t count) {
  if (is_long(plan, count)) {
    ep_blocks inputs = sliced(plan, in, count), outputs = sliced(plan, out, count);
    plan_own_slice(plan, &inputs, ep_block_origin(&outputs, plan->rank), in == out);
    ep_plan_allgather_in_place(plan, &outputs);
  } else if (plan->comm->butterfly && ep_is_power_of_two(plan->size)) {
    plan_butterfly(plan, in, out, count);
  } else {
    plan_tree(plan, in, out, count, 0);
    ep_plan_broadcast(plan, ep_operands(plan, out, count), 0);
  }
}

void ep_plan_deal(ep_plan *plan, const ep_blocks *blocks, ep_buffer own) {
  ep_plan_fence(plan);
  if (plan->rank == 0) {
    ep_plan_fan(plan, EP_STEP_SEND, EP_OWN, blocks);
    ep_plan_copy(plan, own, ep_block(blocks, 0));
  } else {
    ep_plan_receive(plan, EP_OWN, 0, own);
  }
}

void ep_plan_reduce_scatter(ep_plan *plan, const ep_blocks *in, void *out) {
  int64_t total = ep_block_start(in, plan->size), longest = 0;
  for (int i = 0; i < plan->size; i++) {
    int64_t count = ep_block_start(in, i + 1) - ep_block_start(in, i);
    if (count > longest) longest = count;
  }
  /* A rank holds its block of every input at once, which must not be much more than one input. */
  if (is_long(plan, total) && longest <= 2 * total / plan->size) {
    plan_own_slice(plan, in, out, in->base == out);
    return;
  }
  ep_blocks sums = *in;
  sums.base = plan->rank == 0 ? ep_scratch_items(plan, total) : NULL;
  ep_plan_reduce(plan, in->base, sums.base, total, 0);
  ep_plan_deal(plan, &sums,
               ep_operands(plan, out, ep_block_start(in, plan->rank + 1) - ep_block_start(in, plan->rank)));
}

/* A butterfly. In each round a rank holds the total of its aligned block of `span` ranks. Those of a right half join
 * the left half's total to their prefixes, which so take their blocks nearest first. */
void ep_plan_scan(ep_plan *plan, const void *in, void *out, int64_t count, bool exclusive) {
  partial block = {.value = in, .count = count};
  const char *prefix = exclusive ? NULL : in;
  char *joined = plan->rank > 0 ? ep_scratch_items(plan, count) : NULL;
  for (int64_t span = 1; span < plan->size; span *= 2) {
    int partner = (int)(plan->rank ^ span);
    bool is_right = partner < plan->rank;
    bool has_followers = (plan->rank | (2 * span - 1)) + 1 < plan->size; /* who need the total of both halves */
    if (is_right ? has_followers : partner < plan->size) plan_send_value(plan, &block, partner);
    if (!is_right && !has_followers) continue;
    char *other = plan_receive_operand(plan, &block, partner);
    if (is_right && prefix) ep_plan_combine(plan, joined, other, prefix, count);
    if (is_right && !prefix) ep_plan_copy(plan, ep_operands(plan, joined, count), ep_operands(plan, other, count));
    if (is_right) prefix = joined;
    if (has_followers) plan_join_operand(plan, &block, other, partner);
  }
  ep_plan_fence(plan);
  if (prefix) ep_plan_store(plan, out, prefix, count);
}
