/* Blocking sends and receives, matching and probes (MPI 3.1, sections 3.2 to 3.5, 3.8, 3.10 and 3.11). */
#include "check.h"

TEST(messages_of_every_size_arrive) {
  static const int counts[] = {0, 1, 7, 15, 64, 1000, 2049, 16385, LARGE};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
    int count = counts[i], *in = ints(count + 2);
    MPI_Request request;
    MPI_Status status;
    MPI_Isend(counting(rank, count), count, MPI_INT, next, 5, comm, &request);
    MPI_Recv(in, count + 1, MPI_INT, previous, 5, comm, &status);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(counts_from(in, previous, count) && untouched(in + count, 2));
    EQUAL(status.MPI_SOURCE, previous);
    EQUAL(status.MPI_TAG, 5);
    EQUAL(count_of(&status, MPI_INT), count);
  }
}

TEST(empty_messages_need_no_buffer) {
  MPI_Status status;
  MPI_Sendrecv(NULL, 0, MPI_INT, next, 1, NULL, 0, MPI_INT, previous, 1, comm, &status);
  EQUAL(count_of(&status, MPI_DOUBLE), 0);
}

TEST(a_count_that_does_not_divide_is_undefined) {
  char in[8];
  MPI_Status status;
  MPI_Sendrecv("abcde", 6, MPI_BYTE, next, 1, in, 8, MPI_BYTE, previous, 1, comm, &status);
  EQUAL(count_of(&status, MPI_BYTE), 6);
  EQUAL(count_of(&status, MPI_INT), MPI_UNDEFINED);
}

TEST(a_single_receive_leaves_the_error_field_alone) {
  int in = 0;
  MPI_Request request;
  MPI_Status status;
  status.MPI_ERROR = 12345;
  MPI_Isend(&rank, 1, MPI_INT, next, 1, comm, &request);
  MPI_Recv(&in, 1, MPI_INT, previous, 1, comm, &status);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EQUAL(status.MPI_ERROR, 12345);
}

TEST(messages_do_not_overtake) {
  int *large = ints(LARGE), *small = ints(LARGE);
  for (int receives_first = 0; receives_first < 2; receives_first++) {
    MPI_Request requests[4];
    MPI_Status statuses[4];
    for (int step = 0; step < 2; step++) {
      if (step == receives_first) {
        MPI_Isend(counting(0, LARGE), LARGE, MPI_INT, next, 3, comm, &requests[2]);
        MPI_Isend(&rank, 1, MPI_INT, next, 3, comm, &requests[3]);
      } else {
        MPI_Irecv(large, LARGE, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]);
        MPI_Irecv(small, LARGE, MPI_INT, previous, 3, comm, &requests[1]);
      }
      MPI_Barrier(comm);
    }
    MPI_Waitall(4, requests, statuses);
    EQUAL(count_of(&statuses[0], MPI_INT), LARGE);
    EQUAL(count_of(&statuses[1], MPI_INT), 1);
    CHECK(counts_from(large, 0, LARGE) && small[0] == previous);
  }
}

TEST(tags_select_out_of_order) {
  enum { COUNT = 300 };
  MPI_Request requests[COUNT];
  int *out = counting(0, COUNT), *in = ints(COUNT);
  for (int i = 0; i < COUNT; i++) MPI_Isend(&out[i], 1, MPI_INT, next, i, comm, &requests[i]);
  for (int i = COUNT; i-- > 0;) MPI_Recv(&in[i], 1, MPI_INT, previous, i, comm, MPI_STATUS_IGNORE);
  MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
  CHECK(counts_from(in, 0, COUNT));
}

TEST(wildcards_see_every_sender_and_no_collective) {
  MPI_Request *receives = memory(size * sizeof(MPI_Request));
  MPI_Status *statuses = memory(size * sizeof(MPI_Status));
  int *in = ints(size), *seen = ints(size), one = 1, total = 0, done = 1, index = 0;
  for (int i = 0; i < size; i++) MPI_Irecv(&in[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &receives[i]);
  COLLECTIVE(Allreduce, Iallreduce, &one, &total, 1, MPI_INT, MPI_SUM, comm);
  MPI_Testany(size, receives, &index, &done, MPI_STATUS_IGNORE);
  CHECK(!done && total == size);
  MPI_Barrier(comm);
  for (int to = 0; to < size; to++) MPI_Send(&rank, 1, MPI_INT, to, rank + 10, comm);
  MPI_Waitall(size, receives, statuses);
  for (int i = 0; i < size; i++) {
    CHECK(statuses[i].MPI_SOURCE == in[i] && statuses[i].MPI_TAG == in[i] + 10);
    seen[in[i]] = in[i];
  }
  CHECK(counts_from(seen, 0, size));
}

TEST(the_largest_tag_is_usable) {
  int *bound = NULL, found = 0, in = 0;
  MPI_Status status;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
  CHECK(found && *bound >= 32767);
  MPI_Sendrecv(&rank, 1, MPI_INT, next, *bound, &in, 1, MPI_INT, previous, MPI_ANY_TAG, comm, &status);
  EQUAL(status.MPI_TAG, *bound);
}

TEST(a_blocked_receive_makes_progress_for_others) {
  int first = 0, second = 0;
  if (rank == 0 && size > 1) {
    MPI_Ssend(counting(4, 1), 1, MPI_INT, size - 1, 0, comm);
    MPI_Send(counting(5, 1), 1, MPI_INT, size - 1, 1, comm);
  } else if (rank == size - 1 && size > 1) {
    MPI_Request request;
    MPI_Irecv(&first, 1, MPI_INT, 0, 0, comm, &request);
    MPI_Recv(&second, 1, MPI_INT, 0, 1, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(first == 4 && second == 5);
  }
}

TEST(a_rank_sends_to_itself) {
  int *in = ints(LARGE);
  MPI_Request request;
  MPI_Irecv(in, LARGE, MPI_INT, rank, 0, comm, &request);
  MPI_Ssend(counting(1, LARGE), LARGE, MPI_INT, rank, 0, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(counts_from(in, 1, LARGE));
  MPI_Sendrecv(counting(2, LARGE), LARGE, MPI_INT, 0, 0, in, LARGE, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  CHECK(counts_from(in, 2, LARGE));
}

TEST(sendrecv_replace_shifts_a_ring) {
  int *all = counting(rank, LARGE), *some = counting(10 * rank, 5);
  MPI_Datatype every_other;
  MPI_Status status;
  MPI_Sendrecv_replace(all, LARGE, MPI_INT, next, 1, previous, 1, comm, &status);
  CHECK(counts_from(all, previous, LARGE) && status.MPI_SOURCE == previous);
  MPI_Type_vector(3, 1, 2, MPI_INT, &every_other);
  MPI_Sendrecv_replace(some, 1, committed(every_other), next, 1, previous, 1, comm, &status);
  SAME(some, 10 * previous, 10 * rank + 1, 10 * previous + 2, 10 * rank + 3, 10 * previous + 4);
}

static void check_from_nobody(MPI_Status *status) {
  EQUAL(status->MPI_SOURCE, MPI_PROC_NULL);
  EQUAL(status->MPI_TAG, MPI_ANY_TAG);
  EQUAL(count_of(status, MPI_INT), 0);
  memset(status, 1, sizeof *status);
}

TEST(proc_null_completes_at_once) {
  int value = UNTOUCHED, flag = 0;
  MPI_Request request;
  MPI_Message message;
  MPI_Status status;
  MPI_Send(&value, 1, MPI_INT, MPI_PROC_NULL, 1, comm);
  MPI_Ssend(&value, 1, MPI_INT, MPI_PROC_NULL, 1, comm);
  MPI_Bsend(&value, 1, MPI_INT, MPI_PROC_NULL, 1, comm);
  MPI_Issend(&value, 1, MPI_INT, MPI_PROC_NULL, 1, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 1, comm, &status);
  check_from_nobody(&status);
  MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 1, comm, &request);
  MPI_Wait(&request, &status);
  check_from_nobody(&status);
  MPI_Sendrecv_replace(&value, 1, MPI_INT, MPI_PROC_NULL, 1, MPI_PROC_NULL, 1, comm, &status);
  check_from_nobody(&status);
  MPI_Probe(MPI_PROC_NULL, 1, comm, &status);
  check_from_nobody(&status);
  MPI_Iprobe(MPI_PROC_NULL, 1, comm, &flag, &status);
  CHECK(flag);
  check_from_nobody(&status);
  MPI_Mprobe(MPI_PROC_NULL, 1, comm, &message, &status);
  CHECK(message == MPI_MESSAGE_NO_PROC);
  check_from_nobody(&status);
  MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
  CHECK(message == MPI_MESSAGE_NULL);
  check_from_nobody(&status);
  MPI_Improbe(MPI_PROC_NULL, 1, comm, &flag, &message, &status);
  CHECK(flag && message == MPI_MESSAGE_NO_PROC);
  MPI_Imrecv(&value, 1, MPI_INT, &message, &request);
  MPI_Wait(&request, &status);
  check_from_nobody(&status);
  EQUAL(value, UNTOUCHED);
}

TEST(a_probe_leaves_the_message) {
  int flag = 0, *in = ints(LARGE);
  MPI_Request request;
  MPI_Status status;
  MPI_Isend(counting(rank, LARGE), LARGE, MPI_INT, next, 8, comm, &request);
  while (!flag) MPI_Iprobe(MPI_ANY_SOURCE, 8, comm, &flag, &status);
  EQUAL(status.MPI_SOURCE, previous);
  MPI_Iprobe(previous, 9, comm, &flag, &status);
  CHECK(!flag);
  MPI_Probe(previous, MPI_ANY_TAG, comm, &status);
  CHECK(status.MPI_TAG == 8 && count_of(&status, MPI_INT) == LARGE);
  MPI_Recv(in, LARGE, MPI_INT, previous, 8, comm, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(counts_from(in, previous, LARGE));
}

TEST(a_matched_probe_takes_the_message) {
  int flag = 0, small = 0, *large = ints(LARGE);
  MPI_Request requests[3];
  MPI_Message first, second;
  MPI_Status status;
  MPI_Isend(counting(rank, LARGE), LARGE, MPI_INT, next, 8, comm, &requests[0]);
  MPI_Issend(&rank, 1, MPI_INT, next, 8, comm, &requests[1]);
  MPI_Mprobe(MPI_ANY_SOURCE, 8, comm, &first, &status);
  EQUAL(count_of(&status, MPI_INT), LARGE);
  while (!flag) MPI_Improbe(previous, MPI_ANY_TAG, comm, &flag, &second, &status);
  EQUAL(count_of(&status, MPI_INT), 1);
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &flag, MPI_STATUS_IGNORE);
  CHECK(!flag);
  MPI_Mrecv(&small, 1, MPI_INT, &second, &status);
  CHECK(small == previous && status.MPI_SOURCE == previous && status.MPI_TAG == 8);
  MPI_Imrecv(large, LARGE, MPI_INT, &first, &requests[2]);
  CHECK(first == MPI_MESSAGE_NULL && second == MPI_MESSAGE_NULL);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  CHECK(counts_from(large, previous, LARGE));
}
