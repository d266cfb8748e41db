/* Derived datatypes in messages, and packing (MPI 3.1, sections 4.1.11, 4.1.12 and 4.2). */
#include "check.h"

enum { SPAN = 64, ORIGIN = 16 };

/* The indices that `count` items of a type select, counted from ORIGIN and followed by UNTOUCHED.
 * Sending, receiving, packing and unpacking must all agree on them. */
static const int *selected(MPI_Datatype made, int count) {
  MPI_Datatype type = committed(made);
  int *source = counting(-ORIGIN, SPAN), *picked = ints(SPAN), *placed = ints(SPAN), *unpacked = ints(SPAN);
  int *expected = ints(SPAN), room = 0, end = 0, position = 0;
  MPI_Status status;
  MPI_Sendrecv(source + ORIGIN, count, type, next, 0, picked, SPAN, MPI_INT, previous, 0, comm, &status);
  int length = count_of(&status, MPI_INT);
  for (int i = 0; i < length; i++) expected[ORIGIN + picked[i]] = picked[i];
  MPI_Sendrecv(picked, length, MPI_INT, next, 0, placed + ORIGIN, count, type, previous, 0, comm, &status);
  CHECK(memcmp(placed, expected, SPAN * sizeof(int)) == 0);

  MPI_Pack_size(count, type, comm, &room);
  void *packed = memory(room);
  MPI_Pack(source + ORIGIN, count, type, packed, room, &end, comm);
  MPI_Unpack(packed, end, &position, unpacked + ORIGIN, count, type, comm);
  CHECK(memcmp(unpacked, expected, SPAN * sizeof(int)) == 0 && position == end);
  return picked;
}

TEST(each_constructor_selects_its_items_in_order) {
  MPI_Datatype type, inner;
  MPI_Type_contiguous(2, MPI_INT, &type);
  SAME(selected(type, 2), 0, 1, 2, 3, UNTOUCHED);
  MPI_Type_vector(2, 2, 3, MPI_INT, &type);
  SAME(selected(type, 2), 0, 1, 3, 4, 5, 6, 8, 9, UNTOUCHED);
  MPI_Type_create_hvector(3, 1, -8, MPI_INT, &type);
  SAME(selected(type, 2), 0, -2, -4, 5, 3, 1, UNTOUCHED);
  MPI_Type_indexed(3, (int[]){2, 0, 1}, (int[]){4, 9, 1}, MPI_INT, &type);
  SAME(selected(type, 2), 4, 5, 1, 9, 10, 6, UNTOUCHED);
  MPI_Type_create_hindexed(2, (int[]){1, 1}, (MPI_Aint[]){4, 0}, MPI_INT, &type);
  SAME(selected(type, 2), 1, 0, 3, 2, UNTOUCHED);
  MPI_Type_create_indexed_block(2, 2, (int[]){2, 4}, MPI_INT, &type);
  SAME(selected(type, 2), 2, 3, 4, 5, 6, 7, 8, 9, UNTOUCHED);
  MPI_Type_create_hindexed_block(2, 2, (MPI_Aint[]){-16, 8}, MPI_INT, &type);
  SAME(selected(type, 1), -4, -3, 2, 3, UNTOUCHED);
  MPI_Type_create_resized(MPI_INT, 0, -8, &type);
  SAME(selected(type, 3), 0, -2, -4, UNTOUCHED);
  MPI_Type_vector(2, 1, 2, MPI_INT, &inner);
  MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){8, 0}, (MPI_Datatype[]){inner, MPI_INT}, &type);
  MPI_Type_free(&inner);
  SAME(selected(type, 2), 2, 4, 5, 7, 0, 10, 12, 13, 15, 8, UNTOUCHED);
}

TEST(array_types_select_in_either_order) {
  const int sizes[] = {3, 4}, subsizes[] = {2, 2}, starts[] = {1, 2}, grid[] = {2, 2};
  const int kinds[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
  const int defaults[] = {MPI_DISTRIBUTE_DFLT_DARG, MPI_DISTRIBUTE_DFLT_DARG};
  MPI_Datatype type;
  MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_C, MPI_INT, &type);
  SAME(selected(type, 2), 6, 7, 10, 11, 18, 19, 22, 23, UNTOUCHED);
  MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_FORTRAN, MPI_INT, &type);
  SAME(selected(type, 1), 7, 8, 10, 11, UNTOUCHED);
  MPI_Type_create_darray(4, 1, 2, sizes, kinds, defaults, grid, MPI_ORDER_C, MPI_INT, &type);
  SAME(selected(type, 1), 1, 3, 5, 7, UNTOUCHED);
  MPI_Type_create_darray(4, 2, 2, sizes, kinds, defaults, grid, MPI_ORDER_FORTRAN, MPI_INT, &type);
  SAME(selected(type, 2), 2, 8, 14, 20, UNTOUCHED);
  MPI_Type_create_darray(2, 1, 1, (int[]){11}, &kinds[1], (int[]){3}, grid, MPI_ORDER_C, MPI_INT, &type);
  SAME(selected(type, 1), 3, 4, 5, 9, 10, UNTOUCHED);
}

TEST(a_large_message_changes_its_layout_on_the_way) {
  enum { PAIRS = LARGE / 6 * 3, TRIPLES = PAIRS / 3 * 2 };
  int *in = ints(4 * TRIPLES), wrong = 0;
  MPI_Datatype pairs, triples, copy;
  MPI_Type_vector(PAIRS, 2, 3, MPI_INT, &pairs);
  MPI_Type_vector(TRIPLES, 3, 4, MPI_INT, &triples);
  MPI_Type_dup(committed(triples), &copy); /* committed, because its original is */
  MPI_Sendrecv(counting(0, 3 * PAIRS), 1, committed(pairs), next, 0, in, 1, copy, previous, 0, comm, MPI_STATUS_IGNORE);
  MPI_Type_free(&copy);
  for (int i = 0; i < 4 * TRIPLES; i++) {
    int nth = i - i / 4;
    wrong += in[i] != (i % 4 == 3 ? UNTOUCHED : nth + nth / 2);
  }
  EQUAL(wrong, 0);
}

typedef struct record {
  char letter;
  double values[2];
  short number;
} record;

static MPI_Datatype record_type(void) {
  MPI_Datatype type;
  MPI_Aint offsets[] = {offsetof(record, letter), offsetof(record, values), offsetof(record, number)};
  MPI_Type_create_struct(3, (int[]){1, 2, 1}, offsets, (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE, MPI_SHORT}, &type);
  return committed(type);
}

TEST(a_short_message_fills_part_of_an_item) {
  record out[2] = {{'a', {1, 2}, 3}, {'b', {4, 5}, 6}}, *in = memory(sizeof out);
  MPI_Datatype whole = record_type(), most;
  MPI_Status status;
  MPI_Count wide = 0;
  int elements = 0;
  MPI_Aint offsets[] = {0, sizeof(record), sizeof(record) + offsetof(record, values)};
  MPI_Type_create_struct(3, (int[]){1, 1, 1}, offsets, (MPI_Datatype[]){whole, MPI_CHAR, MPI_DOUBLE}, &most);
  MPI_Sendrecv(out, 1, committed(most), next, 0, in, 2, whole, previous, 0, comm, &status);
  MPI_Get_elements(&status, whole, &elements);
  MPI_Get_elements_x(&status, whole, &wide);
  CHECK(elements == 6 && wide == 6 && count_of(&status, whole) == MPI_UNDEFINED);
  CHECK(in[0].number == 3 && in[1].letter == 'b' && in[1].values[0] == 4 && in[1].number == UNTOUCHED);
  EQUAL(((signed char *)in)[1], UNTOUCHED); /* padding is not written */
  MPI_Sendrecv(out, 2, whole, next, 0, in, 2, whole, previous, 0, comm, &status);
  MPI_Get_elements(&status, whole, &elements);
  CHECK(elements == 8 && count_of(&status, whole) == 2 && in[1].number == 6);
}

TEST(a_type_of_no_bytes_counts_zero) {
  MPI_Datatype nothing;
  MPI_Status status;
  MPI_Type_contiguous(0, MPI_INT, &nothing);
  MPI_Sendrecv(ints(1), 5, committed(nothing), next, 0, ints(1), 5, nothing, previous, 0, comm, &status);
  EQUAL(count_of(&status, nothing), 0);
}

TEST(absolute_addresses_count_from_bottom) {
  static double far;
  int near = rank, *pair = ints(2);
  MPI_Aint addresses[2];
  MPI_Datatype both;
  far = rank + 0.5;
  MPI_Get_address(&pair[0], &addresses[0]);
  MPI_Get_address(&pair[1], &addresses[1]);
  CHECK(MPI_Aint_diff(addresses[1], addresses[0]) == 4 && MPI_Aint_add(addresses[0], 4) == addresses[1]);
  MPI_Get_address(&near, &addresses[0]);
  MPI_Get_address(&far, &addresses[1]);
  MPI_Type_create_struct(2, (int[]){1, 1}, addresses, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &both);
  MPI_Sendrecv_replace(MPI_BOTTOM, 1, committed(both), next, 0, previous, 0, comm, MPI_STATUS_IGNORE);
  CHECK(near == previous && far == previous + 0.5);
  COLLECTIVE(Bcast, Ibcast, MPI_BOTTOM, 1, both, 0, comm);
  CHECK(near == size - 1 && far == size - 0.5);
}

TEST(packed_data_matches_plain_data) {
  char packed[256], arrived[256];
  int position = 0, number = 0, *in = ints(3);
  record out = {'x', {1.5, 2.5}, 7}, copy = {0};
  MPI_Status status;
  MPI_Pack(&rank, 1, MPI_INT, packed, sizeof packed, &position, comm);
  MPI_Pack(&out, 1, record_type(), packed, sizeof packed, &position, comm);
  MPI_Sendrecv(packed, position, MPI_PACKED, next, 0, arrived, sizeof arrived, MPI_PACKED, previous, 0, comm, &status);
  int length = count_of(&status, MPI_PACKED);
  position = 0;
  MPI_Unpack(arrived, length, &position, &number, 1, MPI_INT, comm);
  MPI_Unpack(arrived, length, &position, &copy, 1, record_type(), comm);
  CHECK(number == previous && copy.letter == 'x' && copy.values[1] == 2.5 && copy.number == 7 && position == length);

  position = 0;
  for (int i = 0; i < 3; i++) MPI_Pack(&i, 1, MPI_INT, packed, sizeof packed, &position, comm);
  MPI_Sendrecv(packed, position, MPI_PACKED, next, 0, in, 3, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
  CHECK(counts_from(in, 0, 3));
}
