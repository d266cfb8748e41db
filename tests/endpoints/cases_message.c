/* Faults that users have reported in other libraries' messages. */
#include <limits.h>

#include "cases.h"

/* The receive is posted before the message comes, and after. */
RANK_TEST(case_message_longer_than_the_buffer, 4) {
  static const int rooms[] = {0, 4, 1000, LONG};
  for (int i = 0; i < 2 * COUNT_OF(rooms); i++) {
    int room = rooms[i / 2], count = room ? 2 * room : 8;
    int *sent = ints_from(1, count), *got = ints_from(-count, count);
    tier_ep_request sending, receiving;
    tier_ep_status status;
    if (i % 2) OK(tier_ep_irecv(got, room, TIER_EP_INT, partner(me), 3, me->comm, &receiving));
    OK(tier_ep_barrier(me->comm));
    OK(tier_ep_isend(sent, count, TIER_EP_INT, partner(me), 3, me->comm, &sending));
    OK(tier_ep_barrier(me->comm));
    REFUSED(i % 2 ? tier_ep_wait(&receiving, &status)
                  : tier_ep_recv(got, room, TIER_EP_INT, partner(me), 3, me->comm, &status),
            TRUNCATE, "bytes");
    OK(tier_ep_wait(&sending, TIER_EP_STATUS_IGNORE));
    CHECK(status.source == partner(me) && status.tag == 3);
    for (int k = room; k < count; k++) EQUAL(got[k], k - count);
    free(sent);
    free(got);
  }
}

RANK_TEST(case_overtaking, 4) {
  for (int posts_first = 0; posts_first < 2; posts_first++) {
    int *large = ints_from(0, LONG), small = -1, *first = ints_from(5, LONG), *second = ints_from(5, LONG);
    tier_ep_request requests[4];
    for (int step = 0; step < 2; step++) {
      if (step == posts_first) {
        OK(tier_ep_isend(large, LONG, TIER_EP_INT, partner(me), 0, me->comm, &requests[0]));
        OK(tier_ep_isend(&small, 1, TIER_EP_INT, partner(me), 0, me->comm, &requests[1]));
      } else {
        OK(tier_ep_irecv(first, LONG, TIER_EP_INT, TIER_EP_ANY_SOURCE, 0, me->comm, &requests[2]));
        OK(tier_ep_irecv(second, LONG, TIER_EP_INT, partner(me), 0, me->comm, &requests[3]));
      }
      OK(tier_ep_barrier(me->comm));
    }
    OK(tier_ep_waitall(4, requests, TIER_EP_STATUSES_IGNORE));
    CHECK(memcmp(first, large, LONG * sizeof *large) == 0 && second[0] == -1 && second[1] == 6);
    free(large);
    free(first);
    free(second);
  }
}

RANK_TEST(case_progress, 4) {
  int a = 1, b = 2, done = 1;
  tier_ep_request request;
  if (is_even(me)) {
    OK(tier_ep_ssend(&a, 1, TIER_EP_INT, partner(me), 0, me->comm));
    OK(tier_ep_send(&b, 1, TIER_EP_INT, partner(me), 1, me->comm));
  } else {
    OK(tier_ep_irecv(&b, 1, TIER_EP_INT, partner(me), 0, me->comm, &request));
    OK(tier_ep_recv(&a, 1, TIER_EP_INT, partner(me), 1, me->comm, TIER_EP_STATUS_IGNORE));
    OK(tier_ep_wait(&request, TIER_EP_STATUS_IGNORE));
    CHECK(a == 2 && b == 1);
  }

  /* A synchronous send is not done before its receive has started. */
  OK(tier_ep_issend(&a, 1, TIER_EP_INT, partner(me), 2, me->comm, &request));
  OK(tier_ep_probe(partner(me), 2, me->comm, TIER_EP_STATUS_IGNORE));
  OK(tier_ep_barrier(me->comm));
  OK(tier_ep_test(&request, &done, TIER_EP_STATUS_IGNORE));
  CHECK(!done);
  OK(tier_ep_barrier(me->comm));
  OK(tier_ep_recv(&b, 1, TIER_EP_INT, partner(me), 2, me->comm, TIER_EP_STATUS_IGNORE));
  OK(tier_ep_wait(&request, TIER_EP_STATUS_IGNORE));

  int *sent = ints_from(7, LONG), *got = ints_from(0, LONG);
  OK(tier_ep_send(sent, 1, TIER_EP_INT, me->rank, 0, me->comm));
  OK(tier_ep_recv(got, 1, TIER_EP_INT, me->rank, 0, me->comm, TIER_EP_STATUS_IGNORE));
  EQUAL(got[0], 7);
  OK(tier_ep_sendrecv(sent, LONG, TIER_EP_INT, me->rank, 0, got, LONG, TIER_EP_INT, me->rank, 0, me->comm, NULL));
  CHECK(memcmp(sent, got, LONG * sizeof *got) == 0);
  free(sent);
  free(got);
}

RANK_TEST(case_wildcards_during_collectives, 5) {
  int got[5] = {0}, seen = 0, done = 1;
  tier_ep_request requests[5];
  tier_ep_status statuses[5] = {0};
  for (int i = 0; i < me->size; i++)
    OK(tier_ep_irecv(&got[i], 1, TIER_EP_INT, TIER_EP_ANY_SOURCE, TIER_EP_ANY_TAG, me->comm, &requests[i]));
  random_movement(me);
  random_reduction(me);
  member other = shuffled(me);
  random_traffic(&other);
  OK(tier_ep_comm_free(&other.comm));
  CHECK(succeeded(tier_cluster_reduce(me->comm, NULL, TIER_SUM, tier_vector(&done, 1), tier_vector(&seen, 1), NULL)));
  OK(tier_ep_test(&requests[0], &done, TIER_EP_STATUS_IGNORE));
  CHECK(!done);
  OK(tier_ep_barrier(me->comm));

  for (int to = 0; to < me->size; to++) OK(tier_ep_send(&me->rank, 1, TIER_EP_INT, to, 10 + me->rank, me->comm));
  OK(tier_ep_waitall(me->size, requests, statuses));
  seen = 0;
  for (int i = 0; i < me->size; seen |= 1 << got[i++])
    CHECK(statuses[i].source == got[i] && statuses[i].tag == 10 + got[i]);
  EQUAL(seen, (1 << me->size) - 1);
}

RANK_TEST(case_largest_tag, 4) {
  int *bound = NULL, found = 0, *sent = ints_from(me->rank, LONG), *got = ints_from(-1, LONG);
  OK(tier_ep_comm_get_attr(me->comm, TIER_EP_TAG_UB, (void *)&bound, &found));
  CHECK(found && *bound == INT_MAX);
  for (int step = 1; step < 2 * me->size; step++) {
    int to = (me->rank + step) % me->size, from = (me->rank + 2 * me->size - step) % me->size;
    tier_ep_status status;
    OK(tier_ep_sendrecv(sent, step < me->size ? 1 : LONG, TIER_EP_INT, to, *bound, got, LONG, TIER_EP_INT, from,
                        step % 2 ? *bound : TIER_EP_ANY_TAG, me->comm, &status));
    CHECK(status.tag == *bound && got[0] == from);
  }
  free(sent);
  free(got);
}

RANK_TEST(case_freed_while_in_use, 4) {
  int *sent = ints_from(0, 2 * LONG), *got = ints_from(-1, 2 * LONG), sum = 1;
  tier_ep_comm comm;
  tier_ep_request receiving, sending, adding;
  tier_ep_datatype type = spaced_type(TIER_EP_INT);
  OK(tier_ep_comm_dup(me->comm, &comm));
  if (is_even(me)) OK(tier_ep_irecv(got, LONG, type, partner(me), 0, comm, &receiving));
  if (!is_even(me)) OK(tier_ep_barrier(me->comm)); /* so the even ranks have freed everything before it matches */
  OK(tier_ep_isend(sent, LONG, type, partner(me), 0, comm, &sending));
  OK(tier_ep_iallreduce(TIER_EP_IN_PLACE, &sum, 1, TIER_EP_INT, TIER_EP_SUM, comm, &adding));
  if (!is_even(me)) OK(tier_ep_irecv(got, LONG, type, partner(me), 0, comm, &receiving));
  OK(tier_ep_request_free(&sending));
  OK(tier_ep_type_free(&type));
  OK(tier_ep_comm_free(&comm));
  if (is_even(me)) OK(tier_ep_barrier(me->comm));

  OK(tier_ep_wait(&receiving, TIER_EP_STATUS_IGNORE));
  OK(tier_ep_wait(&adding, TIER_EP_STATUS_IGNORE));
  EQUAL(sum, me->size);
  for (int i = 0; i < 2 * LONG; i++) EQUAL(got[i], i - i % 2);
  OK(tier_ep_barrier(me->comm)); /* now the freed send is known to be over */
  free(sent);
  free(got);
}

RANK_TEST(case_proc_null, 1) {
  int item = 5, count = -1;
  tier_ep_status status;
  tier_ep_message message;
  OK(tier_ep_sendrecv(&item, 1, TIER_EP_INT, TIER_EP_PROC_NULL, 0, &item, 1, TIER_EP_INT, TIER_EP_PROC_NULL, 0,
                      me->comm, &status));
  OK(tier_ep_get_count(&status, TIER_EP_INT, &count));
  CHECK(item == 5 && count == 0 && status.source == TIER_EP_PROC_NULL && status.tag == TIER_EP_ANY_TAG);
  OK(tier_ep_mprobe(TIER_EP_PROC_NULL, 0, me->comm, &message, &status));
  CHECK(message == TIER_EP_MESSAGE_NO_PROC);
  OK(tier_ep_mrecv(&item, 1, TIER_EP_INT, &message, &status));
  CHECK(item == 5 && status.source == TIER_EP_PROC_NULL);
}
