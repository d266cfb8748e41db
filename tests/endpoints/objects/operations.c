/* Every predefined operation on every predefined type, and on derived types of one, against plain C. */
#include <complex.h>
#include <limits.h>

#include "suite.h"

typedef enum { NONE, BITS, TRUTH, SIGNED, UNSIGNED, REAL, COMPLEX } number;
typedef enum { MAX, MIN, SUM, PROD, LAND, LOR, LXOR, BAND, BOR, BXOR, MAXLOC, MINLOC, OPERATIONS } operation;

static const tier_ep_op handles[] = {TIER_EP_MAX,  TIER_EP_MIN,  TIER_EP_SUM,    TIER_EP_PROD,
                                     TIER_EP_LAND, TIER_EP_LOR,  TIER_EP_LXOR,   TIER_EP_BAND,
                                     TIER_EP_BOR,  TIER_EP_BXOR, TIER_EP_MAXLOC, TIER_EP_MINLOC};

typedef struct {
  tier_ep_datatype handle;
  number kind;
  int size;     /* of the value */
  int index_at; /* in a pair, whose extent is twice that */
} type;

static const type types[] = {{TIER_EP_CHAR, CHAR_MIN ? SIGNED : UNSIGNED, 1, 0},
                             {TIER_EP_SIGNED_CHAR, SIGNED, 1, 0},
                             {TIER_EP_UNSIGNED_CHAR, UNSIGNED, 1, 0},
                             {TIER_EP_BYTE, BITS, 1, 0},
                             {TIER_EP_WCHAR, NONE, 4, 0},
                             {TIER_EP_PACKED, NONE, 1, 0},
                             {TIER_EP_SHORT, SIGNED, 2, 0},
                             {TIER_EP_UNSIGNED_SHORT, UNSIGNED, 2, 0},
                             {TIER_EP_INT, SIGNED, 4, 0},
                             {TIER_EP_UNSIGNED, UNSIGNED, 4, 0},
                             {TIER_EP_LONG, SIGNED, 8, 0},
                             {TIER_EP_UNSIGNED_LONG, UNSIGNED, 8, 0},
                             {TIER_EP_LONG_LONG, SIGNED, 8, 0},
                             {TIER_EP_UNSIGNED_LONG_LONG, UNSIGNED, 8, 0},
                             {TIER_EP_INT8_T, SIGNED, 1, 0},
                             {TIER_EP_INT16_T, SIGNED, 2, 0},
                             {TIER_EP_INT32_T, SIGNED, 4, 0},
                             {TIER_EP_INT64_T, SIGNED, 8, 0},
                             {TIER_EP_UINT8_T, UNSIGNED, 1, 0},
                             {TIER_EP_UINT16_T, UNSIGNED, 2, 0},
                             {TIER_EP_UINT32_T, UNSIGNED, 4, 0},
                             {TIER_EP_UINT64_T, UNSIGNED, 8, 0},
                             {TIER_EP_AINT, SIGNED, 8, 0},
                             {TIER_EP_OFFSET, SIGNED, 8, 0},
                             {TIER_EP_COUNT, SIGNED, 8, 0},
                             {TIER_EP_C_BOOL, TRUTH, 1, 0},
                             {TIER_EP_CXX_BOOL, TRUTH, 1, 0},
                             {TIER_EP_FLOAT, REAL, 4, 0},
                             {TIER_EP_DOUBLE, REAL, 8, 0},
                             {TIER_EP_LONG_DOUBLE, REAL, 16, 0},
                             {TIER_EP_C_FLOAT_COMPLEX, COMPLEX, 8, 0},
                             {TIER_EP_C_DOUBLE_COMPLEX, COMPLEX, 16, 0},
                             {TIER_EP_C_LONG_DOUBLE_COMPLEX, COMPLEX, 32, 0},
                             {TIER_EP_CXX_FLOAT_COMPLEX, COMPLEX, 8, 0},
                             {TIER_EP_CXX_DOUBLE_COMPLEX, COMPLEX, 16, 0},
                             {TIER_EP_CXX_LONG_DOUBLE_COMPLEX, COMPLEX, 32, 0},
                             {TIER_EP_SHORT_INT, SIGNED, 2, 4},
                             {TIER_EP_2INT, SIGNED, 4, 4},
                             {TIER_EP_LONG_INT, SIGNED, 8, 8},
                             {TIER_EP_FLOAT_INT, REAL, 4, 4},
                             {TIER_EP_DOUBLE_INT, REAL, 8, 8},
                             {TIER_EP_LONG_DOUBLE_INT, REAL, 16, 16}};

static bool is_defined(operation op, const type *t) {
  if (t->index_at || op >= MAXLOC) return t->index_at && op >= MAXLOC;
  switch (t->kind) {
  case NONE: return false;
  case BITS: return op >= BAND;
  case TRUTH: return op >= LAND && op <= LXOR;
  case REAL: return op <= PROD;
  case COMPLEX: return op == SUM || op == PROD;
  default: return true;
  }
}

typedef union {
  float f;
  double d;
  long double l;
} any_real;

static long double load_real(const char *from, int size) {
  any_real value = {.l = 0};
  memcpy(&value, from, size);
  return size == 4 ? value.f : size == 8 ? value.d : value.l;
}

static void store_real(char *to, int size, long double real) {
  any_real value = {.l = real};
  if (size == 4) value.f = (float)real;
  if (size == 8) value.d = (double)real;
  memcpy(to, &value, size);
  if (size == 16 && __LDBL_MANT_DIG__ == 64) memset(to + 10, 0, 6);
}

static __int128 load_integer(const char *from, int size, bool is_signed) {
  uint64_t bits = 0;
  memcpy(&bits, from, size);
  return is_signed && bits >> (8 * size - 1) ? bits - ((__int128)1 << 8 * size) : bits;
}

/* Reals are small whole numbers, so that all precisions agree. Zeros and ties are frequent. */
static void draw_item(rng *r, const type *t, char *item) {
  int parts = t->kind == COMPLEX ? 2 : 1, size = t->size / parts;
  for (ptrdiff_t i = 0; t->kind >= REAL && i < parts; i++)
    store_real(item + i * size, size, (long double)(random_below(r, t->index_at ? 3 : 200) * 2 - 101));
  if (t->kind < REAL && one_in(r, 2)) memset(item, 0, size);
  if (t->kind == TRUTH) *item = (char)(*item & 1);
}

static uint64_t combine_integers(operation op, __int128 a, __int128 b) {
  switch (op) {
  case MAX: return a > b ? a : b;
  case MIN: return a < b ? a : b;
  case SUM: return a + b;
  case PROD: return (uint64_t)a * (uint64_t)b;
  case LAND: return a && b;
  case LOR: return a || b;
  case LXOR: return !a != !b;
  case BAND: return a & b;
  case BOR: return a | b;
  default: return a ^ b;
  }
}

static long double load_value(const type *t, const char *item) {
  return t->kind == REAL ? load_real(item, t->size) : (long double)load_integer(item, t->size, true);
}

static void combine_item(operation op, const type *t, const char *left, char *right) {
  if (t->index_at) {
    long double a = load_value(t, left), b = load_value(t, right);
    bool first = load_integer(left + t->index_at, 4, true) < load_integer(right + t->index_at, 4, true);
    if (a == b ? !first : (a > b) != (op == MAXLOC)) return;
    memcpy(right, left, t->size);
    memcpy(right + t->index_at, left + t->index_at, 4);
  } else if (t->kind == COMPLEX) {
    int half = t->size / 2;
    long double complex a = load_real(left, half) + I * load_real(left + half, half);
    long double complex b = load_real(right, half) + I * load_real(right + half, half), c = op == SUM ? a + b : a * b;
    store_real(right, half, creall(c));
    store_real(right + half, half, cimagl(c));
  } else if (t->kind == REAL) {
    long double a = load_value(t, left), b = load_value(t, right);
    store_real(right, t->size, op == SUM ? a + b : op == PROD ? a * b : (a > b) == (op == MAX) ? a : b);
  } else {
    bool is_signed = t->kind == SIGNED;
    uint64_t bits =
        combine_integers(op, load_integer(left, t->size, is_signed), load_integer(right, t->size, is_signed));
    memcpy(right, &bits, t->size);
  }
}

/* `blocks` of `length` items, `stride` items apart, at an odd address: as a derived type unless there is one block. */
static void check(rng *r, operation op, const type *t, int blocks, int length, int stride) {
  int64_t extent = t->index_at ? 2 * t->index_at : t->size, bytes = extent * blocks * stride + 2;
  char *left = random_bytes(r, bytes), *right = random_bytes(r, bytes), *expected = random_bytes(r, bytes);
  for (int64_t at = 1; at + extent < bytes; at += extent) {
    draw_item(r, t, left + at);
    draw_item(r, t, right + at);
  }
  memcpy(expected, right, bytes);
  for (int i = 0; i < blocks * stride; i++)
    if (i % stride < length) combine_item(op, t, left + 1 + i * extent, expected + 1 + i * extent);
  tier_ep_datatype vector = NULL;
  OK(tier_ep_type_vector(blocks, length, stride, t->handle, &vector));
  OK(tier_ep_type_commit(&vector));
  OK(tier_ep_reduce_local(left + 1, right + 1, blocks > 1 ? 1 : length, blocks > 1 ? vector : t->handle, handles[op]));
  if (memcmp(right, expected, bytes) != 0)
    fail_msg("operation %d on type %d, in %d blocks of %d", op, (int)(t - types), blocks, length);
  OK(tier_ep_type_free(&vector));
  free(left);
  free(right);
  free(expected);
}

static void each_type_has_its_operations_and_no_other(void **state) {
  (void)state;
  rng r = seeded();
  for (const type *t = types; t < types + COUNT_OF(types); t++)
    for (operation op = 0; op < OPERATIONS; op++) {
      if (!is_defined(op, t)) {
        char left[32] = {0}, right[32] = {0};
        REFUSED(tier_ep_reduce_local(left, right, 1, t->handle, handles[op]), OP, "is not defined on MPI_");
        continue;
      }
      int few = 127 / t->size, many = 200 + (int)random_below(&r, 64); /* either side of the switch to wider vectors */
      check(&r, op, t, 1, 1, 1);
      check(&r, op, t, 1, few, few);
      check(&r, op, t, 1, many, many);
      check(&r, op, t, 5, 3, 3);
      check(&r, op, t, 1500 / t->size, 3, 4);
    }
}

int run_operation_tests(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_type_has_its_operations_and_no_other)};
  return cmocka_run_group_tests_name("operations", tests, NULL, NULL);
}
