/* Minima, maxima and integer sums of fields. A body is one result for each field, and any order of joining will do. */
#include <string.h>

#include "cluster/grid.h"
#include "core/error.h"
#include "ops/convert.h"

/* Joins items to the result at `into`, which has the output's type. */
static tier_status join(const cluster_call *call, tier_device *device, tier_array items, void *into) {
  uint64_t so_far = 0;
  memcpy(&so_far, into, tier_type_size(call->out.type));
  return tier_reduce(device, call->op, items, tier_typed_vector(call->out.type, into, 1),
                     &(tier_options){.init = &so_far});
}

static char *result_in(const cluster_call *call, const cluster_parcel *parcel, int64_t field) {
  return (char *)cluster_body_of(parcel) + (size_t)field * tier_type_size(call->out.type);
}

static tier_status join_bodies(const void *context, cluster_parcel *into, cluster_parcel *other, bool other_is_left) {
  (void)other_is_left;
  const cluster_call *call = context;
  for (int64_t field = 0; field < cluster_note_of(into)->size; field++)
    TIER_TRY(join(call, call->team.host, tier_typed_vector(call->out.type, result_in(call, other, field), 1),
                  result_in(call, into, field)));
  return TIER_OK;
}

TIER_INLINE int64_t gather(char *to, const char *from, const uint64_t *keep, int64_t count, int64_t size) {
  int64_t kept = 0;
  for (int64_t i = 0; i < count; kept += (int64_t)(keep[i++] & 1))
    memcpy(to + kept * size, from + i * size, (size_t)size);
  return kept;
}

static tier_status join_tile(cluster_grid *it, int64_t field, void *parcel) {
  const cluster_view *points = cluster_points_of(&it->in, field);
  const char *items;
  int64_t count = it->count;
  TIER_TRY(cluster_fetch(it->memory, points, it->first, count, it->raw, &items));
  if (!it->keeps_all) {
    char *kept = (char *)it->values;
    count = points->size == 8   ? gather(kept, items, it->keep, count, 8)
            : points->size == 4 ? gather(kept, items, it->keep, count, 4)
                                : gather(kept, items, it->keep, count, points->size);
    items = kept;
  }
  const cluster_call *call = it->call;
  return join(call, call->team.host, tier_typed_vector(points->type, items, count), result_in(call, parcel, field));
}

static tier_status check_op(const cluster_call *call) {
  tier_op op = call->op;
  if (op == TIER_MIN || op == TIER_MAX || op == TIER_NANMIN || op == TIER_NANMAX ||
      (op == TIER_SUM && !tier_is_float(call->in.type)))
    return TIER_OK;
  return TIER_REFUSE(
      "op %s is not for fields, whose points have no order: use exact, a minimum or maximum, or a sum of "
      "integers",
      tier_op_name(op));
}

static tier_status reduce_piece(cluster_grid *it, cluster_parcel *parcel) {
  const cluster_call *call = it->call;
  int64_t fields = it->in.fields.count;
  cluster_state_terms(call, fields, parcel);
  TIER_TRY(cluster_parcel_resize(parcel, (size_t)fields * tier_type_size(call->out.type)));
  tier_options start = {.init = call->team.rank == 0 ? call->options.init : NULL, .init_type = call->options.init_type};
  for (int64_t field = 0; field < fields; field++) {
    char *result = result_in(call, parcel, field);
    TIER_TRY(tier_reduce(call->team.host, call->op, tier_typed_vector(call->in.type, NULL, 0),
                         tier_typed_vector(call->out.type, result, 1), &start));
    if (!it->by_tiles && it->in.points.count)
      TIER_TRY(join(call, call->device, cluster_array_of(cluster_points_of(&it->in, field)), result));
  }
  return it->by_tiles ? cluster_walk(it, 0, fields, join_tile, parcel) : TIER_OK;
}

tier_status cluster_in_any_order(const cluster_call *call, tier_status checked) {
  cluster_grid it;
  cluster_parcel parcel;
  cluster_parcel_start(&parcel, &call->team);
  tier_status status = cluster_grid_start(&it, call, checked == TIER_OK ? check_op(call) : checked);
  if (status == TIER_OK) status = reduce_piece(&it, &parcel);
  status = cluster_sweep(&call->team, status, &(cluster_joiner){join_bodies, call}, CLUSTER_ALL, &parcel, NULL);
  if (status == TIER_OK) memcpy(it.results, cluster_body_of(&parcel), parcel.size);
  if (status == TIER_OK) status = cluster_write_results(&it);
  cluster_parcel_free(&parcel);
  cluster_grid_free(&it);
  return status;
}
