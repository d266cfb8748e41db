/* The collectives that move data, on intracommunicators (MPI 3.1, sections 5.3 to 5.8 and 5.12).
 * Each runs with ignored arguments that are invalid, and then in place. */
#include "check.h"

enum { BLOCK = 3, MEDIUM = 9001 };

/* Rank r owns r % 3 ints, so some own none. Their blocks lie in reverse order, BLOCK apart. */
typedef struct uneven {
  int *counts, *displs;
} uneven;

static uneven uneven_blocks(void) {
  uneven blocks = {ints(size), ints(size)};
  for (int r = 0; r < size; r++) {
    blocks.counts[r] = r % 3;
    blocks.displs[r] = (size - 1 - r) * BLOCK;
  }
  return blocks;
}

/* The blocks of the ranks from `first` to before `end`, each counting from ten times its rank. */
static int *filled(uneven blocks, int first, int end) {
  int *all = ints(size * BLOCK);
  for (int r = first; r < end; r++)
    for (int i = 0; i < blocks.counts[r]; i++) all[blocks.displs[r] + i] = 10 * r + i;
  return all;
}

static bool all_filled(const int *all, uneven blocks) {
  return memcmp(all, filled(blocks, 0, size), sizeof(int) * BLOCK * size) == 0;
}

TEST(no_rank_leaves_a_barrier_before_all_enter) {
  int done = 1;
  MPI_Request request;
  if (rank == size - 1) {
    for (int r = 0; r < rank; r++) MPI_Recv(NULL, 0, MPI_INT, r, 0, comm, MPI_STATUS_IGNORE);
    MPI_Ibarrier(comm, &request);
  } else {
    MPI_Ibarrier(comm, &request);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    MPI_Send(NULL, 0, MPI_INT, size - 1, 0, comm);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

TEST(bcast_from_every_root) {
  for (int root = 0; root < size; root++) {
    int count = root % 2 ? 5 : LARGE, *values = rank == root ? counting(root, count) : ints(count + 1);
    COLLECTIVE(Bcast, Ibcast, values, count, MPI_INT, root, comm);
    CHECK(counts_from(values, root, count) && (rank == root || values[count] == UNTOUCHED));
  }
}

TEST(gather_and_scatter_at_every_root) {
  for (int root = 0; root < size; root++) {
    bool here = rank == root;
    int count = root == size / 2 ? MEDIUM : 2, *mine = counting(rank * count, count), *back = ints(count);
    int *all = here ? ints(size * count) : NULL;
    MPI_Datatype type = here ? MPI_INT : MPI_DATATYPE_NULL;
    COLLECTIVE(Gather, Igather, mine, count, MPI_INT, all, here ? count : -1, type, root, comm);
    CHECK(!here || counts_from(all, 0, size * count));
    COLLECTIVE(Scatter, Iscatter, all, here ? count : -1, type, back, count, MPI_INT, root, comm);
    CHECK(counts_from(back, rank * count, count));
  }
}

TEST(gather_and_scatter_in_place) {
  int root = size - 1, *all = ints(size), back = UNTOUCHED;
  all[rank] = rank;
  if (rank == root) {
    COLLECTIVE(Gather, Igather, MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, all, 1, MPI_INT, root, comm);
    COLLECTIVE(Scatter, Iscatter, all, 1, MPI_INT, MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, root, comm);
    CHECK(counts_from(all, 0, size));
  } else {
    COLLECTIVE(Gather, Igather, &rank, 1, MPI_INT, NULL, 0, MPI_INT, root, comm);
    COLLECTIVE(Scatter, Iscatter, NULL, 0, MPI_INT, &back, 1, MPI_INT, root, comm);
    EQUAL(back, rank);
  }
}

TEST(gatherv_and_scatterv_leave_gaps) {
  uneven blocks = uneven_blocks();
  int count = blocks.counts[rank], *mine = counting(10 * rank, count);
  for (int in_place = 0; in_place < 2; in_place++) {
    int root = in_place ? size - 1 : size / 2, *back = ints(BLOCK);
    if (rank == root) {
      int *all = filled(blocks, rank, rank + in_place);
      COLLECTIVE(Gatherv, Igatherv, in_place ? MPI_IN_PLACE : mine, count, MPI_INT, all, blocks.counts, blocks.displs,
                 MPI_INT, root, comm);
      COLLECTIVE(Scatterv, Iscatterv, all, blocks.counts, blocks.displs, MPI_INT, in_place ? MPI_IN_PLACE : back, count,
                 MPI_INT, root, comm);
      CHECK(all_filled(all, blocks));
      if (in_place) continue;
    } else {
      COLLECTIVE(Gatherv, Igatherv, mine, count, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, root, comm);
      COLLECTIVE(Scatterv, Iscatterv, NULL, NULL, NULL, MPI_DATATYPE_NULL, back, count, MPI_INT, root, comm);
    }
    CHECK(counts_from(back, 10 * rank, count) && untouched(back + count, BLOCK - count));
  }
}

TEST(allgather_gives_all_to_each) {
  for (int count = 1; count <= MEDIUM; count += MEDIUM - 1) {
    int *all = ints(size * count), *again = ints(size * count), first = rank * count;
    COLLECTIVE(Allgather, Iallgather, counting(first, count), count, MPI_INT, all, count, MPI_INT, comm);
    memcpy(again + first, all + first, count * sizeof(int));
    COLLECTIVE(Allgather, Iallgather, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, again, count, MPI_INT, comm);
    CHECK(counts_from(all, 0, size * count) && counts_from(again, 0, size * count));
  }
}

TEST(allgatherv_leaves_gaps) {
  uneven blocks = uneven_blocks();
  int *all = ints(size * BLOCK), *again = filled(blocks, rank, rank + 1);
  COLLECTIVE(Allgatherv, Iallgatherv, counting(10 * rank, BLOCK), blocks.counts[rank], MPI_INT, all, blocks.counts,
             blocks.displs, MPI_INT, comm);
  COLLECTIVE(Allgatherv, Iallgatherv, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, again, blocks.counts, blocks.displs, MPI_INT,
             comm);
  CHECK(all_filled(all, blocks) && all_filled(again, blocks));
}

TEST(alltoall_transposes) {
  for (int count = 1; count <= MEDIUM; count += MEDIUM - 1) {
    int row = size * count, *in = ints(row);
    COLLECTIVE(Alltoall, Ialltoall, counting(rank * row, row), count, MPI_INT, in, count, MPI_INT, comm);
    for (int r = 0, at = 0; r < size; r++, at += count) CHECK(counts_from(in + at, r * row + rank * count, count));
    COLLECTIVE(Alltoall, Ialltoall, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, count, MPI_INT, comm);
    CHECK(counts_from(in, rank * row, row));
  }
}

/* Ranks a and b exchange (a + b) % 3 ints: first with alltoallv, then back in place; and the same with alltoallw. */
TEST(alltoallv_and_alltoallw_transpose_uneven_blocks) {
  int *counts = ints(size), *displs = ints(size), *offsets = ints(size), *ones = ints(size), *out = ints(size * BLOCK);
  int *expected = ints(size * BLOCK);
  size_t bytes = sizeof(int) * BLOCK * size;
  MPI_Datatype *plain = memory(size * sizeof(MPI_Datatype)), *whole = memory(size * sizeof(MPI_Datatype)), runs[BLOCK];
  for (int i = 0; i < BLOCK; i++) {
    MPI_Type_contiguous(i, MPI_INT, &runs[i]);
    runs[i] = committed(runs[i]);
  }
  for (int r = 0; r < size; r++) {
    counts[r] = (rank + r) % BLOCK;
    displs[r] = (size - 1 - r) * BLOCK;
    offsets[r] = displs[r] * (int)sizeof(int);
    ones[r] = 1;
    plain[r] = MPI_INT;
    whole[r] = runs[counts[r]];
    for (int i = 0; i < counts[r]; i++) {
      out[displs[r] + i] = (rank * size + r) * BLOCK + i;
      expected[displs[r] + i] = (r * size + rank) * BLOCK + i;
    }
  }
  int *in = ints(size * BLOCK);
  COLLECTIVE(Alltoallv, Ialltoallv, out, counts, displs, MPI_INT, in, counts, displs, MPI_INT, comm);
  CHECK(memcmp(in, expected, bytes) == 0);
  COLLECTIVE(Alltoallv, Ialltoallv, MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, in, counts, displs, MPI_INT, comm);
  CHECK(memcmp(in, out, bytes) == 0);
  in = ints(size * BLOCK);
  COLLECTIVE(Alltoallw, Ialltoallw, out, counts, offsets, plain, in, ones, offsets, whole, comm);
  CHECK(memcmp(in, expected, bytes) == 0);
  COLLECTIVE(Alltoallw, Ialltoallw, MPI_IN_PLACE, NULL, NULL, NULL, in, counts, offsets, plain, comm);
  CHECK(memcmp(in, out, bytes) == 0);
}

TEST(collectives_match_different_types_of_one_signature) {
  MPI_Datatype strided, column;
  MPI_Type_vector(2, 1, size, MPI_INT, &strided);
  MPI_Type_create_resized(committed(strided), 0, sizeof(int), &column);
  column = committed(column);
  int mine[2] = {rank, size + rank}, *matrix = ints(2 * size), *back = ints(2);
  COLLECTIVE(Allgather, Iallgather, mine, 2, MPI_INT, matrix, 1, column, comm);
  CHECK(counts_from(matrix, 0, 2 * size));
  COLLECTIVE(Scatter, Iscatter, matrix, 1, column, back, 2, MPI_INT, size - 1, comm);
  SAME(back, rank, size + rank);
  matrix = ints(2 * size);
  COLLECTIVE(Gather, Igather, mine, 2, MPI_INT, matrix, 1, column, 0, comm);
  CHECK(rank != 0 || counts_from(matrix, 0, 2 * size));
  COLLECTIVE(Bcast, Ibcast, rank == 0 ? matrix : back, rank == 0 ? 1 : 2, rank == 0 ? column : MPI_INT, 0, comm);
  SAME(back, 0, size);
  COLLECTIVE(Alltoall, Ialltoall, counting(0, 2 * size), 1, column, matrix, 2, MPI_INT, comm);
  for (int at = 0; at < 2 * size; at += 2) SAME(matrix + at, rank, size + rank);
}

TEST(collectives_of_nothing_need_no_buffers) {
  int *zeros = memset(ints(size), 0, size * sizeof(int)), *in = ints(1);
  COLLECTIVE(Bcast, Ibcast, NULL, 0, MPI_INT, 0, comm);
  COLLECTIVE(Gather, Igather, NULL, 0, MPI_INT, NULL, 0, MPI_INT, 0, comm);
  COLLECTIVE(Scatter, Iscatter, NULL, 0, MPI_INT, NULL, 0, MPI_INT, 0, comm);
  COLLECTIVE(Allgather, Iallgather, NULL, 0, MPI_INT, NULL, 0, MPI_INT, comm);
  COLLECTIVE(Alltoall, Ialltoall, NULL, 0, MPI_INT, NULL, 0, MPI_INT, comm);
  COLLECTIVE(Alltoallv, Ialltoallv, NULL, zeros, zeros, MPI_INT, in, zeros, zeros, MPI_INT, comm);
  COLLECTIVE(Reduce, Ireduce, NULL, NULL, 0, MPI_INT, MPI_SUM, 0, comm);
  COLLECTIVE(Allreduce, Iallreduce, NULL, NULL, 0, MPI_INT, MPI_SUM, comm);
  COLLECTIVE(Scan, Iscan, NULL, in, 0, MPI_INT, MPI_SUM, comm);
  COLLECTIVE(Reduce_scatter, Ireduce_scatter, NULL, in, zeros, MPI_INT, MPI_SUM, comm);
  CHECK(untouched(in, 1));
}

TEST(nonblocking_collectives_overlap_and_complete_in_any_order) {
  enum { ROUNDS = 4, CALLS = 3 * ROUNDS };
  int *copies[ROUNDS], sums[ROUNDS], *parts = counting(rank, ROUNDS), blocking = 0, message = 0;
  MPI_Request requests[CALLS], *request = requests;
  for (int i = 0; i < ROUNDS; i++) {
    copies[i] = rank == i % size ? counting(i, MEDIUM) : ints(MEDIUM);
    MPI_Ibcast(copies[i], MEDIUM, MPI_INT, i % size, comm, request++);
    MPI_Iallreduce(&parts[i], &sums[i], 1, MPI_INT, MPI_SUM, comm, request++);
    MPI_Ibarrier(comm, request++);
  }
  MPI_Allreduce(&rank, &blocking, 1, MPI_INT, MPI_MAX, comm);
  MPI_Sendrecv(&rank, 1, MPI_INT, next, 0, &message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
  for (int i = 0; i < CALLS; i++) MPI_Wait(&requests[rank % 2 ? i : CALLS - 1 - i], MPI_STATUS_IGNORE);
  for (int i = 0; i < ROUNDS; i++)
    CHECK(counts_from(copies[i], i, MEDIUM) && sums[i] == size * (size - 1) / 2 + size * i);
  CHECK(blocking == size - 1 && message == previous);
}

TEST(a_nonblocking_collective_advances_during_a_receive) {
  int sum = 0, one = 1;
  MPI_Request request;
  MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
  if (rank > 0) MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, comm, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank < size - 1) MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, comm);
  EQUAL(sum, size);
}

TEST(nonblocking_collectives_start_in_any_order_on_two_communicators) {
  int sums[2], parts[2] = {1, 2};
  MPI_Comm comms[2] = {comm};
  MPI_Request requests[2];
  MPI_Comm_dup(comm, &comms[1]);
  for (int step = 0; step < 2; step++) {
    int i = (step + rank) % 2;
    MPI_Iallreduce(&parts[i], &sums[i], 1, MPI_INT, MPI_SUM, comms[i], &requests[i]);
  }
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Comm_free(&comms[1]);
  SAME(sums, size, 2 * size);
}
