/* Intercommunicators: making them, and messages and collectives across them (MPI 3.1, sections 5.2.2 and 6.6).
 * The ranks divisible by three form side 0 and the others side 1. One rank alone has nothing to test. */
#include "check.h"

typedef struct sides {
  MPI_Comm inter;
  int side, rank, size, remote_size;
} sides;

static int side_of(int r) { return r % 3 != 0; }
static int size_of(int side) { return side ? size - (size + 2) / 3 : (size + 2) / 3; }
static int member(int side, int index) { return side ? index + index / 2 + 1 : 3 * index; }

/* Each side's last rank leads it. The peer communicator matters only at the leaders. */
static sides connect_sides(void) {
  sides s = {.side = side_of(rank)};
  MPI_Comm local;
  MPI_Comm_split(comm, s.side, 0, &local);
  MPI_Comm_rank(local, &s.rank);
  s.size = size_of(s.side);
  s.remote_size = size_of(!s.side);
  bool leads = s.rank == s.size - 1;
  MPI_Intercomm_create(local, s.size - 1, leads ? comm : MPI_COMM_NULL, leads ? member(!s.side, s.remote_size - 1) : -1,
                       42, &s.inter);
  MPI_Comm_free(&local);
  return s;
}

static void check_shape(MPI_Comm inter, int expected_rank, int expected_size, int expected_remote_size) {
  int shape[4];
  MPI_Comm_test_inter(inter, &shape[0]);
  MPI_Comm_rank(inter, &shape[1]);
  MPI_Comm_size(inter, &shape[2]);
  MPI_Comm_remote_size(inter, &shape[3]);
  SAME(shape, 1, expected_rank, expected_size, expected_remote_size);
}

/* The sum of the ranks, in `comm`, of one side. */
static int sum_of(int side) {
  int sum = 0;
  for (int i = 0; i < size_of(side); i++) sum += member(side, i);
  return sum;
}

static bool lists_side(const int *values, int side) {
  for (int i = 0; i < size_of(side); i++)
    if (values[i] != member(side, i)) return false;
  return true;
}

TEST(an_intercommunicator_joins_every_pair) {
  if (size < 2) return;
  sides s = connect_sides();
  int *in = ints(s.remote_size), *translated = ints(s.remote_size);
  MPI_Request *sends = memory(s.remote_size * sizeof(MPI_Request));
  MPI_Group remote, all;
  check_shape(s.inter, s.rank, s.size, s.remote_size);
  for (int r = 0; r < s.remote_size; r++) MPI_Isend(&rank, 1, MPI_INT, r, 0, s.inter, &sends[r]);
  for (int r = 0; r < s.remote_size; r++) {
    MPI_Status status;
    MPI_Probe(MPI_ANY_SOURCE, 0, s.inter, &status);
    MPI_Recv(&in[status.MPI_SOURCE], 1, MPI_INT, status.MPI_SOURCE, 0, s.inter, MPI_STATUS_IGNORE);
  }
  MPI_Waitall(s.remote_size, sends, MPI_STATUSES_IGNORE);
  MPI_Comm_remote_group(s.inter, &remote);
  MPI_Comm_group(comm, &all);
  MPI_Group_translate_ranks(remote, s.remote_size, counting(0, s.remote_size), all, translated);
  CHECK(lists_side(in, !s.side) && lists_side(translated, !s.side));
  MPI_Group_free(&remote);
  MPI_Group_free(&all);
  MPI_Comm_free(&s.inter);
}

TEST(rooted_collectives_cross_an_intercommunicator) {
  if (size < 2) return;
#ifdef MPICH /* whose MPI_Ibcast does not deliver from a root other than the first */
  if (nonblocking && size > 3) return;
#endif
  sides s = connect_sides();
  for (int side = 0; side < 2; side++) {
    int root = size_of(side) - 1, value = UNTOUCHED, n = s.remote_size;
    if (s.side != side) {
      COLLECTIVE(Bcast, Ibcast, &value, 1, MPI_INT, root, s.inter);
      EQUAL(value, member(side, root));
      COLLECTIVE(Reduce, Ireduce, &rank, NULL, 1, MPI_INT, MPI_SUM, root, s.inter);
      COLLECTIVE(Gather, Igather, &rank, 1, MPI_INT, NULL, 0, MPI_INT, root, s.inter);
      COLLECTIVE(Scatter, Iscatter, NULL, 0, MPI_INT, &value, 1, MPI_INT, root, s.inter);
      EQUAL(value, rank);
      COLLECTIVE(Gatherv, Igatherv, &s.rank, 1, MPI_INT, NULL, NULL, NULL, MPI_INT, root, s.inter);
      COLLECTIVE(Scatterv, Iscatterv, NULL, NULL, NULL, MPI_INT, &value, 1, MPI_INT, root, s.inter);
      EQUAL(value, s.rank);
      continue;
    }
    bool here = s.rank == root;
    int *all = here ? ints(n) : NULL, *ones = ints(n), *reversed = ints(n);
    for (int i = 0; i < n; i++) ones[i] = 1, reversed[i] = n - 1 - i;
    root = here ? MPI_ROOT : MPI_PROC_NULL;
    COLLECTIVE(Bcast, Ibcast, here ? &rank : &value, 1, MPI_INT, root, s.inter);
    COLLECTIVE(Reduce, Ireduce, NULL, &value, 1, MPI_INT, MPI_SUM, root, s.inter);
    EQUAL(value, here ? sum_of(!side) : UNTOUCHED);
    COLLECTIVE(Gather, Igather, NULL, 0, MPI_INT, all, 1, MPI_INT, root, s.inter);
    CHECK(!here || lists_side(all, !side));
    COLLECTIVE(Scatter, Iscatter, all, 1, MPI_INT, NULL, 0, MPI_INT, root, s.inter);
    COLLECTIVE(Gatherv, Igatherv, NULL, 0, MPI_INT, all, ones, reversed, MPI_INT, root, s.inter);
    CHECK(!here || memcmp(all, reversed, n * sizeof(int)) == 0);
    COLLECTIVE(Scatterv, Iscatterv, all, ones, reversed, MPI_INT, NULL, 0, MPI_INT, root, s.inter);
  }
  MPI_Comm_free(&s.inter);
}

TEST(each_side_gets_the_other_sides_data) {
  if (size < 2) return;
  sides s = connect_sides();
  int n = s.remote_size, sum = 0, *ones = ints(n), *offsets = ints(n), *copies = ints(n), *displs = counting(0, n);
  int *in[5] = {ints(n), ints(n), ints(n), ints(n), ints(n)};
  MPI_Datatype *types = memory(n * sizeof(MPI_Datatype));
  for (int i = 0; i < n; i++) ones[i] = 1, offsets[i] = i * (int)sizeof(int), copies[i] = rank, types[i] = MPI_INT;
  COLLECTIVE(Barrier, Ibarrier, s.inter);
  COLLECTIVE(Allreduce, Iallreduce, &rank, &sum, 1, MPI_INT, MPI_SUM, s.inter);
  EQUAL(sum, sum_of(!s.side));
  COLLECTIVE(Allgather, Iallgather, &rank, 1, MPI_INT, in[0], 1, MPI_INT, s.inter);
  COLLECTIVE(Allgatherv, Iallgatherv, &rank, 1, MPI_INT, in[1], ones, displs, MPI_INT, s.inter);
  COLLECTIVE(Alltoall, Ialltoall, copies, 1, MPI_INT, in[2], 1, MPI_INT, s.inter);
  COLLECTIVE(Alltoallv, Ialltoallv, copies, ones, displs, MPI_INT, in[3], ones, displs, MPI_INT, s.inter);
  COLLECTIVE(Alltoallw, Ialltoallw, copies, ones, offsets, types, in[4], ones, offsets, types, s.inter);
  for (int i = 0; i < 5; i++) CHECK(lists_side(in[i], !s.side));

  int *one_way = ints(n);
  COLLECTIVE(Allgather, Iallgather, &rank, s.side, MPI_INT, one_way, !s.side, MPI_INT, s.inter);
  CHECK(s.side ? untouched(one_way, n) : lists_side(one_way, 1));
  MPI_Comm_free(&s.inter);
}

/* Both sides have size * remote_size items, and each divides the other's result among its own ranks. */
TEST(reduce_scatter_crosses_an_intercommunicator) {
  if (size < 2) return;
  sides s = connect_sides();
  int n = s.remote_size, *out = counting(rank, s.size * n), *counts = ints(s.size), *even = ints(n), *listed = ints(n);
  for (int i = 0; i < s.size; i++) counts[i] = n;
  COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, out, even, n, MPI_INT, MPI_MAX, s.inter);
  COLLECTIVE(Reduce_scatter, Ireduce_scatter, out, listed, counts, MPI_INT, MPI_MAX, s.inter);
  int first = member(!s.side, n - 1) + s.rank * n;
  CHECK(counts_from(even, first, n) && counts_from(listed, first, n));
  MPI_Comm_free(&s.inter);
}

#ifndef OPEN_MPI /* which crashes */
TEST(a_scan_refuses_an_intercommunicator) {
  if (size < 2) return;
  sides s = connect_sides();
  int sum = 0;
  MPI_Comm_set_errhandler(s.inter, MPI_ERRORS_RETURN);
  FAILS(MPI_Scan(&rank, &sum, 1, MPI_INT, MPI_SUM, s.inter), MPI_ERR_COMM);
  FAILS(MPI_Exscan(&rank, &sum, 1, MPI_INT, MPI_SUM, s.inter), MPI_ERR_COMM);
  MPI_Comm_free(&s.inter);
}
#endif

TEST(a_merge_puts_the_high_side_last) {
  if (size < 2) return;
  sides s = connect_sides();
  for (int highs = 0; highs < 4; highs++) {
    int high = highs >> s.side & 1, merged_rank = 0, inter = 1, *order = ints(size);
    MPI_Comm merged;
    MPI_Intercomm_merge(s.inter, high, &merged);
    MPI_Comm_test_inter(merged, &inter);
    MPI_Comm_rank(merged, &merged_rank);
    MPI_Allgather(&rank, 1, MPI_INT, order, 1, MPI_INT, merged);
    int first = side_of(order[0]);
    CHECK(!inter && order[merged_rank] == rank);
    CHECK(lists_side(order, first) && lists_side(order + size_of(first), !first));
    if (highs == 1 || highs == 2) EQUAL(first, highs == 1);
    MPI_Comm_free(&merged);
  }
  MPI_Comm_free(&s.inter);
}

TEST(an_intercommunicator_is_copied_split_and_narrowed) {
  if (size < 2) return;
  sides s = connect_sides();
  int result = 0;
  MPI_Comm made;
  MPI_Group local, first;
  MPI_Comm_dup(s.inter, &made);
  MPI_Comm_compare(s.inter, made, &result);
  EQUAL(result, MPI_CONGRUENT);
  MPI_Allreduce(&rank, &result, 1, MPI_INT, MPI_SUM, made);
  EQUAL(result, sum_of(!s.side));
  MPI_Comm_free(&made);

  /* A colour that only one side has gives no communicator. */
  int color = s.rank % 2, here = (s.size + 1 - color) / 2, there = (s.remote_size + 1 - color) / 2;
  MPI_Comm_split(s.inter, color, -s.rank, &made);
  EQUAL(made == MPI_COMM_NULL, there == 0);
  if (made != MPI_COMM_NULL) {
    check_shape(made, here - 1 - s.rank / 2, here, there);
    MPI_Comm_free(&made);
  }

  MPI_Comm_group(s.inter, &local);
  MPI_Group_incl(local, 1, (int[]){0}, &first);
  MPI_Comm_create(s.inter, first, &made);
  EQUAL(made == MPI_COMM_NULL, s.rank != 0);
  if (made != MPI_COMM_NULL) {
    check_shape(made, 0, 1, 1);
    MPI_Sendrecv(&rank, 1, MPI_INT, 0, 0, &result, 1, MPI_INT, 0, 0, made, MPI_STATUS_IGNORE);
    EQUAL(result, member(!s.side, 0));
    MPI_Comm_free(&made);
  }
  MPI_Group_free(&local);
  MPI_Group_free(&first);
  MPI_Comm_free(&s.inter);
}
