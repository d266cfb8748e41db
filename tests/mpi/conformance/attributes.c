/* Attributes, their callbacks, and what MPI_Finalize does with them (MPI 3.1, sections 6.7, 8.1.2 and 8.7.1). */
#include "check.h"

/* Values point into `slots`. A copy moves on by one, and a deletion is logged in the keyval's state. */
static int slots[8];

typedef struct deletions {
  int count, slot[4];
} deletions;

static int log_deletion(void *value, void *state) {
  deletions *log = state;
  if (log->count < 4) log->slot[log->count] = (int)((int *)value - slots);
  log->count++;
  return MPI_SUCCESS;
}

static int copy_next(MPI_Comm from, int keyval, void *state, void *in, void *out, int *flag) {
  (void)from, (void)keyval, (void)state;
  *(int **)out = (int *)in + 1;
  *flag = 1;
  return MPI_SUCCESS;
}

static int refuse_copy(MPI_Comm from, int keyval, void *state, void *in, void *out, int *flag) {
  (void)from, (void)keyval, (void)state, (void)in, (void)out;
  *flag = 0;
  return MPI_ERR_OTHER;
}

static int deleted_from_comm(MPI_Comm from, int keyval, void *value, void *state) {
  (void)from, (void)keyval;
  return log_deletion(value, state);
}

static int deleted_from_type(MPI_Datatype from, int keyval, void *value, void *state) {
  (void)from, (void)keyval;
  return log_deletion(value, state);
}

static int *attribute(MPI_Comm on, int keyval) {
  int *value = NULL, found = 0;
  MPI_Comm_get_attr(on, keyval, &value, &found);
  return found ? value : NULL;
}

TEST(callbacks_run_on_copy_replacement_and_deletion) {
  deletions log = {0};
  int keyval;
  MPI_Comm copy, part;
  MPI_Comm_create_keyval(copy_next, deleted_from_comm, &keyval, &log);
  CHECK(!attribute(comm, keyval));
  MPI_Comm_set_attr(comm, keyval, &slots[0]);
  MPI_Comm_set_attr(comm, keyval, &slots[2]);
  MPI_Comm_dup(comm, &copy);
  MPI_Comm_split(comm, 0, 0, &part);
  CHECK(attribute(comm, keyval) == &slots[2] && attribute(copy, keyval) == &slots[3] && !attribute(part, keyval));
  MPI_Comm_delete_attr(comm, keyval);
  CHECK(!attribute(comm, keyval));
  MPI_Comm_free_keyval(&keyval); /* the copy still uses it */
  EQUAL(keyval, MPI_KEYVAL_INVALID);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&part);
  EQUAL(log.count, 3);
  SAME(log.slot, 0, 2, 3);
}

TEST(the_predefined_callbacks_copy_or_drop) {
  int kept, dropped;
  MPI_Comm first, second;
  MPI_Request request;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &kept, NULL);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &dropped, NULL);
  MPI_Comm_dup(comm, &first);
  MPI_Comm_set_attr(first, kept, &slots[1]);
  MPI_Comm_set_attr(first, dropped, &slots[2]);
  MPI_Comm_idup(first, &second, &request);
  MPI_Comm_set_attr(first, kept, &slots[3]); /* too late for the copy */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(attribute(second, kept) == &slots[1] && !attribute(second, dropped));
  MPI_Comm_free(&first);
  MPI_Comm_free(&second);
  MPI_Comm_free_keyval(&kept);
  MPI_Comm_free_keyval(&dropped);
}

TEST(a_failing_callback_fails_the_call) {
  int keyval, found = 0;
  void *value;
  MPI_Comm copy;
  return_errors();
  MPI_Comm_create_keyval(refuse_copy, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
  MPI_Comm_set_attr(comm, keyval, slots);
  CHECK(MPI_Comm_dup(comm, &copy) != MPI_SUCCESS);
  MPI_Comm_delete_attr(comm, keyval);
  MPI_Comm_free_keyval(&keyval);
  FAILS(MPI_Comm_get_attr(comm, MPI_KEYVAL_INVALID, &value, &found), MPI_ERR_KEYVAL);
  CHECK(MPI_Comm_set_attr(MPI_COMM_WORLD, MPI_TAG_UB, slots) != MPI_SUCCESS);
}

TEST(datatypes_have_attributes) {
  deletions log = {0};
  int keyval, found = 0, *value = NULL;
  MPI_Datatype copy;
  MPI_Type_create_keyval(MPI_TYPE_DUP_FN, deleted_from_type, &keyval, &log);
  MPI_Type_set_attr(MPI_INT, keyval, &slots[rank % 8]);
  MPI_Barrier(comm);
  MPI_Type_dup(MPI_INT, &copy);
  MPI_Type_delete_attr(MPI_INT, keyval);
  MPI_Type_get_attr(MPI_INT, keyval, &value, &found);
  CHECK(!found);
  MPI_Type_get_attr(copy, keyval, &value, &found);
  CHECK(found && value == &slots[rank % 8]);
  MPI_Type_free(&copy);
  MPI_Type_free_keyval(&keyval);
  CHECK(log.count == 2 && keyval == MPI_KEYVAL_INVALID);
}

TEST(the_world_has_its_predefined_attributes) {
  const int *host = attribute(MPI_COMM_WORLD, MPI_HOST), *io = attribute(MPI_COMM_WORLD, MPI_IO);
  const int *global = attribute(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL);
  const int *last = attribute(MPI_COMM_WORLD, MPI_LASTUSEDCODE);
  CHECK(host && (*host == MPI_PROC_NULL || *host >= 0));
  CHECK(io && (*io == MPI_ANY_SOURCE || *io >= 0));
  CHECK(!global || *global == 0 || *global == 1);
  CHECK(last && *last >= MPI_ERR_LASTCODE);
}

static deletions at_finalize;

/* All of MPI still works while the attributes of MPI_COMM_SELF are deleted. */
static int deleted_at_finalize(MPI_Comm from, int keyval, void *value, void *state) {
  int finalized = 1, ranks = 0, one = 1, sum = 0;
  MPI_Finalized(&finalized);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK(!finalized && from == MPI_COMM_SELF && sum == ranks);
  return deleted_from_comm(from, keyval, value, state);
}

void before_finalize(void) {
  int keyvals[3];
  for (int i = 0; i < 3; i++)
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, deleted_at_finalize, &keyvals[i], &at_finalize);
  for (int i = 0; i < 3; i++) MPI_Comm_set_attr(MPI_COMM_SELF, keyvals[(i + 1) % 3], &slots[i]);
  for (int i = 0; i < 3; i++) MPI_Comm_free_keyval(&keyvals[i]);
}

void after_finalize(void) {
  int initialized = 0, finalized = 0, version = 0, subversion = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  MPI_Get_version(&version, &subversion);
  CHECK(initialized && finalized && version == MPI_VERSION);
  EQUAL(at_finalize.count, 3);
  SAME(at_finalize.slot, 2, 1, 0);
}
