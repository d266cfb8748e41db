/* The bounds, sizes and recipes of derived datatypes (MPI 3.1, section 4.1). Ints take 4 bytes and doubles 8. */
#include "check.h"

/* The size, lower bound, extent, true lower bound and true extent. The _x calls must agree. */
static const int *measures(MPI_Datatype type) {
  int *result = ints(5);
  MPI_Aint bounds[4];
  MPI_Count wide[5];
  MPI_Type_size(type, &result[0]);
  MPI_Type_get_extent(type, &bounds[0], &bounds[1]);
  MPI_Type_get_true_extent(type, &bounds[2], &bounds[3]);
  MPI_Type_size_x(type, &wide[0]);
  MPI_Type_get_extent_x(type, &wide[1], &wide[2]);
  MPI_Type_get_true_extent_x(type, &wide[3], &wide[4]);
  for (int i = 0; i < 4; i++) result[i + 1] = (int)bounds[i];
  for (int i = 0; i < 5; i++) EQUAL(wide[i], result[i]);
  return result;
}

static MPI_Datatype two_members(MPI_Datatype first, MPI_Aint at, MPI_Datatype second, MPI_Aint second_at) {
  MPI_Datatype type;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){at, second_at}, (MPI_Datatype[]){first, second}, &type);
  return committed(type);
}

static MPI_Datatype resized(MPI_Datatype old, MPI_Aint lb, MPI_Aint extent) {
  MPI_Datatype type;
  MPI_Type_create_resized(old, lb, extent, &type);
  return committed(type);
}

TEST(an_extent_is_padded_to_the_strictest_alignment) {
  MPI_Datatype padded = two_members(MPI_DOUBLE, 0, MPI_CHAR, 8), type;
  SAME(measures(padded), 9, 0, 16, 0, 9);
  SAME(measures(two_members(MPI_CHAR, 0, MPI_DOUBLE, 8)), 9, 0, 16, 0, 16);
  SAME(measures(two_members(MPI_CHAR, 4, MPI_SHORT, 2)), 3, 2, 4, 2, 3);
  MPI_Type_contiguous(3, padded, &type);
  SAME(measures(committed(type)), 27, 0, 48, 0, 41);
  MPI_Type_vector(2, 3, 4, padded, &type);
  SAME(measures(committed(type)), 54, 0, 112, 0, 105);
  MPI_Type_vector(3, 1, -2, padded, &type);
  SAME(measures(committed(type)), 27, -64, 80, -64, 73);
  MPI_Type_indexed(2, (int[]){3, 1}, (int[]){4, 0}, padded, &type);
  SAME(measures(committed(type)), 36, 0, 112, 0, 105);
}

TEST(resized_bounds_stick) {
  MPI_Datatype wide = resized(MPI_INT, -3, 9), type;
  SAME(measures(wide), 4, -3, 9, 0, 4);
  SAME(measures(resized(wide, 1, 2)), 4, 1, 2, 0, 4);
  MPI_Type_contiguous(2, wide, &type);
  SAME(measures(committed(type)), 8, -3, 18, 0, 13);
  MPI_Type_dup(wide, &type);
  SAME(measures(committed(type)), 4, -3, 9, 0, 4);
  MPI_Type_contiguous(3, resized(MPI_INT, 0, -4), &type);
  SAME(measures(committed(type)), 12, -8, 4, -8, 12);
#ifndef MPICH /* which lets a member without markers widen the bounds */
  SAME(measures(two_members(resized(MPI_INT, 0, 6), 0, MPI_INT, 20)), 8, 0, 6, 0, 24);
#endif
}

TEST(empty_blocks_do_not_move_the_bounds) {
  MPI_Datatype type;
  MPI_Type_indexed(3, (int[]){0, 2, 0}, (int[]){-5, 1, 9}, MPI_INT, &type);
  SAME(measures(committed(type)), 8, 4, 8, 4, 8);
  MPI_Type_create_struct(2, (int[]){1, 0}, (MPI_Aint[]){0, 64}, (MPI_Datatype[]){MPI_INT, MPI_INT}, &type);
  SAME(measures(committed(type)), 4, 0, 4, 0, 4);
  MPI_Type_contiguous(0, MPI_INT, &type);
  SAME(measures(committed(type)), 0, 0, 0);
#ifndef MPICH /* which counts the strides */
  MPI_Type_vector(4, 0, 3, MPI_INT, &type);
  SAME(measures(committed(type)), 0, 0, 0);
#endif
  MPI_Type_create_struct(0, NULL, NULL, NULL, &type);
  SAME(measures(committed(type)), 0, 0, 0);
}

TEST(a_subarray_spans_its_whole_array) {
  MPI_Datatype type;
  MPI_Type_create_subarray(2, (int[]){4, 5}, (int[]){2, 2}, (int[]){1, 2}, MPI_ORDER_C, MPI_INT, &type);
  SAME(measures(committed(type)), 16, 0, 80, 28, 28);
}

TEST(a_size_beyond_int_is_undefined) {
  int small = 0;
  MPI_Count large = 0;
  MPI_Datatype row, square;
  MPI_Type_contiguous(1 << 20, MPI_INT, &row);
  MPI_Type_contiguous(1 << 20, committed(row), &square);
  MPI_Type_size(committed(square), &small);
  MPI_Type_size_x(square, &large);
  CHECK(small == MPI_UNDEFINED && large == (MPI_Count)1 << 42);
}

/* The combiner, the three counts of the envelope, the integers and then the addresses. All types must be MPI_INT. */
static const int *recipe(MPI_Datatype type) {
  int *result = ints(32);
  MPI_Aint addresses[4];
  MPI_Datatype types[4];
  MPI_Type_get_envelope(type, &result[1], &result[2], &result[3], &result[0]);
  if (result[0] == MPI_COMBINER_NAMED) return result;
  MPI_Type_get_contents(type, result[1], result[2], result[3], result + 4, addresses, types);
  for (int i = 0; i < result[2]; i++) result[4 + result[1] + i] = (int)addresses[i];
  for (int i = 0; i < result[3]; i++) CHECK(types[i] == MPI_INT);
  MPI_Type_free(&type);
  return result;
}

TEST(a_type_remembers_its_constructor) {
  const int lengths[] = {1, 2}, displs[] = {5, 0};
  const MPI_Aint offsets[] = {16, 4};
  MPI_Datatype type;
  SAME(recipe(MPI_INT), MPI_COMBINER_NAMED, 0, 0, 0);
  SAME(recipe(MPI_DOUBLE_INT), MPI_COMBINER_NAMED, 0, 0, 0);
  MPI_Type_dup(MPI_INT, &type);
  SAME(recipe(type), MPI_COMBINER_DUP, 0, 0, 1);
  MPI_Type_contiguous(7, MPI_INT, &type);
  SAME(recipe(type), MPI_COMBINER_CONTIGUOUS, 1, 0, 1, 7);
  MPI_Type_vector(2, 3, 3, MPI_INT, &type);
  SAME(recipe(type), MPI_COMBINER_VECTOR, 3, 0, 1, 2, 3, 3);
  MPI_Type_create_hvector(2, 3, 40, MPI_INT, &type);
  SAME(recipe(type), MPI_COMBINER_HVECTOR, 2, 1, 1, 2, 3, 40);
  MPI_Type_indexed(2, lengths, displs, MPI_INT, &type);
  SAME(recipe(type), MPI_COMBINER_INDEXED, 5, 0, 1, 2, 1, 2, 5, 0);
  MPI_Type_create_hindexed(2, lengths, offsets, MPI_INT, &type);
  SAME(recipe(type), MPI_COMBINER_HINDEXED, 3, 2, 1, 2, 1, 2, 16, 4);
  MPI_Type_create_indexed_block(2, 3, displs, MPI_INT, &type);
  SAME(recipe(type), MPI_COMBINER_INDEXED_BLOCK, 4, 0, 1, 2, 3, 5, 0);
  MPI_Type_create_hindexed_block(2, 3, offsets, MPI_INT, &type);
  SAME(recipe(type), MPI_COMBINER_HINDEXED_BLOCK, 2, 2, 1, 2, 3, 16, 4);
  MPI_Type_create_struct(2, lengths, offsets, (MPI_Datatype[]){MPI_INT, MPI_INT}, &type);
  SAME(recipe(type), MPI_COMBINER_STRUCT, 3, 2, 2, 2, 1, 2, 16, 4);
  MPI_Type_create_subarray(2, (int[]){8, 9}, lengths, displs, MPI_ORDER_FORTRAN, MPI_INT, &type);
  SAME(recipe(type), MPI_COMBINER_SUBARRAY, 8, 0, 1, 2, 8, 9, 1, 2, 5, 0, MPI_ORDER_FORTRAN);
  MPI_Type_create_darray(3, 1, 1, (int[]){9}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){2}, (int[]){3}, MPI_ORDER_C,
                         MPI_INT, &type);
  SAME(recipe(type), MPI_COMBINER_DARRAY, 8, 0, 1, 3, 1, 1, 9, MPI_DISTRIBUTE_CYCLIC, 2, 3, MPI_ORDER_C);
  MPI_Type_create_resized(MPI_INT, -4, 12, &type);
  SAME(recipe(type), MPI_COMBINER_RESIZED, 0, 2, 1, -4, 12);
}

TEST(contents_return_a_type_that_was_freed) {
  int count = 0;
  MPI_Aint unused;
  MPI_Datatype inner, outer;
  MPI_Type_vector(2, 1, 5, MPI_INT, &inner);
  MPI_Type_contiguous(3, inner, &outer);
  MPI_Type_free(&inner);
  MPI_Type_get_contents(outer, 1, 0, 1, &count, &unused, &inner);
  MPI_Type_free(&outer);
  SAME(recipe(inner), MPI_COMBINER_VECTOR, 3, 0, 1, 2, 1, 5);
}

TEST(types_have_names_and_are_found_by_size) {
  char name[MPI_MAX_OBJECT_NAME];
  int length = 0;
  MPI_Datatype type;
  MPI_Type_get_name(MPI_UNSIGNED_SHORT, name, &length);
  CHECK(strcmp(name, "MPI_UNSIGNED_SHORT") == 0 && length == 18);
  MPI_Type_contiguous(2, MPI_INT, &type);
  MPI_Type_get_name(committed(type), name, &length);
  CHECK(name[0] == '\0' && length == 0);
  MPI_Type_set_name(type, "pair");
  MPI_Type_get_name(type, name, &length);
  CHECK(strcmp(name, "pair") == 0 && length == 4);
  MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &type);
  SAME(measures(type), 8, 0, 8);
  SAME(measures(MPI_WCHAR), sizeof(wchar_t));
  MPI_Type_get_name(MPI_REAL8, name, &length);
  CHECK(strcmp(name, "MPI_REAL8") == 0 && measures(MPI_REAL8)[0] == 8 && measures(MPI_DOUBLE_COMPLEX)[0] == 16);
}
