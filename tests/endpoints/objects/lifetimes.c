/* What outlives its handle, what each rank has to itself, and a rank from its start to its end. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "suite.h"

static void a_freed_type_lives_on_in_those_made_from_it(void **state) {
  (void)state;
  tier_ep_datatype inner = NULL, outer = NULL, again = NULL;
  int size = 0, count = 0;
  OK(tier_ep_type_vector(2, 1, 2, TIER_EP_INT, &inner));
  OK(tier_ep_type_contiguous(3, inner, &outer));
  tier_ep_datatype stale = inner;
  OK(tier_ep_type_free(&inner));
  REFUSED(tier_ep_type_free(&stale), TYPE, "has been freed");
  OK(tier_ep_type_get_contents(outer, 1, 0, 1, &count, NULL, &again));
  OK(tier_ep_type_free(&outer));
  OK(tier_ep_type_size(again, &size));
  assert_int_equal(size, 2 * sizeof(int));
  OK(tier_ep_type_free(&again));
  REFUSED(tier_ep_type_size(stale, &size), TYPE, "is not a datatype");
}

/* Appends digits, to the first int of each item. It needs its datatype to find the next item. */
static void append(void *left, void *right, int *count, tier_ep_datatype *type) {
  tier_ep_aint lb = 0, extent = 0;
  OK(tier_ep_type_get_extent(*type, &lb, &extent));
  for (tier_ep_aint i = 0, step = extent / (tier_ep_aint)sizeof(int); i < *count * step; i += step)
    ((int *)right)[i] += 10 * ((int *)left)[i];
}

static void a_pending_reduction_keeps_its_freed_type_and_operation(void **state) {
  (void)state;
  tier_ep_comm pair[2];
  tier_ep_request requests[2];
  int in[2][3] = {{1, 0, 3}, {2, 0, 4}}, out[2][3] = {{0, -1, 0}, {0, -1, 0}};
  OK(tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, 2, TIER_EP_INFO_NULL, pair));
  for (int i = 0; i < 2; i++) {
    tier_ep_datatype spaced = NULL;
    tier_ep_op op = NULL;
    OK(tier_ep_type_create_resized(TIER_EP_INT, 0, 2 * sizeof(int), &spaced));
    OK(tier_ep_type_commit(&spaced));
    OK(tier_ep_op_create(append, false, &op));
    OK(tier_ep_iallreduce(in[i], out[i], 2, spaced, op, pair[i], &requests[i]));
    OK(tier_ep_type_free(&spaced));
    OK(tier_ep_op_free(&op));
  }
  OK(tier_ep_waitall(2, requests, TIER_EP_STATUSES_IGNORE));
  for (int i = 0; i < 2; i++) {
    assert_true(out[i][0] == 12 && out[i][1] == -1 && out[i][2] == 34);
    OK(tier_ep_comm_free(&pair[i]));
  }
}

/* The digits of the deleted attributes, in order. */
static int deleted;

static int note_deletion(tier_ep_comm comm, int keyval, void *value, void *state) {
  (void)comm, (void)state;
  deleted = deleted * 10 + *(const char *)value - '0';
  return tier_ep_comm_free_keyval(&keyval);
}

static void set_digit(tier_ep_comm comm, const char *digit) {
  int keyval = 0;
  OK(tier_ep_comm_create_keyval(NULL, note_deletion, &keyval, NULL));
  OK(tier_ep_comm_set_attr(comm, keyval, (void *)digit));
}

static void ranks_keep_their_own_error_codes_and_type_names(void **state) {
  (void)state;
  for (int rank = 0; rank < 2; rank++) {
    char name[TIER_EP_MAX_OBJECT_NAME];
    int added = 0, length = 0, found = 0, *last = NULL;
    OK(tier_ep_attach(ranks[rank]));
    OK(tier_ep_add_error_class(&added));
    assert_int_equal(added, TIER_EP_ERR_LASTCODE + 1);
    OK(tier_ep_comm_get_attr(TIER_EP_COMM_SELF, TIER_EP_LASTUSEDCODE, &last, &found));
    assert_true(found && *last == added);
    OK(tier_ep_type_get_name(TIER_EP_INT, name, &length));
    assert_string_equal(name, "MPI_INT");
    OK(tier_ep_type_set_name(TIER_EP_INT, "renamed"));
  }
  OK(tier_ep_attach(TIER_EP_COMM_NULL));
}

static void a_rank_starts_once_and_ends_once(void **state) {
  (void)state;
  tier_ep_comm world = NULL;
  int flag = 0;
  OK(tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, 1, TIER_EP_INFO_NULL, &world));
  OK(tier_ep_attach(world));
  OK(tier_ep_init(NULL, NULL));
  OK(tier_ep_comm_set_errhandler(TIER_EP_COMM_WORLD, TIER_EP_ERRORS_RETURN));
  REFUSED(tier_ep_init(NULL, NULL), OTHER, "MPI_Init at rank 0: the rank has already been initialized");
  set_digit(TIER_EP_COMM_WORLD, "3");
  set_digit(TIER_EP_COMM_SELF, "2");
  set_digit(TIER_EP_COMM_SELF, "1");
  OK(tier_ep_finalize());
  assert_int_equal(deleted, 123);
  OK(tier_ep_finalized(&flag));
  assert_true(flag);
  REFUSED(tier_ep_finalize(), OTHER, "already been finalized");
  OK(tier_ep_comm_free(&world));
  OK(tier_ep_initialized(&flag));
  assert_false(flag); /* the thread is no longer attached */
}

static void *free_world(void *world) { return tier_ep_comm_free(world) == TIER_EP_SUCCESS ? world : NULL; }

/* As when the threads of a pool attach, and the main thread frees all the handles. */
static void freeing_a_world_detaches_its_other_threads(void **state) {
  (void)state;
  tier_ep_comm world = NULL;
  pthread_t other;
  void *freed = NULL;
  OK(tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, 1, TIER_EP_INFO_NULL, &world));
  OK(tier_ep_attach(world));
  assert_int_equal(pthread_create(&other, NULL, free_world, &world), 0);
  assert_int_equal(pthread_join(other, &freed), 0);
  assert_non_null(freed);
  REFUSED(tier_ep_comm_size(TIER_EP_COMM_WORLD, &(int){0}), COMM, "not attached");
}

static void after_init_an_error_ends_the_job_with_one_line(void **state) {
  (void)state;
  int ends[2], status = 0;
  assert_int_equal(pipe(ends), 0);
  pid_t child = fork();
  if (!child) {
    dup2(ends[1], STDERR_FILENO);
    tier_ep_attach(ranks[5]);
    tier_ep_init(NULL, NULL);
    tier_ep_type_contiguous(-1, TIER_EP_INT, &(tier_ep_datatype){NULL});
    _exit(0);
  }
  close(ends[1]);
  assert_int_equal(waitpid(child, &status, 0), child);
  char line[200] = "";
  assert_true(read(ends[0], line, sizeof line - 1) > 0);
  close(ends[0]);
  assert_string_equal(line, "tierfold: MPI_Type_contiguous at rank 5: the count is -1\n");
  assert_true(WIFEXITED(status) && WEXITSTATUS(status) == TIER_EP_ERR_COUNT);
}

int run_lifetime_tests(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_freed_type_lives_on_in_those_made_from_it),
                                     cmocka_unit_test(a_pending_reduction_keeps_its_freed_type_and_operation),
                                     cmocka_unit_test(ranks_keep_their_own_error_codes_and_type_names),
                                     cmocka_unit_test(a_rank_starts_once_and_ends_once),
                                     cmocka_unit_test(freeing_a_world_detaches_its_other_threads),
                                     cmocka_unit_test(after_init_an_error_ends_the_job_with_one_line)};
  return cmocka_run_group_tests_name("lifetimes", tests, NULL, NULL);
}
