/* The handles of operations, and which predefined ones each datatype has (MPI 3.1, section 5.9.2). */
#include "endpoints/op.h"

#include "endpoints/datatypes/predefined.h"
#include "endpoints/datatypes/type.h"

#include <stdlib.h>

typedef struct {
  tier_ep_user_function *function;
  bool commutes;
} user_op;

static const char *const names[] = {NULL,       "MPI_MAX",    "MPI_MIN",    "MPI_SUM",     "MPI_PROD",
                                    "MPI_LAND", "MPI_BAND",   "MPI_LOR",    "MPI_BOR",     "MPI_LXOR",
                                    "MPI_BXOR", "MPI_MAXLOC", "MPI_MINLOC", "MPI_REPLACE", "MPI_NO_OP"};

enum {
  ORDERING = 1 << EP_MAX | 1 << EP_MIN,
  ARITHMETIC = 1 << EP_SUM | 1 << EP_PROD,
  LOGICAL = 1 << EP_LAND | 1 << EP_LOR | 1 << EP_LXOR,
  BITWISE = 1 << EP_BAND | 1 << EP_BOR | 1 << EP_BXOR,
  LOCATING = 1 << EP_MAXLOC | 1 << EP_MINLOC
};

/* For each family, its operations, and its loops by the logarithm of the size of its C type. */
static const struct {
  unsigned operations;
  ep_loop *loops[6];
} families[EP_FAMILIES] = {
    [EP_BITS] = {BITWISE, {ep_loop_8}},
    [EP_LOGICAL] = {LOGICAL, {ep_loop_8}},
    [EP_SIGNED] = {ORDERING | ARITHMETIC | LOGICAL | BITWISE, {ep_loop_8, ep_loop_16, ep_loop_32, ep_loop_64}},
    [EP_UNSIGNED] = {ORDERING | ARITHMETIC | LOGICAL | BITWISE, {ep_loop_8, ep_loop_16, ep_loop_32, ep_loop_64}},
    [EP_REAL] = {ORDERING | ARITHMETIC, {[2] = ep_loop_float, ep_loop_double, ep_loop_long_double}},
    [EP_COMPLEX] = {ARITHMETIC, {[3] = ep_loop_float, ep_loop_double, ep_loop_long_double}},
    [EP_INTEGER_PAIR] = {LOCATING, {[1] = ep_loop_short_int, ep_loop_int_int, ep_loop_long_int}},
    [EP_REAL_PAIR] = {LOCATING, {[2] = ep_loop_float_int, ep_loop_double_int, ep_loop_long_double_int}}};

#define KIND(number, name, type, family) [number] = {family, __builtin_ctz(sizeof(type))},

static const struct { uint8_t family, log_size; } kinds[EP_PREDEFINED_TYPES] = {EP_EACH_PREDEFINED_TYPE(KIND, KIND)};

/* Sets *number for a predefined operation, and else *user. */
static int find(tier_ep_op op, unsigned *number, user_op **user) {
  *number = ep_predefined(EP_OP, op);
  if (*number && *number <= EP_NO_OP) return TIER_EP_SUCCESS;
  *user = ep_handle_object(EP_OP, op);
  if (*user) return TIER_EP_SUCCESS;
  if (!op) return EP_FAIL(OP, "the operation is the null handle");
  return EP_FAIL(OP, "%p is not an operation, or has been freed", (void *)op);
}

static ep_step step_for(ep_step operation, ep_family family) {
  if (family == EP_SIGNED && operation == EP_MAX) return EP_SIGNED_MAX;
  if (family == EP_SIGNED && operation == EP_MIN) return EP_SIGNED_MIN;
  return family == EP_COMPLEX && operation == EP_PROD ? EP_COMPLEX_PROD : operation;
}

int ep_combiner_bind(tier_ep_op op, tier_ep_datatype handle, ep_type *type, ep_combiner *combiner) {
  unsigned number = 0;
  user_op *user = NULL;
  EP_TRY(find(op, &number, &user));
  *combiner = (ep_combiner){.type = type, .user = user ? user->function : NULL, .handle = handle, .step = EP_USER_STEP};
  if (user) return TIER_EP_SUCCESS;
  if (number >= EP_REPLACE) return EP_FAIL(OP, "%s is for one-sided communication alone", names[number]);
  int basic = type->shape.basic;
  if (!basic) return TIER_EP_SUCCESS;
  if (basic == EP_MIXED) return EP_FAIL(OP, "%s is not defined on a datatype that mixes basic types", names[number]);
  ep_family family = kinds[basic].family;
  if (!(families[family].operations >> number & 1))
    return EP_FAIL(OP, "%s is not defined on %s", names[number], ep_predefined_type_names[basic]);
  combiner->loop = families[family].loops[kinds[basic].log_size];
  combiner->step = step_for(number, family);
  combiner->integers = family != EP_REAL && family != EP_COMPLEX && family != EP_REAL_PAIR;
  combiner->per_basic = family == EP_COMPLEX ? 2 : 1;
  if (type->predefined)
    combiner->per_item = combiner->per_basic;
  else if (type->dense && ep_predefined_types[basic].dense)
    combiner->per_item = type->size / ep_predefined_types[basic].size * combiner->per_basic;
  return TIER_EP_SUCCESS;
}

int tier_ep_op_create(tier_ep_user_function *function, int commute, tier_ep_op *op) {
  EP_CHECK(NULL, EP_GIVEN(function));
  EP_CHECK(NULL, EP_GIVEN(op));
  user_op *user = malloc(sizeof *user);
  if (user) *user = (user_op){function, commute != 0};
  *op = user ? ep_handle_new(EP_OP, user) : NULL;
  if (*op) return TIER_EP_SUCCESS;
  free(user);
  EP_RETURN(NULL, EP_NO_MEMORY);
}

int tier_ep_op_free(tier_ep_op *op) {
  unsigned number = 0;
  user_op *user = NULL;
  EP_CHECK(NULL, EP_GIVEN(op));
  EP_CHECK(NULL, find(*op, &number, &user));
  if (!user) EP_RETURN(NULL, EP_FAIL(OP, "%s is predefined, and cannot be freed", names[number]));
  ep_handle_delete(*op);
  free(user);
  *op = TIER_EP_OP_NULL;
  return TIER_EP_SUCCESS;
}

int tier_ep_op_commutative(tier_ep_op op, int *commute) {
  unsigned number = 0;
  user_op *user = NULL;
  EP_CHECK(NULL, find(op, &number, &user));
  EP_CHECK(NULL, EP_GIVEN(commute));
  *commute = user ? user->commutes : number < EP_REPLACE;
  return TIER_EP_SUCCESS;
}

int tier_ep_reduce_local(const void *inbuf, void *inoutbuf, int count, tier_ep_datatype type, tier_ep_op op) {
  ep_type *item = NULL;
  ep_combiner combiner;
  EP_CHECK(NULL, ep_check_items(inbuf, count, type, &item));
  EP_CHECK(NULL, ep_check_items(inoutbuf, count, type, &item));
  EP_CHECK(NULL, ep_combiner_bind(op, type, item, &combiner));
  if (!count || !item->size) return TIER_EP_SUCCESS;
  if (inbuf == inoutbuf) EP_RETURN(NULL, EP_FAIL(BUFFER, "the two buffers are the same"));
  ep_combine(&combiner, inoutbuf, inbuf, inoutbuf, count);
  return TIER_EP_SUCCESS;
}
