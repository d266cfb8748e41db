/* Reductions and scans over the ranks, held to the sequential definition. */
#include "arrays/operators.h"
#include "suite.h"
#include "support/definition.h"

typedef enum kind { TO_ROOT, TO_ALL, SCATTERED, SCATTERED_EVENLY, INCLUSIVE, EXCLUSIVE, KINDS } kind;
typedef enum operands { HASHES, SPACED_HASHES, FLOATS, DOUBLES, PLACES, OPERANDS } operands;

/* Inputs repeat after this many items, so that the definition need not run for each. */
enum { PERIOD = 61, LONG_ITEMS = 50000, UNTOUCHED = 0xEE };

typedef struct trial {
  const member *me;
  kind kind;
  operands operands;
  uint64_t seed;
  int count; /* in each rank's input */
  int counts[MOST_RANKS];
  bool in_place, blocks;
  int root, root_side;
  size_t size, extent;
} trial;

typedef union item {
  uint64_t shape;
  float f32;
  double f64;
  struct {
    int value, place;
  };
} item;

static void hash_items(void *left, void *right, int *count, tier_ep_datatype *type) {
  ptrdiff_t step = *type == TIER_EP_UINT64_T ? 1 : 2;
  uint64_t *a = left, *b = right;
  for (int i = 0; i < *count; i++) b[i * step] = hash_words(a[i * step], b[i * step]);
}

static void combine(void *result, const void *left, const void *right, void *context) {
  const item *a = left, *b = right;
  item *sum = result;
  switch (*(const operands *)context) {
  case FLOATS: sum->f32 = a->f32 + b->f32; break;
  case DOUBLES: sum->f64 = a->f64 + b->f64; break;
  case PLACES: *sum = b->value < a->value || (b->value == a->value && b->place < a->place) ? *b : *a; break;
  default: sum->shape = hash_words(a->shape, b->shape);
  }
}

static item input(const trial *it, int side, int rank, int index) {
  rng r = {mix(it->seed, side, rank, index)};
  switch (it->operands) {
  case FLOATS: return (item){.f32 = random_f32(&r) / 3};
  case DOUBLES: return (item){.f64 = random_f64(&r) / 3};
  case PLACES: return (item){.value = (int)(r.state % 3), .place = (int)random_below(&r, 100)};
  default: return (item){.shape = r.state};
  }
}

/* Lays out the items [first, first + count) of the reduction over the first `ranks` ranks from `lowest`. */
static void write_items(const trial *it, char *to, int side, int lowest, int ranks, int first, int count) {
  item period[PERIOD];
  operands which = it->operands;
  for (int i = 0; i < PERIOD && i < count; i++) {
    definition order;
    definition_start(&order, sizeof(item), combine, &which, NULL);
    for (int rank = lowest; rank < lowest + ranks; rank++) {
      item next = input(it, side, rank, (first + i) % PERIOD);
      definition_push(&order, &next);
    }
    memcpy(&period[i], definition_prefix(&order), sizeof(item));
  }
  for (int i = 0; i < count; i++) memcpy(to + (size_t)i * it->extent, &period[i % PERIOD], it->size);
}

static void draw_counts(trial *it, rng *r) {
  const member *me = it->me;
  it->count =
      (int)(one_in(r, 6) ? LONG_ITEMS - random_below(r, LONG_ITEMS / 2) : random_length(r, one_in(r, 2) ? 20 : 5000));
  /* Both groups of an intercommunicator must scatter the same total. */
  int unit = me->is_inter ? me->size * me->peers : me->size;
  if (it->kind == SCATTERED_EVENLY) it->count = (it->count + unit - 1) / unit * unit;
  rng cuts = {mix(it->seed, me->side, 0, 0)};
  for (int rank = 0, left = it->count; rank < me->size; left -= it->counts[rank++])
    it->counts[rank] = it->kind == SCATTERED_EVENLY ? it->count / me->size
                       : rank == me->size - 1       ? left
                       : one_in(&cuts, 4)           ? 0
                                                    : (int)random_below(&cuts, 1 + 2 * left / (me->size - rank));
}

static trial draw_trial(member *me) {
  rng *r = &me->alike;
  trial it = {.me = me, .kind = random_below(r, me->is_inter ? INCLUSIVE : KINDS)};
  it.operands = random_below(r, OPERANDS);
  it.seed = random_bits(r);
  it.in_place = !me->is_inter && one_in(r, 3);
  it.blocks = one_in(r, 2);
  it.root_side = me->is_inter && one_in(r, 2);
  it.root = (int)random_below(r, it.root_side == me->side ? me->size : me->peers);
  it.size = it.operands == FLOATS ? sizeof(float) : sizeof(item);
  it.extent = it.operands == SPACED_HASHES ? 2 * it.size : it.size;
  draw_counts(&it, r);
  return it;
}

static void call_collective(const trial *it, const void *from, void *to, int root) {
  static const tier_ep_datatype types[] = {TIER_EP_UINT64_T, NULL, TIER_EP_FLOAT, TIER_EP_DOUBLE, TIER_EP_2INT};
  tier_ep_datatype type = it->operands == SPACED_HASHES ? spaced_type(TIER_EP_UINT64_T) : types[it->operands];
  tier_ep_op op = it->operands == PLACES ? TIER_EP_MINLOC : TIER_EP_SUM;
  /* Saying that it commutes must not change the grouping. */
  if (it->operands <= SPACED_HASHES) OK(tier_ep_op_create(hash_items, (int)(it->seed & 1), &op));
  tier_ep_comm comm = it->me->comm;
  tier_ep_request request;
#define REDUCTION(name, count, ...) COLLECTIVE(it->blocks, &request, name, from, to, count, type, op, __VA_ARGS__)
  switch (it->kind) {
  case TO_ROOT: REDUCTION(reduce, it->count, root, comm); break;
  case TO_ALL: REDUCTION(allreduce, it->count, comm); break;
  case SCATTERED: REDUCTION(reduce_scatter, it->counts, comm); break;
  case SCATTERED_EVENLY: REDUCTION(reduce_scatter_block, it->counts[0], comm); break;
  case INCLUSIVE: REDUCTION(scan, it->count, comm); break;
  default: REDUCTION(exscan, it->count, comm);
  }
  if (it->operands <= SPACED_HASHES) OK(tier_ep_op_free(&op));
  if (it->operands == SPACED_HASHES) OK(tier_ep_type_free(&type));
}

void random_reduction(member *me) {
  trial it = draw_trial(me);
  doing("reduction %d of operands %d: count %d, in place %d, blocks %d, root %d; rank %d of %d and %d, inter %d",
        it.kind, it.operands, it.count, it.in_place, it.blocks, it.root, me->rank, me->size, me->peers, me->is_inter);
  bool is_root = me->side == it.root_side && me->rank == it.root;
  bool faces_root = !me->is_inter || me->side != it.root_side;
  bool sends = it.kind != TO_ROOT || faces_root, receives = it.kind != TO_ROOT || is_root;
  bool in_place = it.in_place && receives, scatters = it.kind == SCATTERED || it.kind == SCATTERED_EVENLY;
  int ranks = it.kind == INCLUSIVE ? me->rank + 1 : it.kind == EXCLUSIVE ? me->rank : me->peers;
  int first = 0, count = scatters ? it.counts[me->rank] : it.count;
  for (int rank = 0; scatters && rank < me->rank; rank++) first += it.counts[rank];

  size_t bytes = (size_t)(it.count + 1) * it.extent;
  char *from = memset(allocate(3 * bytes), UNTOUCHED, 3 * bytes), *to = from + bytes, *expected = to + bytes;
  write_items(&it, in_place ? to : from, me->side, me->rank, 1, 0, it.count);
  memcpy(expected, to, bytes);
  if (receives && ranks) write_items(&it, expected, me->is_inter ? !me->side : 0, 0, ranks, first, count);
  call_collective(&it,
                  in_place ? TIER_EP_IN_PLACE
                  : sends  ? from
                           : NULL,
                  receives ? to : NULL,
                  faces_root ? it.root
                  : is_root  ? TIER_EP_ROOT
                             : TIER_EP_PROC_NULL);
  /* A scatter in place leaves the rest of its buffer undefined. */
  CHECK(memcmp(to, expected, in_place && scatters ? (size_t)count * it.extent : bytes) == 0);

  memset(expected, UNTOUCHED, bytes);
  if (!in_place) write_items(&it, expected, me->side, me->rank, 1, 0, it.count);
  CHECK(memcmp(from, expected, bytes) == 0);
  free(from);
}
