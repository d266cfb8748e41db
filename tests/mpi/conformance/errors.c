/* Error classes, codes and handlers (MPI 3.1, sections 8.3 to 8.5). */
#include "check.h"

TEST(bad_arguments_give_their_class) {
  int value = 0, other = 0;
  MPI_Comm made;
  MPI_Datatype type;
  MPI_Group all, some;
  MPI_Request request;
  return_errors();
  FAILS(MPI_Send(&value, 1, MPI_INT, size, 0, comm), MPI_ERR_RANK);
  FAILS(MPI_Send(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm), MPI_ERR_RANK);
  FAILS(MPI_Irecv(&value, 1, MPI_INT, size, 0, comm, &request), MPI_ERR_RANK);
  FAILS(MPI_Send(&value, 1, MPI_INT, 0, MPI_ANY_TAG, comm), MPI_ERR_TAG);
  FAILS(MPI_Send(&value, -1, MPI_INT, 0, 0, comm), MPI_ERR_COUNT);
  FAILS(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, comm), MPI_ERR_TYPE);
  FAILS(MPI_Send(NULL, 1, MPI_INT, 0, 0, comm), MPI_ERR_BUFFER);
  FAILS(MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM);
  FAILS(MPI_Bcast(&value, 1, MPI_INT, size, comm), MPI_ERR_ROOT);
  FAILS(MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_OP_NULL, comm), MPI_ERR_OP);
  FAILS(MPI_Allreduce(&value, &other, 1, MPI_FLOAT, MPI_BXOR, comm), MPI_ERR_OP);
  FAILS(MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_MAXLOC, comm), MPI_ERR_OP);
  FAILS(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT);
  FAILS(MPI_Group_size(MPI_GROUP_NULL, &value), MPI_ERR_GROUP);
  MPI_Type_contiguous(1, MPI_INT, &type);
  FAILS(MPI_Send(&value, 1, type, 0, 0, comm), MPI_ERR_TYPE); /* not committed */
  MPI_Type_free(&type);
  type = MPI_INT;
  FAILS(MPI_Type_free(&type), MPI_ERR_TYPE);
  made = MPI_COMM_WORLD;
  FAILS(MPI_Comm_free(&made), MPI_ERR_COMM);
  MPI_Comm_group(comm, &all);
  FAILS(MPI_Group_incl(all, 1, &size, &some), MPI_ERR_RANK);
  MPI_Group_free(&all);
}

TEST(a_long_message_is_truncated) {
  return_errors();
  for (int room = 4; room <= LARGE; room += LARGE - 4) {
    int *in = ints(2 * room);
    MPI_Request request;
    MPI_Status status;
    MPI_Isend(counting(0, 2 * room), 2 * room, MPI_INT, next, 6, comm, &request);
    FAILS(MPI_Recv(in, room, MPI_INT, previous, 6, comm, &status), MPI_ERR_TRUNCATE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(status.MPI_SOURCE == previous && status.MPI_TAG == 6);
#ifdef OPEN_MPI /* which copies all of a large message */
    if (room == LARGE) break;
#endif
    CHECK(untouched(in + room, room));
  }
}

TEST(waitall_puts_errors_in_the_statuses) {
  int *in = ints(3);
  MPI_Request requests[2];
  MPI_Status statuses[2];
  return_errors();
  for (int i = 0; i < 2; i++) MPI_Irecv(&in[i], 1, MPI_INT, previous, i, comm, &requests[i]);
  for (int i = 0; i < 2; i++) MPI_Ssend(counting(0, 2), i + 1, MPI_INT, next, i, comm);
  MPI_Barrier(comm);
  FAILS(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
  FAILS(statuses[0].MPI_ERROR, MPI_SUCCESS);
  FAILS(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
  EQUAL(in[2], UNTOUCHED);
}

static struct {
  int calls, code;
  MPI_Comm comm;
} handled;

static void note_error(MPI_Comm *on, int *code, ...) {
  handled.calls++;
  handled.code = *code;
  handled.comm = *on;
}

TEST(a_handler_is_called_and_inherited) {
  MPI_Comm parent, child;
  MPI_Errhandler handler, found;
  handled.calls = 0;
  MPI_Comm_get_errhandler(comm, &found);
  CHECK(found == MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&found);
  MPI_Comm_dup(comm, &parent);
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm_set_errhandler(parent, handler);
  MPI_Comm_split(parent, 0, 0, &child);
  MPI_Comm_get_errhandler(child, &found);
  CHECK(found == handler);
  MPI_Errhandler_free(&found);
  MPI_Errhandler_free(&handler);
  CHECK(handler == MPI_ERRHANDLER_NULL);
  MPI_Send(&rank, 1, MPI_INT, size, 0, child);
  CHECK(handled.calls == 1 && handled.comm == child && class_of(handled.code) == MPI_ERR_RANK);
  EQUAL(MPI_Comm_call_errhandler(parent, MPI_ERR_OTHER), MPI_SUCCESS);
  CHECK(handled.calls == 2 && handled.comm == parent && handled.code == MPI_ERR_OTHER);
  MPI_Comm_free(&parent);
  MPI_Comm_free(&child);
}

TEST(classes_have_texts) {
  const int classes[] = {MPI_SUCCESS,    MPI_ERR_BUFFER, MPI_ERR_TRUNCATE, MPI_ERR_PENDING,
                         MPI_ERR_NO_MEM, MPI_ERR_WIN,    MPI_ERR_IO,       MPI_ERR_UNSUPPORTED_OPERATION};
  for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(classes[i], text, &length);
    CHECK(length > 0 && length == (int)strlen(text));
    CHECK(class_of(classes[i]) == classes[i] && classes[i] <= MPI_ERR_LASTCODE);
  }
}

TEST(users_add_classes_and_codes) {
  char text[MPI_MAX_ERROR_STRING];
  int added = 0, code = 0, length = 1, found = 0, *last = NULL;
  MPI_Add_error_class(&added);
  MPI_Add_error_code(added, &code);
  MPI_Error_string(code, text, &length);
  CHECK(length == 0 && class_of(code) == added);
  MPI_Add_error_string(code, "first");
  MPI_Add_error_string(code, "second");
  MPI_Error_string(code, text, &length);
  CHECK(strcmp(text, "second") == 0 && length == 6);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &found);
  CHECK(found && *last >= added);
}
