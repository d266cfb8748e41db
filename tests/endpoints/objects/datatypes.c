/* Datatypes against their type maps: bounds, elements, packing, and messages from one layout into another. */
#include <limits.h>

#include "type_map.h"

enum { MAX_DEPTH = 4, MARGIN = 64, MAX_MEMORY = 1 << 20 };

static type_map any_type(rng *r) { return random_type(r, (int)random_below(r, MAX_DEPTH + 1)); }

/* Items of a random type in random memory. */
typedef struct {
  type_map map;
  int count;
  int64_t size, memory_size;
  char *memory, *origin;
  int64_t *places; /* in `memory`, of each packed byte */
  bool overlaps;
} items;

/* They have data, and at least this much. */
static items random_items(rng *r, int64_t least) {
  items made = {.map = any_type(r)};
  const type_map *map = &made.map;
  made.count = map->size ? (int)(least / map->size + 1) : 1;
  int64_t last = (made.count - 1) * map->extent, origin = MARGIN - map->true_lb - (last < 0 ? last : 0);
  made.size = made.count * map->size;
  made.memory_size = llabs(last) + map->true_extent + MARGIN + MARGIN;
  if (!made.size || made.memory_size > MAX_MEMORY) {
    free_type_map(&made.map);
    return random_items(r, least);
  }
  made.memory = random_bytes(r, made.memory_size);
  made.origin = (char *)((intptr_t)made.memory + origin); /* NOLINT(performance-no-int-to-ptr) */
  made.places = calloc(made.size, sizeof *made.places);
  bool *taken = calloc(made.memory_size, sizeof *taken);
  if (!made.places || !taken) abort();
  for (int64_t i = 0, next = 0; i < made.count; i++)
    for (int64_t k = 0; k < map->count; k++)
      for (int byte = 0; byte < map->entries[k].size; byte++) {
        int64_t place = made.places[next++] = origin + i * map->extent + map->entries[k].at + byte;
        made.overlaps |= taken[place];
        taken[place] = true;
      }
  free(taken);
  return made;
}

static void free_items(items *made) {
  free_type_map(&made->map);
  free(made->memory);
  free(made->places);
}

static items random_writable_items(rng *r, int64_t least) {
  items made = random_items(r, least);
  if (!made.overlaps) return made;
  free_items(&made);
  return random_writable_items(r, least);
}

static char *packed_by_model(const items *source) {
  char *packed = malloc(source->size);
  if (!packed) abort();
  for (int64_t i = 0; i < source->size; i++) packed[i] = source->memory[source->places[i]];
  return packed;
}

/* All of the target's memory, as it will be once it has received these bytes. */
static char *unpacked_by_model(const items *target, const char *packed, int64_t size) {
  char *memory = malloc(target->memory_size);
  if (!memory) abort();
  memcpy(memory, target->memory, target->memory_size);
  for (int64_t i = 0; i < size; i++) memory[target->places[i]] = packed[i];
  return memory;
}

static void bounds_are_those_of_the_type_map(void **state) {
  (void)state;
  rng r = seeded();
  for (int round = 0; round < 3000; round++) {
    type_map map = any_type(&r);
    tier_ep_count size = 0, lb = 0, extent = 0;
    OK(tier_ep_type_size_x(map.handle, &size));
    assert_int_equal(size, map.size);
    OK(tier_ep_type_get_extent_x(map.handle, &lb, &extent));
    assert_int_equal(lb, map.lb);
    assert_int_equal(extent, map.extent);
    OK(tier_ep_type_get_true_extent_x(map.handle, &lb, &extent));
    assert_int_equal(lb, map.true_lb);
    assert_int_equal(extent, map.true_extent);
    free_type_map(&map);
  }
}

static void elements_are_counted_along_the_type_map(void **state) {
  (void)state;
  rng r = seeded();
  for (int round = 0; round < 1000; round++) {
    type_map map = any_type(&r);
    int bytes = 0, elements = 0, counted = 0, last_size = 0;
    for (int64_t i = 0, end = random_below(&r, 3 * map.count + 1); i < end; i++) {
      int size = map.entries[i % map.count].size;
      bytes += size;
      elements += size > 0;
      if (size) last_size = size;
    }
    tier_ep_status status = {0};
    OK(tier_ep_status_set_elements(&status, map.handle, elements));
    OK(tier_ep_get_count(&status, TIER_EP_BYTE, &counted));
    assert_int_equal(counted, bytes);
    OK(tier_ep_get_elements(&status, map.handle, &counted));
    assert_int_equal(counted, elements);
    OK(tier_ep_get_count(&status, map.handle, &counted));
    assert_int_equal(counted, !map.size ? 0 : bytes % map.size ? TIER_EP_UNDEFINED : bytes / map.size);
    if (last_size > 1) {
      OK(tier_ep_status_set_elements(&status, TIER_EP_BYTE, bytes - 1));
      OK(tier_ep_get_elements(&status, map.handle, &counted));
      assert_int_equal(counted, TIER_EP_UNDEFINED);
    }
    free_type_map(&map);
  }
}

static void packing_follows_the_type_map_and_spares_its_gaps(void **state) {
  (void)state;
  rng r = seeded();
  for (int round = 0; round < 1000; round++) {
    items data = random_items(&r, random_length(&r, 5000));
    int size = (int)data.size, position = 0;
    char *expected = packed_by_model(&data), *packed = random_bytes(&r, size);
    OK(tier_ep_pack(data.origin, data.count, data.map.handle, packed, size, &position, ranks[0]));
    assert_int_equal(position, size);
    assert_memory_equal(packed, expected, size);
    if (!data.overlaps) {
      for (int i = 0; i < size; i++) packed[i] = (char)~packed[i];
      char *after = unpacked_by_model(&data, packed, size);
      OK(tier_ep_unpack(packed, size, &(int){0}, data.origin, data.count, data.map.handle, ranks[0]));
      assert_true(!memcmp(data.memory, after, data.memory_size));
      free(after);
    }
    free(expected);
    free(packed);
    free_items(&data);
  }
}

/* The message ends anywhere in the receiver's type, and a long one is copied in ranges that start anywhere. */
static void messages_go_from_any_layout_into_any_other(void **state) {
  (void)state;
  rng r = seeded();
  for (int round = 0; round < 300; round++) {
    items source = random_items(&r, one_in(&r, 4) ? 40000 : random_length(&r, 20000));
    items target = random_writable_items(&r, source.size);
    char *packed = packed_by_model(&source), *after = unpacked_by_model(&target, packed, source.size);
    OK(tier_ep_sendrecv(source.origin, source.count, source.map.handle, 0, 0, target.origin, target.count,
                        target.map.handle, 0, 0, ranks[0], TIER_EP_STATUS_IGNORE));
    assert_true(!memcmp(target.memory, after, target.memory_size));
    free(packed);
    free(after);
    free_items(&source);
    free_items(&target);
  }
}

static void huge_types_take_no_memory_and_overflow_cleanly(void **state) {
  (void)state;
  tier_ep_datatype row = NULL, plane = NULL, too_large = NULL;
  OK(tier_ep_type_vector(INT_MAX, 1, 2, TIER_EP_INT, &row));
  OK(tier_ep_type_vector(1 << 20, 1, 3, row, &plane));
  OK(tier_ep_type_commit(&plane));
  int narrow = 0;
  tier_ep_count wide = 0, elements = (tier_ep_count)INT_MAX << 20;
  OK(tier_ep_type_size(plane, &narrow));
  assert_int_equal(narrow, TIER_EP_UNDEFINED);
  OK(tier_ep_pack_size(1, plane, ranks[0], &narrow));
  assert_int_equal(narrow, TIER_EP_UNDEFINED);
  OK(tier_ep_type_size_x(plane, &wide));
  assert_int_equal(wide, elements * sizeof(int));

  tier_ep_status status = {0};
  OK(tier_ep_status_set_elements_x(&status, plane, elements - 1));
  OK(tier_ep_get_elements_x(&status, plane, &wide));
  assert_int_equal(wide, elements - 1);
  OK(tier_ep_get_elements(&status, plane, &narrow));
  assert_int_equal(narrow, TIER_EP_UNDEFINED);

  REFUSED(tier_ep_type_contiguous(1 << 20, plane, &too_large), ARG, "2^62");
  REFUSED(tier_ep_type_create_hvector(3, 1, LONG_MIN, TIER_EP_INT, &too_large), ARG, "2^62");
  REFUSED(tier_ep_type_create_resized(TIER_EP_INT, LONG_MAX, 1, &too_large), ARG, "2^62");
  REFUSED(tier_ep_pack(&narrow, INT_MAX, plane, &wide, sizeof wide, &(int){0}, ranks[0]), COUNT, "2^62");
  OK(tier_ep_type_free(&row));
  OK(tier_ep_type_free(&plane));
}

static void absolute_addresses_start_from_the_bottom(void **state) {
  (void)state;
  static int far = 5;
  int near = 7, fresh[] = {10, 20}, packed[2];
  tier_ep_aint addresses[2];
  OK(tier_ep_get_address(&near, &addresses[0]));
  OK(tier_ep_get_address(&far, &addresses[1]));
  tier_ep_datatype both = NULL;
  OK(tier_ep_type_create_hindexed_block(2, 1, addresses, TIER_EP_INT, &both));
  OK(tier_ep_type_commit(&both));
  OK(tier_ep_pack(TIER_EP_BOTTOM, 1, both, packed, sizeof packed, &(int){0}, ranks[0]));
  assert_true(packed[0] == 7 && packed[1] == 5);
  OK(tier_ep_unpack(fresh, sizeof fresh, &(int){0}, TIER_EP_BOTTOM, 1, both, ranks[0]));
  assert_true(near == 10 && far == 20);
  OK(tier_ep_type_free(&both));
}

int run_datatype_tests(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(bounds_are_those_of_the_type_map),
                                     cmocka_unit_test(elements_are_counted_along_the_type_map),
                                     cmocka_unit_test(packing_follows_the_type_map_and_spares_its_gaps),
                                     cmocka_unit_test(messages_go_from_any_layout_into_any_other),
                                     cmocka_unit_test(huge_types_take_no_memory_and_overflow_cleanly),
                                     cmocka_unit_test(absolute_addresses_start_from_the_bottom)};
  return cmocka_run_group_tests_name("datatypes", tests, NULL, NULL);
}
