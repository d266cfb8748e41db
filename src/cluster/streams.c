/* Reduce and scan in order. The first sweep gives each piece its position. Each rank feeds its piece to a stream there,
 * and the second sweep merges those streams: all of them for a reduce, and the earlier ones for a scan, which goes on
 * from them.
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

static tier_status mirror(forward_call *it) {
  tier_array *arrays[] = {&it->in, &it->out, &it->options.factors};
  for (int i = 0; i < 3 && cluster_is_given(arrays[i]); i++) {
    TIER_TRY(cluster_view_of("an array", arrays[i], it->options.custom, &it->views[i]));
    cluster_mirror(&it->views[i]);
    *arrays[i] = cluster_array_of(&it->views[i]);
  }
  if (it->options.custom) swap_operands(it);
  return TIER_OK;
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
  it->in = call->in;
  it->out = call->out;
  it->options = (tier_options){.factors = call->options.factors, .custom = call->options.custom};
  if (call->options.reverse) TIER_TRY(mirror(it));
  tier_options start = {.init = call->options.init, .custom = it->options.custom};
  TIER_TRY(tier_stream_create(call->op, call->in.type, call->out.type, 0, &start, &it->head));
  /* Only the device can tell whether it runs this operator, and some ranks would not ask it until after the sweeps. */
  return call->options.custom ? feed_nothing(it, (tier_array){0}) : TIER_OK;
}

static tier_status load(const forward_call *it, cluster_parcel *parcel) {
  return parcel->stream ? TIER_OK
                        : tier_stream_load(cluster_body_of(parcel), parcel->size, &it->options, &parcel->stream);
}

/* Brings the body up to date with the parcel's stream. */
static tier_status save(cluster_parcel *parcel) {
  tier_stream *stream = parcel->stream;
  size_t size;
  TIER_TRY(tier_stream_save(stream, NULL, 0, &size));
  parcel->stream = NULL;
  tier_status status = cluster_parcel_resize(parcel, size);
  parcel->stream = stream;
  return status == TIER_OK ? tier_stream_save(stream, cluster_body_of(parcel), size, &size) : status;
}

static tier_status merge(const forward_call *it, tier_stream *stream, cluster_parcel *other) {
  TIER_TRY(load(it, other));
  return tier_stream_merge(stream, other->stream);
}

static tier_status join_streams(const void *context, cluster_parcel *into, cluster_parcel *other, bool other_is_left) {
  (void)other_is_left; /* their positions tell */
  TIER_TRY(load(context, into));
  TIER_TRY(merge(context, into->stream, other));
  return save(into);
}

static tier_status total_piece(const forward_call *it, int64_t position, cluster_parcel *parcel) {
  const cluster_call *call = it->call;
  tier_options options = it->options;
  TIER_TRY(tier_stream_create(call->op, call->in.type, call->out.type, position, &it->options, &parcel->stream));
  options.stream = parcel->stream;
  TIER_TRY(tier_reduce(call->device, call->op, it->in, (tier_array){0}, &options));
  return save(parcel);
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
  status = cluster_sweep(&call->team, status, &(cluster_joiner){join_streams, it}, reach, &parcel, NULL);
  if (status == TIER_OK && parcel.size) status = merge(it, it->head, &parcel);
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
  forward_call it = {.call = call};
  tier_status status = run(&it, checked);
  tier_stream_destroy(it.head);
  return status;
}
