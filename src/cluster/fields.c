/* Exact sums of one field or many. They have no order, so one sweep carries the terms and all the sums together. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <tierfold/kernels/job.h>

#include "cluster/call.h"
#include "cluster/digits.h"
#include "core/error.h"

enum {
  PREFETCH_BYTES = 2048, /* ahead of a gather: about memory's latency at its pace */
  MOST_FIELDS = 1 << 22, /* so that a message's bytes fit an int */
  GROUP = 32             /* fields that share each reading of the mask; each takes a stream of some 4 KiB */
};

/* An array as the first point of each field, and the points of its first field. */
typedef struct split {
  cluster_view fields, points;
} split;

typedef struct grid {
  const cluster_call *call;
  split in, mask;
  bool has_mask;
  bool by_tiles; /* or else the device takes each field whole */
  int64_t tile;
  uint64_t *read, *kept; /* a tile of values or of the mask, and the values that count */
  int32_t *chosen;       /* where in the tile those are */
  int64_t chosen_count;
  char *results;
} grid;

static void add_axis(cluster_view *to, const cluster_view *from, int axis) {
  int last = to->rank - 1;
  if (last >= 0 && to->strides[last] == from->shape[axis] * from->strides[axis]) { /* it continues the last one */
    to->count *= from->shape[axis];
    to->shape[last] *= from->shape[axis];
    to->strides[last] = from->strides[axis];
    return;
  }
  to->count *= to->shape[to->rank] = from->shape[axis];
  to->strides[to->rank++] = from->strides[axis];
}

/* The points' axes follow the memory of `in`, so that its rows are long and dense. */
static void split_axes(const cluster_view *array, const cluster_view *in, uint64_t axes, split *parts) {
  parts->fields = (cluster_view){array->data, array->type, 0, array->size, 1, {1}, {0}};
  parts->points = parts->fields;
  int order[TIER_MAX_RANK], count = 0;
  for (int d = 0; d < in->rank; d++) {
    if (in->shape[d] == 1) continue;
    if (!(axes >> d & 1)) {
      add_axis(&parts->fields, array, d);
      continue;
    }
    int i = count++;
    for (; i && llabs(in->strides[order[i - 1]]) < llabs(in->strides[d]); i--) order[i] = order[i - 1];
    order[i] = d;
  }
  for (int i = 0; i < count; i++) add_axis(&parts->points, array, order[i]);
  parts->fields.rank += !parts->fields.rank;
  parts->points.rank += !parts->points.rank;
}

/* Gives the mask the axes of `in`. */
static tier_status read_mask(const cluster_call *call, uint64_t axes, cluster_view *mask) {
  const cluster_view *in = &call->piece;
  if (call->mask.type < TIER_I8 || call->mask.type > TIER_U64) return TIER_REFUSE("mask needs a type of integers");
  cluster_view given;
  TIER_TRY(cluster_view_of("mask", &call->mask, NULL, &given));
  *mask = given;
  bool has_all_axes = given.rank == in->rank;
  bool matches = has_all_axes || given.rank == __builtin_popcountll(axes);
  for (int d = 0, own = 0; d < in->rank && matches; d++) {
    bool has_axis = has_all_axes || axes >> d & 1;
    matches = !has_axis || given.shape[own] == in->shape[d];
    mask->shape[d] = in->shape[d];
    mask->strides[d] = has_axis ? given.strides[own++] : 0;
  }
  return matches ? TIER_OK : TIER_REFUSE("mask has neither the shape of in, nor that of the axes in options.axes");
}

static tier_status lay_out(grid *it) {
  const cluster_call *call = it->call;
  const cluster_view *in = &call->piece;
  if (call->options.axes >> in->rank)
    return TIER_REFUSE("options.axes names an axis that in, of rank %d, lacks", in->rank);
  uint64_t axes = call->options.axes ? call->options.axes : TIER_AXIS(in->rank) - 1;
  split_axes(in, in, axes, &it->in);
  const cluster_view *fields = &it->in.fields, *points = &it->in.points;
  if (fields->count > MOST_FIELDS) return TIER_REFUSE("in has %" PRId64 " fields, but at most 2^22 fit", fields->count);
  TIER_TRY(cluster_check_results(call, fields->count));
  it->has_mask = cluster_is_given(&call->mask);
  if (it->has_mask) {
    cluster_view mask;
    TIER_TRY(read_mask(call, axes, &mask));
    split_axes(&mask, in, axes, &it->mask);
  }
  bool share_lines =
      fields->count > 1 && llabs(fields->strides[fields->rank - 1]) < llabs(points->strides[points->rank - 1]);
  it->by_tiles = it->has_mask || (share_lines && cluster_is_cpu(call->device));
  it->tile = it->by_tiles ? cluster_tile_items(call->device) : 0;
  if (it->tile > points->count) it->tile = points->count;

  it->read = malloc((size_t)(3 * it->tile + fields->count + 1) * sizeof *it->read);
  if (!it->read) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory for a tile and %" PRId64 " sums", fields->count);
  it->kept = it->read + it->tile;
  it->chosen = (int32_t *)(it->kept + it->tile);
  it->results = (char *)(it->read + 3 * it->tile);
  return TIER_OK;
}

static const cluster_view *points_of(split *array, int64_t field) {
  array->points.data = array->fields.data + cluster_offset(&array->fields, field) * array->fields.size;
  return &array->points;
}

TIER_INLINE int64_t choose(int32_t *chosen, const char *mask, int64_t count, int size) {
  int64_t found = 0;
  for (int64_t i = 0; i < count; i++) {
    chosen[found] = (int32_t)i;
    found += tier_read_bits(mask + i * size, size) != 0;
  }
  return found;
}

TIER_INLINE void gather(char *to, const char *from, const int32_t *chosen, int64_t count, int64_t size) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; i++) {
    __builtin_prefetch(from + chosen[i] * size + PREFETCH_BYTES);
    memcpy(to + i * size, from + chosen[i] * size, (size_t)size);
  }
}

static tier_status feed(tier_device *device, tier_stream *stream, tier_array values) {
  return tier_reduce(device, TIER_EXACT, values, (tier_array){0}, &(tier_options){.stream = stream});
}

static tier_status feed_tile(grid *it, int64_t field, int64_t first, int64_t count, tier_stream *stream) {
  const cluster_view *points = points_of(&it->in, field);
  tier_device *host = it->call->team.host;
  const char *read;
  char *kept = (char *)it->kept;
  int64_t wanted = it->has_mask ? it->chosen_count : count;
  if (!wanted) return TIER_OK;
  TIER_TRY(cluster_fetch(it->call->device, points, first, count, it->read, &read));
  if (wanted == count) return feed(host, stream, tier_typed_vector(points->type, read, count));
  switch (points->size) {
  case 8: gather(kept, read, it->chosen, wanted, 8); break;
  case 4: gather(kept, read, it->chosen, wanted, 4); break;
  default: gather(kept, read, it->chosen, wanted, 2);
  }
  return feed(host, stream, tier_typed_vector(points->type, kept, wanted));
}

static tier_status feed_tiles(grid *it, int64_t field, int fields, tier_stream *const *streams) {
  for (int64_t first = 0; first < it->in.points.count; first += it->tile) {
    int64_t count = it->in.points.count - first < it->tile ? it->in.points.count - first : it->tile;
    const char *chosen_by = NULL;
    for (int i = 0; i < fields; i++) {
      const cluster_view *mask = it->has_mask ? points_of(&it->mask, field + i) : NULL;
      if (mask && mask->data != chosen_by) {
        const char *flags;
        TIER_TRY(cluster_fetch(it->call->device, mask, first, count, it->read, &flags));
        it->chosen_count =
            mask->size == 1 ? choose(it->chosen, flags, count, 1) : choose(it->chosen, flags, count, (int)mask->size);
        chosen_by = mask->data;
      }
      TIER_TRY(feed_tile(it, field + i, first, count, streams[i]));
    }
  }
  return TIER_OK;
}

static tier_status sum_group(grid *it, int64_t field, int fields, tier_stream **streams, cluster_parcel *parcel) {
  const cluster_call *call = it->call;
  tier_options start = {.init = call->team.rank ? NULL : call->options.init};
  for (int i = 0; i < fields; i++) {
    TIER_TRY(tier_stream_create(TIER_EXACT, call->in.type, call->out.type, 0, &start, &streams[i]));
    if (!it->by_tiles && it->in.points.count)
      TIER_TRY(feed(call->device, streams[i], cluster_array_of(points_of(&it->in, field + i))));
  }
  if (it->by_tiles) TIER_TRY(feed_tiles(it, field, fields, streams));
  for (int i = 0; i < fields; i++) TIER_TRY(cluster_append_sum(parcel, streams[i]));
  return TIER_OK;
}

static tier_status sum_piece(grid *it, cluster_parcel *parcel) {
  TIER_TRY(lay_out(it));
  cluster_state_terms(it->call, it->in.fields.count, parcel);
  for (int64_t field = 0, count = it->in.fields.count; field < count; field += GROUP) {
    tier_stream *streams[GROUP] = {0};
    tier_status status = sum_group(it, field, count - field < GROUP ? (int)(count - field) : GROUP, streams, parcel);
    for (int i = 0; i < GROUP; i++) tier_stream_destroy(streams[i]);
    TIER_TRY(status);
  }
  return TIER_OK;
}

static tier_status write_sums(const grid *it, const cluster_parcel *parcel) {
  cluster_view out;
  TIER_TRY(cluster_view_of("out", &it->call->out, NULL, &out));
  const unsigned char *next = cluster_body_of(parcel);
  for (int64_t i = 0; i < out.count; i++)
    TIER_TRY(cluster_round_sum(it->call->team.host, &next, tier_typed_vector(out.type, it->results + i * out.size, 1)));
  return cluster_write(it->call->device, &out, 0, out.count, it->results);
}

tier_status cluster_exact_sums(const cluster_call *call, tier_status checked) {
  grid it = {.call = call};
  cluster_parcel parcel;
  cluster_parcel_start(&parcel, &call->team);
  tier_status status = checked == TIER_OK ? sum_piece(&it, &parcel) : checked;
  status = cluster_sweep(&call->team, status, &(cluster_joiner){cluster_add_sums, NULL}, CLUSTER_ALL, &parcel, NULL);
  if (status == TIER_OK) status = write_sums(&it, &parcel);
  cluster_parcel_free(&parcel);
  free(it.read);
  return status;
}
