/* Bad arguments give MPI's error class, and a message that names the call and the cause. */
#include "suite.h"

static void bad_datatypes(void **state) {
  (void)state;
  tier_ep_datatype type = NULL, integer = TIER_EP_INT;
  int two[] = {2}, three[] = {3}, zero[] = {0}, block[] = {TIER_EP_DISTRIBUTE_BLOCK}, one[] = {1}, value = 0;
  REFUSED(tier_ep_type_contiguous(-1, integer, &type), COUNT, "tier_ep_type_contiguous: the count is -1");
  REFUSED(tier_ep_type_contiguous(1, TIER_EP_DATATYPE_NULL, &type), TYPE, "null handle");
  REFUSED(tier_ep_type_contiguous(1, (tier_ep_datatype)TIER_EP_SUM, &type), TYPE, "is not a datatype");
  REFUSED(tier_ep_type_contiguous(1, integer, NULL), ARG, "`newtype` is NULL");
  REFUSED(tier_ep_type_vector(1, -2, 1, integer, &type), ARG, "length -2");
  REFUSED(tier_ep_type_indexed(1, two, NULL, integer, &type), ARG, "`displs` is NULL");
  REFUSED(tier_ep_type_create_subarray(0, two, two, zero, TIER_EP_ORDER_C, integer, &type), DIMS, "0 dimensions");
  REFUSED(tier_ep_type_create_subarray(1, three, two, two, TIER_EP_ORDER_C, integer, &type), ARG, "do not lie within");
  REFUSED(tier_ep_type_create_subarray(1, three, two, zero, 9, integer, &type), ARG, "order 9");
  REFUSED(tier_ep_type_create_darray(2, 2, 1, three, block, two, two, TIER_EP_ORDER_C, integer, &type), RANK, "rank 2");
  REFUSED(tier_ep_type_create_darray(2, 0, 1, three, block, one, two, TIER_EP_ORDER_C, integer, &type), ARG, "cover");
  REFUSED(tier_ep_type_create_darray(3, 0, 1, three, block, two, two, TIER_EP_ORDER_C, integer, &type), ARG,
          "3 places");
  REFUSED(tier_ep_type_free(&integer), TYPE, "MPI_INT is predefined");
  REFUSED(tier_ep_type_get_contents(integer, 0, 0, 0, NULL, NULL, NULL), TYPE, "no contents");
  REFUSED(tier_ep_type_match_size(TIER_EP_TYPECLASS_REAL, 3, &type), ARG, "3 bytes");
  assert_null(type);

  OK(tier_ep_type_contiguous(1, integer, &type));
  REFUSED(tier_ep_type_get_contents(type, 0, 0, 1, NULL, NULL, &integer), ARG, "room for 0 of 1");
  REFUSED(tier_ep_pack(two, 1, type, &value, 4, zero, ranks[3]), TYPE,
          "at rank 3: the datatype has not been committed");
  tier_ep_datatype stale = type;
  OK(tier_ep_type_free(&type));
  REFUSED(tier_ep_type_size(stale, &value), TYPE, "freed");
}

static void bad_buffers_and_operations(void **state) {
  (void)state;
  int in[] = {1, 2}, out[] = {3, 4}, position = 1;
  tier_ep_op sum = TIER_EP_SUM;
  REFUSED(tier_ep_pack(in, 2, TIER_EP_INT, out, sizeof out, &position, ranks[0]), TRUNCATE, "8 bytes from position 1");
  REFUSED(tier_ep_unpack(in, sizeof in, &position, out, 2, TIER_EP_INT, ranks[0]), TRUNCATE, "of 8 bytes");
  REFUSED(tier_ep_reduce_local(NULL, out, 1, TIER_EP_INT, sum), BUFFER, "NULL");
  REFUSED(tier_ep_reduce_local(TIER_EP_IN_PLACE, out, 1, TIER_EP_INT, sum), BUFFER, "IN_PLACE");
  REFUSED(tier_ep_reduce_local(out, out, 1, TIER_EP_INT, sum), BUFFER, "the same");
  REFUSED(tier_ep_reduce_local(in, out, -1, TIER_EP_INT, sum), COUNT, "-1");
  REFUSED(tier_ep_reduce_local(in, out, 1, TIER_EP_INT, TIER_EP_OP_NULL), OP, "null handle");
  REFUSED(tier_ep_reduce_local(in, out, 1, TIER_EP_INT, TIER_EP_REPLACE), OP, "one-sided");
  REFUSED(tier_ep_op_free(&sum), OP, "MPI_SUM is predefined");
  OK(tier_ep_reduce_local(NULL, NULL, 0, TIER_EP_INT, sum));

  tier_ep_datatype mixed = NULL;
  OK(tier_ep_type_create_struct(2, (int[]){1, 1}, (tier_ep_aint[]){0, 4},
                                (tier_ep_datatype[]){TIER_EP_INT, TIER_EP_FLOAT}, &mixed));
  OK(tier_ep_type_commit(&mixed));
  REFUSED(tier_ep_reduce_local(in, out, 1, mixed, sum), OP, "mixes basic types");
  OK(tier_ep_type_free(&mixed));
  assert_true(position == 1 && out[0] == 3 && out[1] == 4);
}

static void bad_groups_and_grids(void **state) {
  (void)state;
  tier_ep_group all = NULL, made = NULL;
  tier_ep_comm grid = NULL;
  int value = 0, beyond[] = {RANKS};
  OK(tier_ep_comm_group(ranks[0], &all));
  REFUSED(tier_ep_group_size(TIER_EP_GROUP_NULL, &value), GROUP, "null handle");
  REFUSED(tier_ep_group_incl(all, 1, beyond, &made), RANK, "rank 40 is not in the group of 40");
  REFUSED(tier_ep_group_excl(all, 2, (int[]){3, 3}, &made), RANK, "rank 3 is named twice");
  REFUSED(tier_ep_group_range_incl(all, 1, (int[][3]){{0, 5, 0}}, &made), ARG, "stride of 0");
  REFUSED(tier_ep_group_range_excl(all, 1, (int[][3]){{5, 0, 1}}, &made), ARG, "from rank 5 to 0");
  REFUSED(tier_ep_group_translate_ranks(all, 1, beyond, all, &value), RANK, "rank 40");
  REFUSED(tier_ep_comm_remote_group(ranks[0], &made), COMM, "intercommunicator");
  OK(tier_ep_group_free(&all));

  REFUSED(tier_ep_dims_create(7, 2, (int[]){2, 0}), DIMS, "do not divide 7");
  REFUSED(tier_ep_dims_create(8, 2, (int[]){2, 2}), DIMS, "do not make 8");
  REFUSED(tier_ep_cart_create(ranks[0], 2, (int[]){7, 6}, (int[]){0, 0}, 0, &grid), ARG, "40 ranks");
  REFUSED(tier_ep_cart_create(ranks[0], 1, (int[]){-1}, (int[]){0}, 0, &grid), DIMS, "size -1");
  REFUSED(tier_ep_cart_shift(ranks[0], 0, 1, &value, &value), TOPOLOGY, "no Cartesian topology");
}

static void bad_keys_and_codes(void **state) {
  (void)state;
  tier_ep_info info = NULL;
  char text[TIER_EP_MAX_INFO_VAL + 2] = "";
  int value = 0, keyval = 0;
  memset(text, 'x', sizeof text - 1);
  OK(tier_ep_info_create(&info));
  REFUSED(tier_ep_info_set(info, text, "v"), INFO_KEY, "255");
  REFUSED(tier_ep_info_set(info, "k", text), INFO_VALUE, "1024");
  REFUSED(tier_ep_info_delete(info, "k"), INFO_NOKEY, "\"k\"");
  REFUSED(tier_ep_info_get_nthkey(info, 0, text), ARG, "key number 0");
  OK(tier_ep_info_free(&info));
  REFUSED(tier_ep_info_get_nkeys(info, &value), INFO, "null handle");

  OK(tier_ep_type_create_keyval(NULL, NULL, &keyval, NULL));
  REFUSED(tier_ep_comm_set_attr(ranks[0], keyval, NULL), KEYVAL, "made for datatypes");
  REFUSED(tier_ep_comm_set_attr(ranks[0], TIER_EP_TAG_UB, NULL), KEYVAL, "predefined");
  OK(tier_ep_type_free_keyval(&keyval));
  REFUSED(tier_ep_type_delete_attr(TIER_EP_INT, keyval), KEYVAL, "not an attribute key");

  REFUSED(tier_ep_finalize(), OTHER, "has not been initialized");
  REFUSED(tier_ep_comm_set_errhandler(ranks[0], TIER_EP_ERRHANDLER_NULL), ARG, "null handle");
  REFUSED(tier_ep_add_error_string(TIER_EP_ERR_TAG, "mine"), ARG, "predefined");
  REFUSED(tier_ep_error_class(-5, &value), ARG, "-5 is not an error code");
  OK(tier_ep_error_string(TIER_EP_ERR_ARG, text, &value));
  assert_string_equal(text, "MPI_ERR_ARG: invalid argument; tier_ep_error_class: -5 is not an error code");
  OK(tier_ep_error_string(TIER_EP_ERR_TAG, text, &value));
  assert_string_equal(text, "MPI_ERR_TAG: invalid tag");
}

int run_refusal_tests(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(bad_datatypes), cmocka_unit_test(bad_buffers_and_operations),
                                     cmocka_unit_test(bad_groups_and_grids), cmocka_unit_test(bad_keys_and_codes)};
  return cmocka_run_group_tests_name("refusals", tests, NULL, NULL);
}
