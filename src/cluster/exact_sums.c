/* Exact sums of one field or many. They have no order, so one sweep carries the terms and all the sums together. */
#include <string.h>

#include "cluster/digits.h"
#include "cluster/grid.h"
#include "core/error.h"
#include "core/float_mode.h"

enum {
  GROUP = 16,          /* fields that share each reading of the mask and the weights; their sums are on the stack */
  MOST_TERMS = 1 << 29 /* between two passings of the carries */
};

typedef struct group {
  int64_t first;
  tier_exact sums[GROUP];
  int64_t terms[GROUP];
} group;

/* Makes the tile's terms from `first` on. A point that is left out becomes -0, which changes no sum. A product of two
 * f32 is exact as a double. */
TIER_INLINE void make_terms(const cluster_grid *it, int64_t first, const double *values, int64_t count, bool weighs,
                            bool narrows, bool masks) {
  const uint64_t sign = (uint64_t)1 << 63, *keep = it->keep + first;
  const double *factors = weighs ? it->factors + first : NULL;
  double *terms = it->values + first;
#pragma GCC unroll 2
  for (int64_t i = 0; i < count; i++) {
    double term = !weighs ? values[i] : narrows ? (float)(values[i] * factors[i]) : values[i] * factors[i];
    terms[i] = masks ? tier_from_bits_f64(((tier_bits_f64(term) ^ sign) & keep[i]) ^ sign) : term;
  }
}

/* Rows of doubles in host memory are read where they lie. */
TIER_INLINE tier_status make_tile(cluster_grid *it, const cluster_view *points, bool weighs, bool narrows, bool masks) {
  if (!it->memory && points->type == TIER_F64 && points->strides[points->rank - 1] == 1) {
    for (cluster_rows row = cluster_first_row(points, it->first, it->count); row.length; cluster_next_row(points, &row))
      make_terms(it, row.first - it->first, (const double *)row.at, row.length, weighs, narrows, masks);
    return TIER_OK;
  }
  const double *values;
  TIER_TRY(cluster_fetch_doubles(it, points, it->values, &values));
  make_terms(it, 0, values, it->count, weighs, narrows, masks);
  return TIER_OK;
}

TIER_INLINE tier_status make_products(cluster_grid *it, const cluster_view *points, bool narrows) {
  return it->keeps_all ? make_tile(it, points, true, narrows, false) : make_tile(it, points, true, narrows, true);
}

static tier_status add_tile(cluster_grid *it, int64_t field, void *context) {
  group *sums = context;
  const cluster_view *points = cluster_points_of(&it->in, field);
  const double *terms = it->values;
  if (!it->has_weights)
    TIER_TRY(it->keeps_all ? cluster_fetch_doubles(it, points, it->values, &terms)
                           : make_tile(it, points, false, false, true));
  else if (points->type == TIER_F64 || it->weights.points.type == TIER_F64)
    TIER_TRY(make_products(it, points, false));
  else
    TIER_TRY(make_products(it, points, true));

  int64_t i = field - sums->first;
  if ((sums->terms[i] += it->count) > MOST_TERMS) tier_exact_normalise(&sums->sums[i], false), sums->terms[i] = 0;
  return tier_private_add_exactly(&sums->sums[i], terms, it->count);
}

static tier_status add_on_device(cluster_grid *it, int64_t field, tier_exact *sum) {
  const cluster_call *call = it->call;
  tier_stream *stream = NULL;
  TIER_TRY(tier_stream_create(TIER_EXACT, call->in.type, call->out.type, 0, NULL, &stream));
  tier_status status = tier_reduce(call->device, TIER_EXACT, cluster_array_of(cluster_points_of(&it->in, field)),
                                   (tier_array){0}, &(tier_options){.stream = stream});
  *sum = *tier_private_exact_of(stream);
  tier_stream_destroy(stream);
  return status;
}

static void add_init(const cluster_call *call, tier_exact *sum) {
  const void *init = call->team.rank == 0 ? call->options.init : NULL;
  if (init)
    tier_exact_add(sum,
                   tier_bits_f64(cluster_init_type(call) == TIER_F64 ? *(const double *)init : *(const float *)init));
}

static tier_status sum_group(cluster_grid *it, int64_t first, int count, cluster_parcel *parcel) {
  group all;
  all.first = first;
  memset(all.sums, 0, (size_t)count * sizeof *all.sums);
  memset(all.terms, 0, sizeof all.terms);
  if (it->by_tiles) TIER_TRY(cluster_walk(it, first, first + count, add_tile, &all));
  for (int i = 0; i < count; i++) {
    if (!it->by_tiles && it->in.points.count) TIER_TRY(add_on_device(it, first + i, &all.sums[i]));
    add_init(it->call, &all.sums[i]);
    TIER_TRY(cluster_append_sum(parcel, &all.sums[i]));
  }
  return TIER_OK;
}

static tier_status sum_piece(cluster_grid *it, cluster_parcel *parcel) {
  int64_t fields = it->in.fields.count;
  cluster_state_terms(it->call, fields, parcel);
  tier_status status = TIER_OK;
  tier_float_mode mode = tier_enter_float_mode();
  for (int64_t first = 0; first < fields && status == TIER_OK; first += GROUP)
    status = sum_group(it, first, fields - first < GROUP ? (int)(fields - first) : GROUP, parcel);
  tier_leave_float_mode(mode);
  return status;
}

static tier_status write_sums(const cluster_grid *it, const cluster_parcel *parcel) {
  const unsigned char *next = cluster_body_of(parcel);
  int size = (int)tier_type_size(it->call->out.type);
  for (int64_t i = 0; i < it->in.fields.count; i++)
    tier_write_bits(it->results + i * size, size, cluster_round_sum(&next, size));
  return cluster_write_results(it);
}

tier_status cluster_exact_sums(const cluster_call *call, tier_status checked) {
  cluster_grid it;
  cluster_parcel parcel;
  cluster_parcel_start(&parcel, &call->team);
  tier_status status = cluster_grid_start(&it, call, checked);
  if (status == TIER_OK) status = sum_piece(&it, &parcel);
  status = cluster_sweep(&call->team, status, &(cluster_joiner){cluster_add_sums, NULL}, CLUSTER_ALL, &parcel, NULL);
  if (status == TIER_OK) status = write_sums(&it, &parcel);
  cluster_parcel_free(&parcel);
  cluster_grid_free(&it);
  return status;
}
