/* Reduce and scan in order. The first sweep gives each piece its position. Each rank feeds its piece to a stream there,
 * and the second sweep joins those streams' blocks: all of them for a reduce, and the earlier ones for a scan, which
 * goes on from them.
 *
 * Only a forward stream can start after 0, so a reverse scan runs forwards over mirrored views. */
#include <tierfold/kernels/table.h>

#include "cluster/call.h"
#include "core/error.h"

typedef struct forward_call {
  const cluster_call *call;
  tier_array in, out;
  tier_options options; /* for each chunk */
  tier_stream *head;    /* starts at 0, and holds the initial value */
  /* What a mirrored call's arguments point to. */
  cluster_view views[3];
  tier_operator swapped;
  tier_user_kernels swapped_kernels;
} forward_call;

static void combine_swapped(void *result, const void *left, const void *right, void *context) {
  const tier_operator *custom = context;
  custom->combine(result, right, left, custom->context);
}

/* A custom operator keeps its operands in array order. The built-in ones commute, but for affine, which swaps. */
static void swap_operands(forward_call *it) {
  const tier_operator *custom = it->options.custom;
  const tier_user_kernels *kernels = custom->kernels;
  it->swapped = (tier_operator){custom->item_size, combine_swapped, (void *)custom, custom->absent, NULL, {0}};
  it->options.custom = &it->swapped;
  if (!kernels || kernels->release != TIER_RELEASE) return; /* the core refuses another release's */
  it->swapped_kernels = *kernels;
  for (int way = 0; way < 2; way++) it->swapped_kernels.sides[way] = kernels->sides[!way];
  it->swapped.kernels = &it->swapped_kernels;
}

static void mirror(forward_call *it) {
  tier_array *arrays[] = {&it->in, &it->out, &it->options.factors};
  int64_t sizes[] = {it->call->piece.size, it->call->results.size, (int64_t)tier_type_size(it->options.factors.type)};
  for (int i = 0; i < 3 && cluster_is_given(arrays[i]); i++) {
    cluster_view_of(arrays[i], sizes[i], &it->views[i]);
    cluster_mirror(&it->views[i]);
    *arrays[i] = cluster_array_of(&it->views[i]);
  }
  if (it->options.custom) swap_operands(it);
}

/* Adds no items to the head, and so writes its result if `out` is given. */
static tier_status feed_nothing(const forward_call *it, tier_array out) {
  tier_array none = tier_typed_vector(it->in.type, NULL, 0);
  tier_options options = {.stream = it->head};
  if (it->call->op == TIER_AFFINE) options.factors = none;
  return tier_reduce(it->call->device, it->call->op, none, out, &options);
}

static tier_status prepare(forward_call *it) {
  const cluster_call *call = it->call;
  if (call->verb == CLUSTER_REDUCE) TIER_TRY(cluster_check_results(call, 1));
  if (call->options.reverse) mirror(it);
  tier_options start = {.init = call->options.init, .init_type = call->options.init_type, .custom = it->options.custom};
  TIER_TRY(tier_stream_create(call->op, call->in.type, call->out.type, 0, &start, &it->head));
  /* Only the device can tell whether it runs this operator, and some ranks would not ask it until after the sweeps. */
  return call->options.custom ? feed_nothing(it, (tier_array){0}) : TIER_OK;
}

static tier_status join_blocks(const void *head, cluster_parcel *into, cluster_parcel *other, bool other_is_left) {
  (void)other_is_left; /* their positions tell */
  char joined[tier_private_packed_limit(head)];
  size_t size = tier_private_join(head, cluster_body_of(into), cluster_body_of(other), joined);
  return cluster_parcel_set_body(into, joined, size);
}

static tier_status total_piece(const forward_call *it, int64_t position, cluster_parcel *parcel) {
  const cluster_call *call = it->call;
  tier_options options = it->options;
  char packed[tier_private_packed_limit(it->head)];
  TIER_TRY(tier_stream_create(call->op, call->in.type, call->out.type, position, &it->options, &options.stream));
  tier_status status = tier_reduce(call->device, call->op, it->in, (tier_array){0}, &options);
  if (status == TIER_OK) status = cluster_parcel_set_body(parcel, packed, tier_private_pack(options.stream, packed));
  tier_stream_destroy(options.stream);
  return status;
}

static tier_status gather_head(const forward_call *it, cluster_place place) {
  const cluster_call *call = it->call;
  bool scan = call->verb == CLUSTER_SCAN, reverse = call->options.reverse;
  cluster_parcel parcel;
  cluster_parcel_start(&parcel, &call->team);
  /* No rank needs the total of a scan's last piece, so that one is read only once. The first could be too, but then
   * all would wait for its whole scan. */
  bool is_needed = call->piece.count && (!scan || (reverse ? place.before : place.after));
  tier_status status = is_needed ? total_piece(it, reverse ? place.after : place.before, &parcel) : TIER_OK;
  cluster_reach reach = !scan ? CLUSTER_ALL : reverse ? CLUSTER_LATER : CLUSTER_EARLIER;
  status = cluster_sweep(&call->team, status, &(cluster_joiner){join_blocks, it->head}, reach, &parcel, NULL);
  if (status == TIER_OK && parcel.size) tier_private_append(it->head, cluster_body_of(&parcel));
  cluster_parcel_free(&parcel);
  return status;
}

static tier_status run(forward_call *it, tier_status checked) {
  const cluster_call *call = it->call;
  cluster_place place;
  TIER_TRY(cluster_agree(call, checked == TIER_OK ? prepare(it) : checked, &place));
  TIER_TRY(gather_head(it, place));
  if (call->verb == CLUSTER_REDUCE) return feed_nothing(it, call->out);
  it->options.stream = it->head;
  it->options.exclusive = call->options.exclusive;
  return tier_scan(call->device, call->op, it->in, it->out, &it->options);
}

tier_status cluster_by_streams(const cluster_call *call, tier_status checked) {
  forward_call it; /* its views are long, and seldom used */
  it.call = call;
  it.in = call->in;
  it.out = call->out;
  it.options = (tier_options){.factors = call->options.factors, .custom = call->options.custom};
  it.head = NULL;
  tier_status status = run(&it, checked);
  tier_stream_destroy(it.head);
  return status;
}
