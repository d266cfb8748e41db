/* Reductions and scans, with operations of the user's that do not commute (MPI 3.1, sections 5.9 to 5.11). */
#include "check.h"

/* The ranks from `first` to before `end`. Only touching runs merge, so a swapped, lost or repeated operand shows.
 * `gap` is no part of the datatype. */
typedef struct run {
  int first, gap, end;
} run;

static MPI_Datatype run_type;

static void join(void *left_items, void *right_items, int *count, MPI_Datatype *type) {
  const run *left = left_items;
  run *right = right_items;
  CHECK(*type == run_type);
  for (int i = 0; i < *count; i++) right[i].first = left[i].end == right[i].first ? left[i].first : INT_MIN;
}

static MPI_Op joining(void) {
  MPI_Op op;
  MPI_Type_vector(2, 1, 2, MPI_INT, &run_type);
  run_type = committed(run_type);
  MPI_Op_create(join, 0, &op);
  return op;
}

/* Item i of each rank is shifted by i. */
static run *my_runs(int count) {
  run *runs = memory(count * sizeof *runs);
  for (int i = 0; i < count; i++) runs[i] = (run){rank + i, UNTOUCHED, rank + i + 1};
  return runs;
}

static bool runs_span(const run *runs, int count, int first, int end) {
  for (int i = 0; i < count; i++)
    if (runs[i].first != first + i || runs[i].gap != UNTOUCHED || runs[i].end != end + i) return false;
  return true;
}

/* A call's two buffers: the input is in `result` where the call is in place. */
typedef struct buffers {
  const void *input;
  run *result;
} buffers;

static buffers buffers_for(int count, bool in_place) {
  return in_place ? (buffers){MPI_IN_PLACE, my_runs(count)} : (buffers){my_runs(count), memory(count * sizeof(run))};
}

TEST(reduce_keeps_rank_order_at_every_root) {
  MPI_Op op = joining();
  for (int variant = 0; variant < 2 * size; variant++) {
    int root = variant / 2, count = root == size - 1 ? 20000 : 3;
    buffers b = buffers_for(count, variant % 2 && rank == root);
    COLLECTIVE(Reduce, Ireduce, b.input, rank == root ? b.result : NULL, count, run_type, op, root, comm);
    CHECK(rank != root || runs_span(b.result, count, 0, size));
  }
  MPI_Op_free(&op);
  CHECK(op == MPI_OP_NULL);
}

TEST(allreduce_and_scans_keep_rank_order) {
  MPI_Op op = joining();
  for (int variant = 0; variant < 4; variant++) {
    int count = variant < 2 ? 3 : 20000;
    buffers all = buffers_for(count, variant % 2), upto = buffers_for(count, variant % 2);
    buffers before = buffers_for(count, variant % 2);
    COLLECTIVE(Allreduce, Iallreduce, all.input, all.result, count, run_type, op, comm);
    COLLECTIVE(Scan, Iscan, upto.input, upto.result, count, run_type, op, comm);
    COLLECTIVE(Exscan, Iexscan, before.input, before.result, count, run_type, op, comm);
    CHECK(runs_span(all.result, count, 0, size));
    CHECK(runs_span(upto.result, count, 0, rank + 1));
    if (rank > 0)
      CHECK(runs_span(before.result, count, 0, rank));
    else if (variant % 2)
      CHECK(runs_span(before.result, count, 0, 1));
    else
      CHECK(untouched(&before.result->first, 3 * count));
  }
  MPI_Op_free(&op);
}

TEST(reduce_scatter_hands_out_the_result) {
  MPI_Op op = joining();
  int *counts = ints(size), total = 0, mine = 0;
  for (int r = 0; r < size; r++) {
    if (r == rank) mine = total;
    total += counts[r] = (r + 1) % 3 * 1000;
  }
  for (int in_place = 0; in_place < 2; in_place++) {
    buffers uneven = buffers_for(total, in_place), even = buffers_for(2 * size, in_place);
    COLLECTIVE(Reduce_scatter, Ireduce_scatter, uneven.input, uneven.result, counts, run_type, op, comm);
    CHECK(runs_span(uneven.result, counts[rank], mine, mine + size));
    COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, even.input, even.result, 2, run_type, op, comm);
    CHECK(runs_span(even.result, 2, 2 * rank, 2 * rank + size));
  }
  MPI_Op_free(&op);
}

TEST(reduce_local_has_its_input_on_the_left) {
  MPI_Op op = joining();
  int commutes = 1;
  run left = {1, UNTOUCHED, 4}, right = {4, UNTOUCHED, 6};
  MPI_Reduce_local(&left, &right, 1, run_type, op);
  CHECK(runs_span(&right, 1, 1, 6) && runs_span(&left, 1, 1, 4));
  MPI_Op_commutative(op, &commutes);
  CHECK(!commutes);
  MPI_Op_commutative(MPI_SUM, &commutes);
  CHECK(commutes);
  MPI_Op_free(&op);
}

static void add_previous_ints(void *left, void *right, int *count, MPI_Datatype *type) {
  (void)type;
  for (int i = 0; i < *count; i++) ((int *)right)[i - 1] += ((const int *)left)[i - 1];
}

TEST(a_reduction_takes_a_type_with_a_negative_bound) {
  MPI_Datatype type;
  MPI_Op op;
  MPI_Request request;
  int *in = counting(1, 4), *out = ints(5);
  MPI_Type_create_indexed_block(1, 1, (int[]){-1}, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Op_create(add_previous_ints, 1, &op);
  MPI_Iallreduce(in + 1, out + 2, 3, type, op, comm, &request);
  MPI_Type_free(&type);
  MPI_Op_free(&op);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  SAME(out, UNTOUCHED, size, 2 * size, 3 * size, UNTOUCHED);
}

TEST(long_sums_work_in_place) {
  int root = size - 1, *at_root = counting(rank, LARGE), *everywhere = counting(rank, LARGE), wrong = 0;
  COLLECTIVE(Reduce, Ireduce, rank == root ? MPI_IN_PLACE : at_root, rank == root ? at_root : NULL, LARGE, MPI_INT,
             MPI_SUM, root, comm);
  COLLECTIVE(Allreduce, Iallreduce, MPI_IN_PLACE, everywhere, LARGE, MPI_INT, MPI_SUM, comm);
  for (int i = 0; i < LARGE; i++) {
    int sum = size * (size - 1) / 2 + size * i;
    wrong += everywhere[i] != sum || at_root[i] != (rank == root ? sum : rank + i);
  }
  EQUAL(wrong, 0);
}

TEST(a_float_allreduce_gives_all_ranks_the_same_bits) {
  enum { COUNT = 64 };
  float parts[COUNT], sums[COUNT], first_ranks[COUNT];
  for (int i = 0; i < COUNT; i++) parts[i] = (rank % 2 ? -1e4F : 1e4F) / (float)(3 + rank + i);
  COLLECTIVE(Allreduce, Iallreduce, parts, sums, COUNT, MPI_FLOAT, MPI_SUM, comm);
  memcpy(first_ranks, sums, sizeof sums);
  MPI_Bcast(first_ranks, COUNT, MPI_FLOAT, 0, comm);
  CHECK(memcmp(sums, first_ranks, sizeof sums) == 0);
}
