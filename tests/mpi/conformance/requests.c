/* Completing, freeing and cancelling requests (MPI 3.1, sections 3.7, 3.8.4 and 12.3). */
#include "check.h"

static void check_empty(MPI_Status *status) {
  int cancelled = 1, elements = 1;
  MPI_Test_cancelled(status, &cancelled);
  MPI_Get_elements(status, MPI_INT, &elements);
  CHECK(status->MPI_SOURCE == MPI_ANY_SOURCE && status->MPI_TAG == MPI_ANY_TAG);
  CHECK(!cancelled && elements == 0 && count_of(status, MPI_INT) == 0);
  memset(status, 1, sizeof *status);
}

TEST(null_and_inactive_requests_give_empty_statuses) {
  int flag = 0, index = 0, value = 0, indices[2];
  MPI_Request requests[2] = {MPI_REQUEST_NULL};
  MPI_Status statuses[2];
  memset(statuses, 1, sizeof statuses);
  MPI_Recv_init(&value, 1, MPI_INT, previous, 0, comm, &requests[1]);
  for (int i = 0; i < 2; i++) {
    MPI_Wait(&requests[i], statuses);
    check_empty(statuses);
    MPI_Test(&requests[i], &flag, statuses);
    CHECK(flag);
    check_empty(statuses);
    MPI_Request_get_status(requests[i], &flag, statuses);
    CHECK(flag);
    check_empty(statuses);
  }
  MPI_Waitall(2, requests, statuses);
  for (int i = 0; i < 2; i++) check_empty(&statuses[i]);
  MPI_Testall(2, requests, &flag, statuses);
  CHECK(flag);
  for (int i = 0; i < 2; i++) check_empty(&statuses[i]);
  MPI_Waitany(2, requests, &index, statuses);
  EQUAL(index, MPI_UNDEFINED);
  check_empty(statuses);
  MPI_Testany(2, requests, &index, &flag, statuses);
  CHECK(flag && index == MPI_UNDEFINED);
  MPI_Waitsome(2, requests, &value, indices, statuses);
  EQUAL(value, MPI_UNDEFINED);
  MPI_Testsome(2, requests, &index, indices, statuses);
  EQUAL(index, MPI_UNDEFINED);
  MPI_Request_free(&requests[1]);
}

TEST(lists_of_no_requests_are_complete) {
  int flag = 0, index = 0, count = 0;
  MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE);
  MPI_Testall(0, NULL, &flag, MPI_STATUSES_IGNORE);
  MPI_Waitany(0, NULL, &index, MPI_STATUS_IGNORE);
  MPI_Waitsome(0, NULL, &count, NULL, MPI_STATUSES_IGNORE);
  CHECK(flag && index == MPI_UNDEFINED && count == MPI_UNDEFINED);
}

TEST(each_completion_call_picks_the_finished_requests) {
  enum { COUNT = 6 };
  int *in = ints(COUNT), flag = 1, index = 0, count = 1, indices[COUNT];
  MPI_Request requests[COUNT];
  MPI_Status statuses[COUNT];
  for (int i = 0; i < COUNT; i++) MPI_Irecv(&in[i], 1, MPI_INT, rank, i, comm, &requests[i]);
  MPI_Testany(COUNT, requests, &index, &flag, statuses);
  MPI_Testsome(COUNT, requests, &count, indices, statuses);
  CHECK(!flag && index == MPI_UNDEFINED && count == 0);

  MPI_Ssend(counting(4, 1), 1, MPI_INT, rank, 4, comm);
  MPI_Testall(COUNT, requests, &flag, statuses);
  CHECK(!flag && requests[4] != MPI_REQUEST_NULL);
  MPI_Waitany(COUNT, requests, &index, statuses);
  CHECK(index == 4 && statuses[0].MPI_TAG == 4 && requests[4] == MPI_REQUEST_NULL);

  MPI_Ssend(counting(2, 1), 1, MPI_INT, rank, 2, comm);
  for (flag = 0; !flag;) MPI_Testany(COUNT, requests, &index, &flag, statuses);
  EQUAL(index, 2);

  MPI_Ssend(counting(5, 1), 1, MPI_INT, rank, 5, comm);
  MPI_Waitsome(COUNT, requests, &count, indices, statuses);
  CHECK(count == 1 && indices[0] == 5 && statuses[0].MPI_TAG == 5);

  for (int i = 1; i < 4; i += 2) MPI_Ssend(&i, 1, MPI_INT, rank, i, comm);
  for (int seen = 0; seen < 2; seen += count) {
    MPI_Testsome(COUNT, requests, &count, indices, statuses);
    for (int i = 0; i < count; i++) CHECK(indices[i] % 2 == 1 && statuses[i].MPI_TAG == indices[i]);
  }

  MPI_Ssend(counting(0, 1), 1, MPI_INT, rank, 0, comm);
  for (flag = 0; !flag;) MPI_Testall(COUNT, requests, &flag, statuses);
  CHECK(statuses[0].MPI_TAG == 0 && requests[0] == MPI_REQUEST_NULL && counts_from(in, 0, COUNT));
}

TEST(polling_alone_completes_a_large_message) {
  int *in = ints(LARGE), sent = 0, received = 0;
  MPI_Request send, receive;
  MPI_Status status;
  MPI_Isend(counting(rank, LARGE), LARGE, MPI_INT, next, 2, comm, &send);
  MPI_Irecv(in, LARGE, MPI_INT, previous, 2, comm, &receive);
  while (!received) MPI_Request_get_status(receive, &received, &status);
  CHECK(counts_from(in, previous, LARGE) && status.MPI_SOURCE == previous);
  while (!sent) MPI_Test(&send, &sent, MPI_STATUS_IGNORE);
  MPI_Wait(&receive, &status);
  CHECK(count_of(&status, MPI_INT) == LARGE && send == MPI_REQUEST_NULL);
}

TEST(operations_complete_after_their_handles_are_freed) {
  int *in = ints(LARGE);
  MPI_Comm copy;
  MPI_Datatype all;
  MPI_Request send, receive;
  MPI_Comm_dup(comm, &copy);
  MPI_Type_contiguous(LARGE, MPI_INT, &all);
  MPI_Type_commit(&all);
  MPI_Irecv(in, 1, all, previous, 0, copy, &receive);
  MPI_Isend(counting(rank, LARGE), 1, all, next, 0, copy, &send);
  MPI_Request_free(&send);
  MPI_Type_free(&all);
  MPI_Comm_free(&copy);
  CHECK(send == MPI_REQUEST_NULL && all == MPI_DATATYPE_NULL && copy == MPI_COMM_NULL);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
  CHECK(counts_from(in, previous, LARGE));
}

TEST(a_cancelled_receive_takes_no_message) {
  int lost = UNTOUCHED, in = 0, cancelled = 0;
  MPI_Request request;
  MPI_Status status;
  MPI_Irecv(&lost, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  CHECK(cancelled && request == MPI_REQUEST_NULL);
  MPI_Barrier(comm);
  MPI_Sendrecv(&rank, 1, MPI_INT, next, 0, &in, 1, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
  CHECK(in == previous && lost == UNTOUCHED);
}

TEST(a_matched_receive_is_not_cancelled) {
  int in = 0, cancelled = 1;
  MPI_Request request;
  MPI_Status status;
  MPI_Irecv(&in, 1, MPI_INT, previous, 0, comm, &request);
  MPI_Ssend(&rank, 1, MPI_INT, next, 0, comm);
  MPI_Barrier(comm);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  CHECK(!cancelled && in == previous);
}

/* The wait for a cancelled send is local. Neither MPICH nor Open MPI keeps that promise, which MPI 4 deprecates. */
#ifdef TIERFOLD_MPI
TEST(a_send_is_either_cancelled_or_delivered) {
  for (int kind = 0; kind < 3; kind++) {
    int count = kind == 2 ? LARGE : 1, cancelled = 0, theirs = 0, waiting = 1, *in = ints(count);
    MPI_Request request;
    MPI_Status status;
    (kind == 1 ? MPI_Issend : MPI_Isend)(counting(rank, count), count, MPI_INT, next, 0, comm, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    if (kind == 1) CHECK(cancelled);
    MPI_Sendrecv(&cancelled, 1, MPI_INT, next, 1, &theirs, 1, MPI_INT, previous, 1, comm, MPI_STATUS_IGNORE);
    if (!theirs) MPI_Recv(in, count, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
    MPI_Iprobe(previous, 0, comm, &waiting, MPI_STATUS_IGNORE);
    CHECK(!waiting && (theirs || counts_from(in, previous, count)));
    MPI_Barrier(comm);
  }
}
#endif

TEST(a_status_can_be_filled_in) {
  int flag = 0;
  MPI_Count elements = 0;
  MPI_Datatype triple;
  MPI_Status status;
  MPI_Type_contiguous(3, MPI_INT, &triple);
  MPI_Status_set_elements(&status, committed(triple), 6);
  MPI_Status_set_cancelled(&status, 1);
  MPI_Test_cancelled(&status, &flag);
  CHECK(flag && count_of(&status, triple) == 2);
  MPI_Status_set_elements_x(&status, MPI_INT, (MPI_Count)1 << 33);
  MPI_Get_elements_x(&status, MPI_INT, &elements);
  EQUAL(elements, (MPI_Count)1 << 33);
  EQUAL(count_of(&status, MPI_INT), MPI_UNDEFINED);
}
