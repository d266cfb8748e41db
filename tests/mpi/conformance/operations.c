/* Every predefined operation on every C type that takes it (MPI 3.1, sections 5.9.2 and 5.9.4). */
#include "check.h"

#include <complex.h>

/* Integers are held in the low bytes of a uint64_t, which is where they lie on a little-endian machine. */
static uint64_t integers_combined(MPI_Datatype type, MPI_Op op, int64_t left, int64_t right) {
  int bytes = 0;
  uint64_t result = 0;
  MPI_Type_size(type, &bytes);
  MPI_Reduce_local(&left, &right, 1, type, op);
  memcpy(&result, &right, bytes);
  return result;
}

TEST(integer_operations) {
  const struct {
    MPI_Datatype type;
    size_t bytes;
    bool is_signed, is_logical;
  } integers[] = {
      {MPI_SIGNED_CHAR, 1, true, true},
      {MPI_UNSIGNED_CHAR, 1, false, true},
      {MPI_SHORT, sizeof(short), true, true},
      {MPI_UNSIGNED_SHORT, sizeof(short), false, true},
      {MPI_INT, sizeof(int), true, true},
      {MPI_UNSIGNED, sizeof(int), false, true},
      {MPI_LONG, sizeof(long), true, true},
      {MPI_UNSIGNED_LONG, sizeof(long), false, true},
      {MPI_LONG_LONG_INT, sizeof(long long), true, true},
      {MPI_UNSIGNED_LONG_LONG, sizeof(long long), false, true},
      {MPI_INT8_T, 1, true, true},
      {MPI_UINT8_T, 1, false, true},
      {MPI_INT16_T, 2, true, true},
      {MPI_UINT16_T, 2, false, true},
      {MPI_INT32_T, 4, true, true},
      {MPI_UINT32_T, 4, false, true},
      {MPI_INT64_T, 8, true, true},
      {MPI_UINT64_T, 8, false, true},
      {MPI_AINT, sizeof(MPI_Aint), true, false},
#ifndef OPEN_MPI /* which compares it as unsigned */
      {MPI_OFFSET, sizeof(MPI_Offset), true, false},
#endif
      {MPI_COUNT, sizeof(MPI_Count), true, false},
  };
  for (size_t i = 0; i < sizeof integers / sizeof *integers; i++) {
    MPI_Datatype type = integers[i].type;
    int bytes = 0;
    MPI_Type_size(type, &bytes);
    EQUAL(bytes, integers[i].bytes);
    EQUAL(integers_combined(type, MPI_SUM, 12, 10), 22);
    EQUAL(integers_combined(type, MPI_PROD, 12, 10), 120);
    EQUAL(integers_combined(type, MPI_BAND, 12, 10), 8);
    EQUAL(integers_combined(type, MPI_BOR, 12, 10), 14);
    EQUAL(integers_combined(type, MPI_BXOR, 12, 10), 6);
    EQUAL(integers_combined(type, integers[i].is_signed ? MPI_MAX : MPI_MIN, -1, 1), 1);
    EQUAL(integers_combined(type, integers[i].is_signed ? MPI_MIN : MPI_MAX, 1, -1), UINT64_MAX >> (64 - 8 * bytes));
    if (!integers[i].is_logical) continue;
    CHECK(integers_combined(type, MPI_LAND, 4, 2) && !integers_combined(type, MPI_LAND, 4, 0));
    CHECK(integers_combined(type, MPI_LOR, 4, 0) && !integers_combined(type, MPI_LOR, 0, 0));
    CHECK(integers_combined(type, MPI_LXOR, 4, 0) && !integers_combined(type, MPI_LXOR, 4, 2));
  }
}

TEST(byte_and_bool_operations) {
  EQUAL(integers_combined(MPI_BYTE, MPI_BAND, 12, 10), 8);
  EQUAL(integers_combined(MPI_BYTE, MPI_BOR, 12, 10), 14);
  EQUAL(integers_combined(MPI_BYTE, MPI_BXOR, 12, 10), 6);
  EQUAL(integers_combined(MPI_C_BOOL, MPI_LAND, 1, 0), 0);
  EQUAL(integers_combined(MPI_C_BOOL, MPI_LOR, 1, 0), 1);
  EQUAL(integers_combined(MPI_C_BOOL, MPI_LXOR, 1, 1), 0);
}

TEST(unsigned_values_compare_as_unsigned) {
  unsigned long mine = rank == size - 1 ? 0 : ULONG_MAX, least = 1;
  COLLECTIVE(Allreduce, Iallreduce, &mine, &least, 1, MPI_UNSIGNED_LONG, MPI_MIN, comm);
  EQUAL(least, 0);
}

TEST(float_operations) {
  const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
  const float results[] = {1, -3.75F, -1.5F, 2.5F};
  for (int i = 0; i < 4; i++) {
    float f[] = {-1.5F, 2.5F};
    double d[] = {-1.5, 2.5};
    long double l[] = {-1.5, 2.5};
    MPI_Reduce_local(f, f + 1, 1, MPI_FLOAT, ops[i]);
    MPI_Reduce_local(d, d + 1, 1, MPI_DOUBLE, ops[i]);
    MPI_Reduce_local(l, l + 1, 1, MPI_LONG_DOUBLE, ops[i]);
    CHECK(f[1] == results[i] && d[1] == results[i] && l[1] == results[i]);
  }
}

TEST(complex_operations) {
  for (int product = 0; product < 2; product++) {
    float complex f[] = {1 + 2 * I, 3 - I}, result = product ? 5 + 5 * I : 4 + I;
    double complex d[] = {f[0], f[1]};
    long double complex l[] = {f[0], f[1]};
    MPI_Op op = product ? MPI_PROD : MPI_SUM;
    MPI_Reduce_local(f, f + 1, 1, MPI_C_COMPLEX, op);
    MPI_Reduce_local(d, d + 1, 1, MPI_C_DOUBLE_COMPLEX, op);
    MPI_Reduce_local(l, l + 1, 1, MPI_C_LONG_DOUBLE_COMPLEX, op);
    CHECK(f[1] == result && d[1] == result && l[1] == result);
  }
}

/* Stores a small whole number as the first member of a pair. */
static void store(void *pair, MPI_Datatype type, int value) {
  if (type == MPI_FLOAT_INT) *(float *)pair = (float)value;
  if (type == MPI_DOUBLE_INT) *(double *)pair = value;
  if (type == MPI_LONG_DOUBLE_INT) *(long double *)pair = value;
  if (type == MPI_LONG_INT) *(long *)pair = value;
  if (type == MPI_2INT) *(int *)pair = value;
  if (type == MPI_SHORT_INT) *(short *)pair = (short)value;
}

TEST(minloc_and_maxloc_break_ties_by_index) {
  const struct {
    MPI_Datatype type;
    size_t value_bytes;
  } pairs[] = {{MPI_FLOAT_INT, sizeof(float)}, {MPI_DOUBLE_INT, sizeof(double)},
               {MPI_LONG_INT, sizeof(long)},   {MPI_2INT, sizeof(int)},
               {MPI_SHORT_INT, sizeof(short)}, {MPI_LONG_DOUBLE_INT, sizeof(long double)}};
  for (size_t p = 0; p < sizeof pairs / sizeof *pairs; p++) {
    MPI_Datatype type = pairs[p].type;
    MPI_Aint lb = 1, extent = 0;
    int bytes = 0;
    size_t half = pairs[p].value_bytes < sizeof(int) ? sizeof(int) : pairs[p].value_bytes;
    MPI_Type_get_extent(type, &lb, &extent);
    MPI_Type_size(type, &bytes);
    CHECK(lb == 0 && extent == 2 * (MPI_Aint)half && bytes == (int)(pairs[p].value_bytes + sizeof(int)));

    /* Values that fall with the rank, and values that tie. Indices fall too. */
    char *in = memory(4 * half), *least = memory(4 * half), *most = memory(4 * half);
    store(in, type, -rank);
    store(in + 2 * half, type, 7);
    *(int *)(in + half) = *(int *)(in + 3 * half) = size - rank;
    COLLECTIVE(Allreduce, Iallreduce, in, least, 2, type, MPI_MINLOC, comm);
    COLLECTIVE(Allreduce, Iallreduce, in, most, 2, type, MPI_MAXLOC, comm);
    CHECK(*(int *)(least + half) == 1 && *(int *)(least + 3 * half) == 1);
    CHECK(*(int *)(most + half) == size && *(int *)(most + 3 * half) == 1);
  }
}
