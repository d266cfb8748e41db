/* The send modes and persistent requests (MPI 3.1, sections 3.4, 3.6 and 3.9). */
#include "check.h"

static int room_for(int messages, int count) {
  int bytes = 0;
  MPI_Pack_size(count, MPI_INT, comm, &bytes);
  return messages * (bytes + MPI_BSEND_OVERHEAD);
}

static void detach(const void *expected, int expected_bytes) {
  void *buffer = NULL;
  int bytes = 0;
  MPI_Buffer_detach(&buffer, &bytes);
  CHECK(buffer == expected && bytes == expected_bytes);
}

TEST(a_synchronous_send_waits_for_its_receive) {
  for (int count = 0; count < 2; count++) {
    int done = 1, in = UNTOUCHED;
    MPI_Request request;
    MPI_Issend(&rank, count, MPI_INT, next, 1, comm, &request);
    MPI_Probe(previous, 1, comm, MPI_STATUS_IGNORE);
    MPI_Barrier(comm);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    MPI_Barrier(comm);
    MPI_Recv(&in, 1, MPI_INT, previous, 1, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EQUAL(in, count ? previous : UNTOUCHED);
  }
}

TEST(ready_sends_arrive) {
  int in[2];
  MPI_Request requests[3];
  for (int i = 0; i < 2; i++) MPI_Irecv(&in[i], 1, MPI_INT, previous, i, comm, &requests[i]);
  MPI_Barrier(comm);
  MPI_Rsend(&rank, 1, MPI_INT, next, 0, comm);
  MPI_Irsend(&size, 1, MPI_INT, next, 1, comm, &requests[2]);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  SAME(in, previous, size);
}

TEST(buffered_sends_finish_before_any_receive) {
  int bytes = room_for(3, LARGE), *out = counting(rank, LARGE), *in = ints(LARGE);
  char *buffer = (char *)memory(bytes + 1) + 1; /* no alignment is asked of it */
  MPI_Request request;
  MPI_Buffer_attach(buffer, bytes);
  MPI_Bsend(out, LARGE, MPI_INT, next, 0, comm);
  MPI_Ibsend(out, LARGE, MPI_INT, next, 1, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Bsend(out, LARGE, MPI_INT, next, 2, comm);
  memset(out, 0, LARGE * sizeof *out);
  MPI_Barrier(comm);
  for (int tag = 3; tag-- > 0;) {
    MPI_Recv(in, LARGE, MPI_INT, previous, tag, comm, MPI_STATUS_IGNORE);
    CHECK(counts_from(in, previous, LARGE));
  }
  detach(buffer, bytes);
}

TEST(the_send_buffer_is_reused_and_detached_when_empty) {
  int bytes = room_for(2, LARGE), *out = counting(0, LARGE + 5), *in = ints(LARGE);
  void *buffer = memory(bytes);
  MPI_Request request;
  MPI_Buffer_attach(buffer, bytes);
  for (int round = 0; round < 5; round++) {
    MPI_Irecv(in, LARGE, MPI_INT, previous, 0, comm, &request);
    MPI_Bsend(out + round, LARGE, MPI_INT, next, 0, comm);
    if (round == 4) {
      detach(buffer, bytes);
      memset(buffer, 0, bytes);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(counts_from(in, round, LARGE));
    MPI_Barrier(comm);
  }
}

#ifndef OPEN_MPI /* which hangs */
TEST(a_buffered_send_that_does_not_fit_fails) {
  int bytes = room_for(1, 100);
  void *buffer = memory(bytes);
  return_errors();
  MPI_Buffer_attach(buffer, bytes);
  FAILS(MPI_Bsend(ints(LARGE), LARGE, MPI_INT, next, 0, comm), MPI_ERR_BUFFER);
  detach(buffer, bytes);
}
#endif

TEST(persistent_requests_restart_in_every_mode) {
  enum { MODES = 4, COUNT = 5000 };
  int bytes = room_for(3, COUNT), *out = ints(COUNT), *in[MODES];
  void *buffer = memory(bytes);
  MPI_Request receives[MODES], sends[MODES];
  MPI_Status statuses[MODES];
  MPI_Buffer_attach(buffer, bytes);
  for (int i = 0; i < MODES; i++)
    MPI_Recv_init(in[i] = ints(COUNT), COUNT, MPI_INT, MPI_ANY_SOURCE, i, comm, &receives[i]);
  MPI_Send_init(out, COUNT, MPI_INT, next, 0, comm, &sends[0]);
  MPI_Ssend_init(out, COUNT, MPI_INT, next, 1, comm, &sends[1]);
  MPI_Bsend_init(out, COUNT, MPI_INT, next, 2, comm, &sends[2]);
  MPI_Rsend_init(out, COUNT, MPI_INT, next, 3, comm, &sends[3]);
  for (int round = 0; round < 3; round++) {
    memcpy(out, counting(rank + round, COUNT), COUNT * sizeof *out);
    MPI_Startall(MODES, receives);
    MPI_Barrier(comm);
    for (int i = 0; i < MODES; i++) MPI_Start(&sends[i]);
    MPI_Waitall(MODES, sends, MPI_STATUSES_IGNORE);
    MPI_Waitall(MODES, receives, statuses);
    for (int i = 0; i < MODES; i++) {
      CHECK(counts_from(in[i], previous + round, COUNT) && statuses[i].MPI_SOURCE == previous);
      CHECK(sends[i] != MPI_REQUEST_NULL && receives[i] != MPI_REQUEST_NULL);
    }
  }
  for (int i = 0; i < MODES; i++) {
    MPI_Request_free(&sends[i]);
    MPI_Request_free(&receives[i]);
    CHECK(sends[i] == MPI_REQUEST_NULL);
  }
  detach(buffer, bytes);
}

TEST(a_persistent_request_outlives_its_type_and_a_cancel) {
  int *in = ints(2), cancelled = 0;
  MPI_Datatype pair;
  MPI_Request request;
  MPI_Status status;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  MPI_Recv_init(in, 1, pair, previous, 0, comm, &request);
  MPI_Type_free(&pair);
  MPI_Start(&request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  CHECK(cancelled && request != MPI_REQUEST_NULL);
  MPI_Barrier(comm);
  MPI_Start(&request);
  MPI_Send(counting(rank, 2), 2, MPI_INT, next, 0, comm);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  CHECK(!cancelled && counts_from(in, previous, 2));
  MPI_Request_free(&request);
}

TEST(persistent_requests_take_proc_null) {
  int value = UNTOUCHED;
  MPI_Request requests[2];
  MPI_Send_init(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &requests[0]);
  MPI_Recv_init(&value, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &requests[1]);
  for (int round = 0; round < 2; round++) {
    MPI_Status statuses[2];
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, statuses);
    CHECK(statuses[1].MPI_TAG == MPI_ANY_TAG && count_of(&statuses[1], MPI_INT) == 0 && value == UNTOUCHED);
  }
  for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
}
