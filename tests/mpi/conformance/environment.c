/* Enquiries, timers, memory, info objects, handles as integers, and the profiling names
 * (MPI 3.1, chapters 8, 9 and 14, and section 17.2.4). */
#include "check.h"

TEST(the_library_describes_itself) {
  char *text = memory(MPI_MAX_LIBRARY_VERSION_STRING + MPI_MAX_PROCESSOR_NAME);
  int version = 0, subversion = 0, length = 0, initialized = 0, finalized = 1;
  MPI_Get_version(&version, &subversion);
  CHECK(version == MPI_VERSION && subversion == MPI_SUBVERSION && 10 * version + subversion >= 31);
  MPI_Get_library_version(text, &length);
  CHECK(length > 0 && strlen(text) <= (size_t)length);
  MPI_Get_processor_name(text, &length);
  CHECK(length > 0 && strlen(text) == (size_t)length);
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  CHECK(initialized && !finalized);
}

TEST(time_moves_forward) {
  double start = MPI_Wtime(), now = start;
  while (now == start) now = MPI_Wtime();
  CHECK(now > start && MPI_Wtick() > 0 && MPI_Wtick() < 0.1);
}

TEST(allocated_memory_carries_messages) {
  int *block = NULL;
  MPI_Alloc_mem(100 * sizeof(int), MPI_INFO_NULL, &block);
  MPI_Sendrecv(counting(rank, 100), 100, MPI_INT, next, 0, block, 100, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
  CHECK(counts_from(block, previous, 100));
  MPI_Free_mem(block);
  MPI_Alloc_mem(0, MPI_INFO_NULL, &block);
  MPI_Free_mem(block);
}

TEST(an_info_object_maps_keys_to_values) {
  char key[MPI_MAX_INFO_KEY + 1], value[16];
  int count = 0, found = 0, length = 0;
  MPI_Info info, copy;
  MPI_Info_create(&info);
  MPI_Info_set(info, "colour", "red");
  MPI_Info_set(info, "Colour", "blue");
  MPI_Info_set(info, "colour", "yellow");
  MPI_Info_dup(info, &copy);
  MPI_Info_delete(info, "colour");
  MPI_Info_get(info, "colour", sizeof value - 1, value, &found);
  MPI_Info_get_nkeys(info, &count);
  MPI_Info_get_nthkey(info, 0, key);
  CHECK(!found && count == 1 && strcmp(key, "Colour") == 0);
  MPI_Info_get_nkeys(copy, &count);
  MPI_Info_get_valuelen(copy, "colour", &length, &found);
  MPI_Info_get(copy, "colour", length, value, &found);
  CHECK(found && count == 2 && length == 6 && strcmp(value, "yellow") == 0);
  MPI_Info_get_nkeys(MPI_INFO_ENV, &count);
  CHECK(count >= 0);

  char *too_long = memset(memory(MPI_MAX_INFO_VAL + 2), 'x', MPI_MAX_INFO_VAL + 1);
  too_long[MPI_MAX_INFO_VAL + 1] = '\0';
  return_errors();
  FAILS(MPI_Info_delete(info, "colour"), MPI_ERR_INFO_NOKEY);
  FAILS(MPI_Info_set(info, too_long, "value"), MPI_ERR_INFO_KEY);
  FAILS(MPI_Info_set(info, "key", too_long), MPI_ERR_INFO_VALUE);
  MPI_Info_free(&info);
  MPI_Info_free(&copy);
  CHECK(info == MPI_INFO_NULL);
}

TEST(handles_survive_as_integers) {
  MPI_Datatype type;
  MPI_Request request;
  MPI_Type_contiguous(2, MPI_INT, &type);
  MPI_Recv_init(ints(2), 1, committed(type), 0, 0, comm, &request);
  CHECK(MPI_Comm_f2c(MPI_Comm_c2f(comm)) == comm && MPI_Comm_f2c(MPI_Comm_c2f(MPI_COMM_NULL)) == MPI_COMM_NULL);
  CHECK(MPI_Type_f2c(MPI_Type_c2f(type)) == type && MPI_Type_f2c(MPI_Type_c2f(MPI_INT)) == MPI_INT);
  CHECK(MPI_Request_f2c(MPI_Request_c2f(request)) == request);
  CHECK(MPI_Group_f2c(MPI_Group_c2f(MPI_GROUP_EMPTY)) == MPI_GROUP_EMPTY);
  CHECK(MPI_Op_f2c(MPI_Op_c2f(MPI_SUM)) == MPI_SUM);
  CHECK(MPI_Info_f2c(MPI_Info_c2f(MPI_INFO_ENV)) == MPI_INFO_ENV);
  CHECK(MPI_Errhandler_f2c(MPI_Errhandler_c2f(MPI_ERRORS_RETURN)) == MPI_ERRORS_RETURN);
  CHECK(MPI_Message_f2c(MPI_Message_c2f(MPI_MESSAGE_NO_PROC)) == MPI_MESSAGE_NO_PROC);
  MPI_Request_free(&request);

  MPI_Fint words[16];
  MPI_Status status, copy;
  MPI_Sendrecv(ints(3), 3, MPI_INT, next, 4, ints(3), 3, MPI_INT, previous, 4, comm, &status);
  MPI_Status_c2f(&status, words);
  MPI_Status_f2c(words, &copy);
  CHECK(copy.MPI_SOURCE == previous && copy.MPI_TAG == 4 && count_of(&copy, MPI_INT) == 3);
}

static int rsends;

int MPI_Rsend(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm on) {
  rsends++;
  return PMPI_Rsend(buf, count, type, dest, tag, on);
}

TEST(a_program_replaces_a_call) {
  int before = rsends;
  MPI_Rsend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, comm);
  PMPI_Rsend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, comm);
  EQUAL(rsends, before + 1);
  EQUAL(MPI_Pcontrol(1, "ignored"), MPI_SUCCESS);
}
