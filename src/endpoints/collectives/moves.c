/* Barrier, broadcast, gather, scatter and exchange, as plans. */
#include "endpoints/collectives/moves.h"

#include "endpoints/collectives/tree.h"

/* An allgather is a direct exchange, with no forwarding, among few ranks or for long blocks. */
enum { FEW_RANKS = 4, LONG_BLOCK = 4096 };

static void plan_up(ep_plan *plan, const ep_blocks *blocks, int root, bool with_data) {
  ep_tree tree;
  ep_tree_of(&tree, plan->rank, plan->size, root);
  for (int i = tree.children; i-- > 0;) {
    ep_branch child = tree.child[i];
    ep_plan_receive(plan, EP_OWN, child.rank,
                    with_data ? ep_block_range(blocks, child.first, child.size) : ep_bytes(NULL, 0));
  }
  ep_plan_fence(plan);
  if (tree.up.rank >= 0)
    ep_plan_send(plan, EP_OWN, tree.up.rank,
                 with_data ? ep_block_range(blocks, tree.up.first, tree.up.size) : ep_bytes(NULL, 0));
}

void ep_plan_gather_in_place(ep_plan *plan, const ep_blocks *blocks, int root) { plan_up(plan, blocks, root, true); }

/* Each branch gets its range of `blocks`, or with NULL all of `whole`. */
static void plan_down(ep_plan *plan, const ep_blocks *blocks, ep_buffer whole, int root) {
  ep_tree tree;
  ep_tree_of(&tree, plan->rank, plan->size, root);
  ep_plan_fence(plan);
  if (tree.up.rank >= 0)
    ep_plan_receive(plan, EP_OWN, tree.up.rank, blocks ? ep_block_range(blocks, tree.up.first, tree.up.size) : whole);
  ep_plan_fence(plan);
  for (const ep_branch *child = tree.child; child < tree.child + tree.children; child++)
    ep_plan_send(plan, EP_OWN, child->rank, blocks ? ep_block_range(blocks, child->first, child->size) : whole);
}

void ep_plan_scatter_in_place(ep_plan *plan, const ep_blocks *blocks, int root) {
  plan_down(plan, blocks, ep_bytes(NULL, 0), root);
}

void ep_plan_broadcast(ep_plan *plan, ep_buffer buffer, int root) { plan_down(plan, NULL, buffer, root); }

void ep_plan_swap(ep_plan *plan, ep_buffer out, ep_buffer in) {
  if (plan->rank == 0) {
    ep_plan_send(plan, EP_PEERS, 0, out);
    ep_plan_receive(plan, EP_PEERS, 0, in);
  }
  ep_plan_broadcast(plan, in, 0);
}

void ep_plan_barrier(ep_plan *plan) {
  ep_buffer nothing = ep_bytes(NULL, 0);
  if (ep_is_inter(plan->comm) || !plan->comm->butterfly) {
    plan_up(plan, NULL, 0, false);
    if (ep_is_inter(plan->comm))
      ep_plan_swap(plan, nothing, nothing);
    else
      ep_plan_broadcast(plan, nothing, 0);
    return;
  }
  for (int64_t distance = 1; distance < plan->size; distance *= 2) {
    ep_plan_send(plan, EP_OWN, (int)((plan->rank + distance) % plan->size), nothing);
    ep_plan_receive(plan, EP_OWN, (int)((plan->rank - distance + plan->size) % plan->size), nothing);
    ep_plan_fence(plan);
  }
}

static int size_of(const ep_plan *plan, ep_group_choice group) {
  return group == EP_OWN ? plan->size : plan->comm->peers->size;
}

static bool is_self(const ep_plan *plan, ep_group_choice group, int rank) {
  return rank == plan->rank && (group == EP_OWN || !ep_is_inter(plan->comm));
}

void ep_plan_fan(ep_plan *plan, ep_step_kind kind, ep_group_choice group, const ep_blocks *blocks) {
  for (int rank = 0; rank < size_of(plan, group); rank++)
    if (!is_self(plan, group, rank)) ep_plan_transfer(plan, kind, group, rank, ep_block(blocks, rank));
}

/* An empty block is empty on both sides, and does not travel. */
static void plan_unless_empty(ep_plan *plan, ep_step_kind kind, ep_group_choice group, int rank, ep_buffer block) {
  if (block.size > 0 && !is_self(plan, group, rank)) ep_plan_transfer(plan, kind, group, rank, block);
}

void ep_plan_exchange(ep_plan *plan, ep_group_choice group, const ep_blocks *out, ep_buffer to_all,
                      const ep_blocks *in) {
  int others = size_of(plan, group), ring = others > plan->size ? others : plan->size;
  /* A message has the same distance on both sides, so all ranks fence at the same places. The sends go first: each
   * receiver then copies into its own cache. */
  for (int first = 0; first < ring; first += EP_WIDEST / 2) {
    int end = ring - first > EP_WIDEST / 2 ? first + EP_WIDEST / 2 : ring;
    ep_plan_fence(plan);
    for (int64_t distance = first; distance < end; distance++) {
      int to = (int)((plan->rank + distance) % ring);
      if (to < others) plan_unless_empty(plan, EP_STEP_SEND, group, to, out ? ep_block(out, to) : to_all);
    }
    for (int64_t distance = first; distance < end; distance++) {
      int from = (int)((plan->rank - distance + ring) % ring);
      if (from < others) plan_unless_empty(plan, EP_STEP_RECEIVE, group, from, ep_block(in, from));
    }
  }
}

static void plan_doubling(ep_plan *plan, const ep_blocks *blocks) {
  for (int span = 1; span < plan->size; span *= 2) {
    int partner = plan->rank ^ span;
    ep_plan_fence(plan);
    ep_plan_send(plan, EP_OWN, partner, ep_block_range(blocks, plan->rank & -span, span));
    ep_plan_receive(plan, EP_OWN, partner, ep_block_range(blocks, partner & -span, span));
  }
}

/* For blocks that follow one another. */
static void plan_forwarding(ep_plan *plan, const ep_blocks *blocks) {
  if (plan->comm->butterfly && ep_is_power_of_two(plan->size)) {
    plan_doubling(plan, blocks);
  } else {
    ep_plan_gather_in_place(plan, blocks, 0);
    ep_plan_broadcast(plan, ep_block_range(blocks, 0, plan->size), 0);
  }
}

static int64_t total_size(const ep_blocks *blocks, int count) {
  if (ep_blocks_follow(blocks)) return ep_block_range(blocks, 0, count).size;
  int64_t total = 0;
  for (int i = 0; i < count; i++) total += ep_block(blocks, i).size;
  return total;
}

void ep_plan_allgather_in_place(ep_plan *plan, const ep_blocks *blocks) {
  if (plan->size <= FEW_RANKS || total_size(blocks, plan->size) >= (int64_t)plan->size * LONG_BLOCK) {
    ep_plan_exchange(plan, EP_OWN, NULL, ep_block(blocks, plan->rank), blocks);
  } else if (ep_blocks_follow(blocks)) {
    plan_forwarding(plan, blocks);
  } else {
    ep_blocks packed = ep_packed_like(plan, blocks, plan->size);
    ep_plan_copy(plan, ep_block(&packed, plan->rank), ep_block(blocks, plan->rank));
    plan_forwarding(plan, &packed);
    ep_plan_fence(plan);
    for (int i = 0; i < plan->size; i++)
      if (i != plan->rank) ep_plan_copy(plan, ep_block(blocks, i), ep_block(&packed, i));
  }
}
