/* Draws the arguments of a constructor, gives them to the library, and lists the entries that they stand for. */
#include "type_map.h"

enum { MAX_BLOCKS = 6, MAX_DIMS = 3 };

/* In the order of MPI_Type_get_contents. */
typedef struct {
  int combiner, integer_count, address_count, type_count;
  int integers[4 + 4 * MAX_DIMS];
  tier_ep_aint addresses[MAX_BLOCKS];
  tier_ep_datatype types[MAX_BLOCKS];
} arguments;

static int between(rng *r, int low, int high) { return low + (int)random_below(r, high - low + 1); }
static int add_integer(arguments *given, int value) { return given->integers[given->integer_count++] = value; }
static int64_t add_address(arguments *given, int64_t value) { return given->addresses[given->address_count++] = value; }

static void add_entry(type_map *map, map_entry entry) {
  if (map->count == map->capacity) {
    map->capacity = 2 * map->capacity + 4;
    map_entry *grown = realloc(map->entries, map->capacity * sizeof entry);
    if (!grown) abort();
    map->entries = grown;
  }
  map->entries[map->count++] = entry;
}

static void add_items(type_map *map, const type_map *old, int64_t at, int count) {
  for (int i = 0; i < count; i++)
    for (int64_t k = 0; k < old->count; k++)
      add_entry(map,
                (map_entry){old->entries[k].kind, old->entries[k].size, at + i * old->extent + old->entries[k].at});
}

static void set_markers(type_map *map, int64_t lb, int64_t extent) {
  int64_t kept = 0;
  for (int64_t i = 0; i < map->count; i++)
    if (map->entries[i].kind == DATA) map->entries[kept++] = map->entries[i];
  map->count = kept;
  add_entry(map, (map_entry){LB_MARKER, 0, lb});
  add_entry(map, (map_entry){UB_MARKER, 0, lb + extent});
}

/* Of the entries of one kind, or of all if that is negative. False, with zeros, if there are none. */
static bool reach(const type_map *map, int kind, int64_t *low, int64_t *high) {
  bool any = false;
  *low = *high = 0;
  for (int64_t i = 0; i < map->count; i++) {
    map_entry entry = map->entries[i];
    if (kind >= 0 && (int)entry.kind != kind) continue;
    if (!any || entry.at < *low) *low = entry.at;
    if (!any || entry.at + entry.size > *high) *high = entry.at + entry.size;
    any = true;
  }
  return any;
}

static type_map measured(type_map map) {
  int alignment = 1;
  for (int64_t i = 0; i < map.count; i++) {
    map.size += map.entries[i].size;
    if (map.entries[i].size > alignment) alignment = map.entries[i].size;
  }
  int64_t unused = 0, ub = 0;
  reach(&map, DATA, &map.true_lb, &ub);
  map.true_extent = ub - map.true_lb;
  if (!reach(&map, LB_MARKER, &map.lb, &unused)) reach(&map, -1, &map.lb, &unused);
  if (!reach(&map, UB_MARKER, &unused, &ub))
    for (reach(&map, -1, &unused, &ub); (ub - map.lb) % alignment;) ub++;
  map.extent = ub - map.lb;
  return map;
}

static type_map random_predefined(rng *r) {
  static const struct {
    tier_ep_datatype handle;
    map_entry entries[2];
  } types[] = {{TIER_EP_CHAR, {{DATA, 1, 0}}},
               {TIER_EP_SHORT, {{DATA, 2, 0}}},
               {TIER_EP_INT, {{DATA, 4, 0}}},
               {TIER_EP_DOUBLE, {{DATA, 8, 0}}},
               {TIER_EP_LONG_DOUBLE, {{DATA, 16, 0}}},
               {TIER_EP_SHORT_INT, {{DATA, 2, 0}, {DATA, 4, 4}}},
               {TIER_EP_2INT, {{DATA, 4, 0}, {DATA, 4, 4}}},
               {TIER_EP_DOUBLE_INT, {{DATA, 8, 0}, {DATA, 4, 8}}},
               {TIER_EP_LB, {{LB_MARKER, 0, 0}}},
               {TIER_EP_UB, {{UB_MARKER, 0, 0}}}};
  int pick = (int)random_below(r, COUNT_OF(types) - (one_in(r, 3) ? 0 : 2));
  type_map map = {.handle = types[pick].handle, .predefined = true};
  add_entry(&map, types[pick].entries[0]);
  if (types[pick].entries[1].size) add_entry(&map, types[pick].entries[1]);
  return measured(map);
}

static int random_count(rng *r, int most) { return one_in(r, 20) ? 0 : between(r, 1, most); }

static void draw_vector(rng *r, const type_map *old, arguments *given, type_map *map) {
  int count = add_integer(given, random_count(r, old->count < 4 ? 40 : 4));
  int length = add_integer(given, random_count(r, 4)),
      items = one_in(r, 4) ? between(r, -6, 6) : length + between(r, 0, 3);
  int64_t stride = given->combiner == TIER_EP_COMBINER_VECTOR
                       ? add_integer(given, items) * old->extent
                       : add_address(given, items * old->extent + (one_in(r, 2) ? between(r, 0, 9) : 0));
  for (int i = 0; i < count; i++) add_items(map, old, i * stride, length);
}

/* Blocks mostly follow each other, often touching or evenly spaced, which the library merges. */
static void draw_list(rng *r, const type_map *olds, int count, arguments *given, type_map *map) {
  int combiner = given->combiner, gap = between(r, 0, 2), next = between(r, -3, 3);
  bool one_length = combiner == TIER_EP_COMBINER_INDEXED_BLOCK || combiner == TIER_EP_COMBINER_HINDEXED_BLOCK;
  bool in_items = combiner == TIER_EP_COMBINER_INDEXED || combiner == TIER_EP_COMBINER_INDEXED_BLOCK;
  add_integer(given, count);
  for (int i = 0; i < (one_length ? 1 : count); i++) add_integer(given, random_count(r, 3));
  for (int i = 0; i < count; i++) {
    const type_map *old = &olds[combiner == TIER_EP_COMBINER_STRUCT ? i : 0];
    int length = given->integers[one_length ? 1 : 1 + i];
    if (one_in(r, 6)) next += between(r, -20, 20);
    add_items(map, old, in_items ? add_integer(given, next) * old->extent : add_address(given, next), length);
    next += length * (in_items ? 1 : (int)old->extent) + gap;
  }
}

/* Adds the items of an array whose index is wanted in every dimension, as they lie in memory. */
static void add_array(type_map *map, const type_map *old, int ndims, const int *sizes, int order,
                      const unsigned *wanted) {
  int total = 1;
  for (int d = 0; d < ndims; d++) total *= sizes[d];
  for (int i = 0; i < total; i++) {
    bool inside = true;
    for (int n = 0, rest = i; n < ndims; n++) {
      int d = order == TIER_EP_ORDER_C ? ndims - 1 - n : n;
      inside &= wanted[d] >> rest % sizes[d] & 1;
      rest /= sizes[d];
    }
    if (inside) add_items(map, old, i * old->extent, 1);
  }
  set_markers(map, 0, total * old->extent);
}

static void draw_subarray(rng *r, const type_map *old, arguments *given, type_map *map) {
  int ndims = add_integer(given, between(r, 1, MAX_DIMS));
  int *sizes = given->integers + 1, *subsizes = sizes + ndims, *starts = subsizes + ndims;
  unsigned wanted[MAX_DIMS];
  for (int d = 0; d < ndims; d++) {
    sizes[d] = between(r, 1, old->count < 4 ? 9 : 3);
    subsizes[d] = between(r, 1, sizes[d]);
    starts[d] = between(r, 0, sizes[d] - subsizes[d]);
    wanted[d] = ((1U << subsizes[d]) - 1) << starts[d];
  }
  given->integer_count += 3 * ndims;
  add_array(map, old, ndims, sizes, add_integer(given, between(r, TIER_EP_ORDER_C, TIER_EP_ORDER_FORTRAN)), wanted);
}

static void draw_darray(rng *r, const type_map *old, arguments *given, type_map *map) {
  int ndims = between(r, 1, MAX_DIMS), size = 1, rank = 0;
  int *sizes = given->integers + 3, *distribs = sizes + ndims, *dargs = distribs + ndims, *psizes = dargs + ndims;
  unsigned wanted[MAX_DIMS] = {0};
  for (int d = 0; d < ndims; d++) {
    sizes[d] = between(r, 1, old->count < 4 ? 13 : 3);
    distribs[d] = between(r, TIER_EP_DISTRIBUTE_BLOCK, TIER_EP_DISTRIBUTE_NONE);
    psizes[d] = distribs[d] == TIER_EP_DISTRIBUTE_NONE ? 1 : between(r, 1, 3);
    int usual = distribs[d] == TIER_EP_DISTRIBUTE_CYCLIC ? 1 : (sizes[d] + psizes[d] - 1) / psizes[d];
    int block = usual + between(r, 0, 2), coordinate = between(r, 0, psizes[d] - 1);
    dargs[d] = block == usual ? TIER_EP_DISTRIBUTE_DFLT_DARG : block;
    for (int i = 0; i < sizes[d]; i++) wanted[d] |= (unsigned)(i / block % psizes[d] == coordinate) << i;
    size *= psizes[d];
    rank = rank * psizes[d] + coordinate;
  }
  add_integer(given, size);
  add_integer(given, rank);
  add_integer(given, ndims);
  given->integer_count += 4 * ndims;
  add_array(map, old, ndims, sizes, add_integer(given, between(r, TIER_EP_ORDER_C, TIER_EP_ORDER_FORTRAN)), wanted);
}

static void draw_resized(rng *r, const type_map *old, arguments *given, type_map *map) {
  add_items(map, old, 0, 1);
  int64_t lb = add_address(given, between(r, -8, 8));
  int64_t extent = one_in(r, 4) ? old->size : old->true_extent + between(r, -2, 12);
  set_markers(map, lb, add_address(given, one_in(r, 5) ? -extent : extent));
}

static int construct(const arguments *given, tier_ep_datatype *type) {
  const int *i = given->integers;
  const tier_ep_aint *a = given->addresses;
  tier_ep_datatype old = given->types[0];
  ptrdiff_t n = given->combiner == TIER_EP_COMBINER_DARRAY ? i[2] : i[0];
  switch (given->combiner) {
  case TIER_EP_COMBINER_DUP: return tier_ep_type_dup(old, type);
  case TIER_EP_COMBINER_CONTIGUOUS: return tier_ep_type_contiguous(i[0], old, type);
  case TIER_EP_COMBINER_VECTOR: return tier_ep_type_vector(i[0], i[1], i[2], old, type);
  case TIER_EP_COMBINER_HVECTOR: return tier_ep_type_create_hvector(i[0], i[1], a[0], old, type);
  case TIER_EP_COMBINER_INDEXED: return tier_ep_type_indexed(i[0], i + 1, i + 1 + n, old, type);
  case TIER_EP_COMBINER_HINDEXED: return tier_ep_type_create_hindexed(i[0], i + 1, a, old, type);
  case TIER_EP_COMBINER_INDEXED_BLOCK: return tier_ep_type_create_indexed_block(i[0], i[1], i + 2, old, type);
  case TIER_EP_COMBINER_HINDEXED_BLOCK: return tier_ep_type_create_hindexed_block(i[0], i[1], a, old, type);
  case TIER_EP_COMBINER_STRUCT: return tier_ep_type_create_struct(i[0], i + 1, a, given->types, type);
  case TIER_EP_COMBINER_SUBARRAY:
    return tier_ep_type_create_subarray(i[0], i + 1, i + 1 + n, i + 1 + 2 * n, i[1 + 3 * n], old, type);
  case TIER_EP_COMBINER_DARRAY:
    return tier_ep_type_create_darray(i[0], i[1], i[2], i + 3, i + 3 + n, i + 3 + 2 * n, i + 3 + 3 * n, i[3 + 4 * n],
                                      old, type);
  default: return tier_ep_type_create_resized(old, a[0], a[1], type);
  }
}

static void check_contents(tier_ep_datatype type, const arguments *given, const type_map *olds) {
  arguments told = {0};
  OK(tier_ep_type_get_envelope(type, &told.integer_count, &told.address_count, &told.type_count, &told.combiner));
  OK(tier_ep_type_get_contents(type, COUNT_OF(told.integers), MAX_BLOCKS, MAX_BLOCKS, told.integers, told.addresses,
                               told.types));
  assert_memory_equal(&told, given, sizeof told);
  for (int i = 0; i < given->type_count; i++)
    if (!olds[i].predefined) OK(tier_ep_type_free(&told.types[i]));
}

type_map random_type(rng *r, int depth) {
  if (!depth) return random_predefined(r);
  arguments given = {.combiner = between(r, TIER_EP_COMBINER_DUP, TIER_EP_COMBINER_DARRAY + 2), .type_count = 1};
  if (given.combiner > TIER_EP_COMBINER_DARRAY)
    given.combiner = one_in(r, 2) ? TIER_EP_COMBINER_RESIZED : TIER_EP_COMBINER_STRUCT;
  int blocks = random_count(r, MAX_BLOCKS);
  if (given.combiner == TIER_EP_COMBINER_STRUCT) given.type_count = blocks;
  type_map olds[MAX_BLOCKS] = {0}, map = {0};
  for (int i = 0; i < given.type_count; i++) {
    olds[i] = random_type(r, i ? between(r, 0, depth - 1) : depth - 1);
    given.types[i] = olds[i].handle;
  }
  switch (given.combiner) {
  case TIER_EP_COMBINER_DUP: add_items(&map, olds, 0, 1); break;
  case TIER_EP_COMBINER_CONTIGUOUS: add_items(&map, olds, 0, add_integer(&given, random_count(r, 9))); break;
  case TIER_EP_COMBINER_VECTOR:
  case TIER_EP_COMBINER_HVECTOR: draw_vector(r, olds, &given, &map); break;
  case TIER_EP_COMBINER_SUBARRAY: draw_subarray(r, olds, &given, &map); break;
  case TIER_EP_COMBINER_DARRAY: draw_darray(r, olds, &given, &map); break;
  case TIER_EP_COMBINER_RESIZED: draw_resized(r, olds, &given, &map); break;
  default: draw_list(r, olds, blocks, &given, &map);
  }
  OK(construct(&given, &map.handle));
  OK(tier_ep_type_commit(&map.handle));
  check_contents(map.handle, &given, olds);
  for (int i = 0; i < given.type_count; i++) free_type_map(&olds[i]);
  return measured(map);
}

void free_type_map(type_map *map) {
  if (!map->predefined) OK(tier_ep_type_free(&map->handle));
  free(map->entries);
}
