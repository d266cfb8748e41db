/* Groups, and the communicators made from them (MPI 3.1, sections 6.3, 6.4 and 6.8). */
#include "check.h"

static int compared(MPI_Comm a, MPI_Comm b) {
  int result = UNTOUCHED;
  MPI_Comm_compare(a, b, &result);
  return result;
}

/* Checks that a communicator holds the ranks first, first + step, ... of `comm`, in that order, and frees it. */
static void check_members(MPI_Comm made, int first, int step, int count) {
  int made_size = 0, made_rank = 0, *members = ints(size);
  MPI_Comm_size(made, &made_size);
  MPI_Comm_rank(made, &made_rank);
  CHECK(made_size == count && first + made_rank * step == rank);
  MPI_Allgather(&rank, 1, MPI_INT, members, 1, MPI_INT, made);
  for (int i = 0; i < count; i++) EQUAL(members[i], first + i * step);
  MPI_Comm_free(&made);
}

/* The same for a group. */
static void check_group(MPI_Group group, int first, int step, int count) {
  int group_size = 0, group_rank = 0, expected_rank = MPI_UNDEFINED, *members = ints(count);
  MPI_Group all;
  MPI_Comm_group(comm, &all);
  MPI_Group_size(group, &group_size);
  MPI_Group_rank(group, &group_rank);
  MPI_Group_translate_ranks(group, count, counting(0, count), all, members);
  for (int i = 0; i < count; i++) {
    EQUAL(members[i], first + i * step);
    if (members[i] == rank) expected_rank = i;
  }
  CHECK(group_size == count && group_rank == expected_rank);
  MPI_Group_free(&all);
  MPI_Group_free(&group);
  CHECK(group == MPI_GROUP_NULL);
}

static MPI_Group range(int first, int last, int step) {
  MPI_Group all, some;
  MPI_Comm_group(comm, &all);
  MPI_Group_range_incl(all, 1, (int[][3]){{first, last, step}}, &some);
  MPI_Group_free(&all);
  return some;
}

TEST(groups_keep_the_order_that_the_standard_gives) {
  int last = size - 1, evens = (size + 1) / 2, last_even = last - last % 2;
  MPI_Group all = range(0, last, 1), down = range(last, 0, -1), even = range(0, last, 2), top = range(last, last, 1);
  MPI_Group made;
  MPI_Group_incl(down, size, counting(0, size), &made);
  check_group(made, last, -1, size);
  MPI_Group_excl(down, 1, (int[]){0}, &made);
  check_group(made, last - 1, -1, last);
  MPI_Group_excl(all, 0, NULL, &made);
  check_group(made, 0, 1, size);
  MPI_Group_range_excl(all, 1, (int[][3]){{last_even, 0, -2}}, &made);
  check_group(made, 1, 2, size / 2);
  MPI_Group_union(top, down, &made);
  check_group(made, last, -1, size);
  MPI_Group_union(MPI_GROUP_EMPTY, even, &made);
  check_group(made, 0, 2, evens);
  MPI_Group_intersection(down, even, &made);
  check_group(made, last_even, -2, evens);
  MPI_Group_difference(all, even, &made);
  check_group(made, 1, 2, size / 2);
  check_group(all, 0, 1, size);
  check_group(down, last, -1, size);
  check_group(even, 0, 2, evens);
  check_group(top, last, 1, 1);
}

TEST(groups_compare_and_translate) {
  int results[4], translated[3];
  MPI_Group all, down = range(size - 1, 0, -1), first = range(0, 0, 1), none;
  MPI_Comm_group(comm, &all);
  MPI_Group_incl(all, 0, NULL, &none);
  MPI_Group_compare(all, all, &results[0]);
  MPI_Group_compare(all, down, &results[1]);
  MPI_Group_compare(all, none, &results[2]);
  MPI_Group_compare(none, MPI_GROUP_EMPTY, &results[3]);
  SAME(results, MPI_IDENT, size > 1 ? MPI_SIMILAR : MPI_IDENT, MPI_UNEQUAL, MPI_IDENT);
  MPI_Group_translate_ranks(down, 3, (int[]){size - 1, MPI_PROC_NULL, 0}, first, translated);
  SAME(translated, 0, MPI_PROC_NULL, size > 1 ? MPI_UNDEFINED : 0);
  MPI_Group_free(&all);
  MPI_Group_free(&down);
  MPI_Group_free(&first);
  check_group(none, 0, 1, 0);
}

TEST(a_duplicate_has_messages_of_its_own) {
  int in[2];
  MPI_Comm copy;
  MPI_Request requests[2];
  MPI_Comm_dup(comm, &copy);
  CHECK(compared(comm, comm) == MPI_IDENT && compared(comm, copy) == MPI_CONGRUENT);
  EQUAL(compared(comm, MPI_COMM_SELF), size > 1 ? MPI_UNEQUAL : MPI_CONGRUENT);
  MPI_Isend(counting(1, 1), 1, MPI_INT, next, 0, comm, &requests[0]);
  MPI_Isend(counting(2, 1), 1, MPI_INT, next, 0, copy, &requests[1]);
  MPI_Recv(&in[0], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, copy, MPI_STATUS_IGNORE);
  MPI_Recv(&in[1], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  SAME(in, 2, 1);
  check_members(copy, 0, 1, size);
  MPI_Comm_dup(MPI_COMM_SELF, &copy);
  check_members(copy, rank, 1, 1);
}

TEST(idup_does_not_wait_for_the_others) {
  MPI_Comm copies[2];
  MPI_Request requests[2];
  if (rank > 0) MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, comm, MPI_STATUS_IGNORE);
  for (int i = 0; i < 2; i++) MPI_Comm_idup(comm, &copies[i], &requests[i]);
  if (rank < size - 1) MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, comm);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < 2; i++) check_members(copies[i], 0, 1, size);
}

TEST(a_split_orders_by_key_and_then_by_rank) {
  MPI_Comm made;
  MPI_Comm_split(comm, rank % 2 ? INT_MAX : 0, 7, &made);
  check_members(made, rank % 2, 2, (size + 1 - rank % 2) / 2);
  MPI_Comm_split(comm, 3, rank == 0 ? INT_MAX : rank == size - 1 ? INT_MIN : -rank, &made);
  EQUAL(compared(comm, made), size > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
  check_members(made, size - 1, -1, size);
  MPI_Comm_split(comm, rank == 0 ? MPI_UNDEFINED : 1, 0, &made);
  if (rank == 0)
    CHECK(made == MPI_COMM_NULL);
  else
    check_members(made, 1, 1, size - 1);
}

TEST(a_split_by_type_holds_this_rank) {
  int largest = 0;
  MPI_Comm made;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &made);
  MPI_Scan(&rank, &largest, 1, MPI_INT, MPI_MIN, made);
  EQUAL(largest, rank);
  MPI_Comm_free(&made);
  MPI_Comm_split_type(comm, MPI_UNDEFINED, 0, MPI_INFO_NULL, &made);
  CHECK(made == MPI_COMM_NULL);
}

TEST(create_takes_one_group_or_disjoint_ones) {
  MPI_Comm made;
  MPI_Group last = range(size - 1, size - 1, 1), alike = range(rank % 2, size - 1, 2);
  MPI_Comm_create(comm, last, &made);
  if (rank == size - 1)
    check_members(made, rank, 1, 1);
  else
    CHECK(made == MPI_COMM_NULL);
  MPI_Comm_create(comm, alike, &made);
  check_members(made, rank % 2, 2, (size + 1 - rank % 2) / 2);
  MPI_Comm_create(comm, MPI_GROUP_EMPTY, &made);
  CHECK(made == MPI_COMM_NULL);
  MPI_Group_free(&last);
  MPI_Group_free(&alike);
}

TEST(create_group_involves_only_its_members) {
  int in = 0, last_even = (size - 1) / 2 * 2;
  MPI_Comm made;
  MPI_Request request;
  MPI_Group even = range(last_even, 0, -2);
  if (rank % 2 == 0) {
    MPI_Comm_create_group(comm, even, 5, &made);
    check_members(made, last_even, -2, (size + 1) / 2);
  }
  MPI_Irecv(&in, 1, MPI_INT, previous, 5, comm, &request);
  MPI_Comm_create_group(comm, MPI_GROUP_EMPTY, 5, &made);
  MPI_Send(&rank, 1, MPI_INT, next, 5, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(made == MPI_COMM_NULL && in == previous);
  MPI_Group_free(&even);
}

static void check_name(MPI_Comm named, const char *expected) {
  char name[MPI_MAX_OBJECT_NAME];
  int length = UNTOUCHED;
  MPI_Comm_get_name(named, name, &length);
  CHECK(strcmp(name, expected) == 0 && length == (int)strlen(expected));
}

TEST(communicators_have_names_and_hints) {
  MPI_Comm copy;
  MPI_Info info;
  check_name(MPI_COMM_WORLD, "MPI_COMM_WORLD");
  check_name(MPI_COMM_SELF, "MPI_COMM_SELF");
  MPI_Info_create(&info);
  MPI_Info_set(info, "unknown_hint", "is ignored");
  MPI_Comm_dup_with_info(comm, info, &copy);
  MPI_Comm_set_info(copy, info);
  MPI_Info_free(&info);
  MPI_Comm_get_info(copy, &info);
  CHECK(info != MPI_INFO_NULL);
  MPI_Info_free(&info);
  MPI_Comm_set_name(copy, rank % 2 ? " odd" : "even");
  MPI_Barrier(copy);
  check_name(copy, rank % 2 ? " odd" : "even");
  check_members(copy, 0, 1, size);
}
