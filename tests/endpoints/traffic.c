/* Random messages, held to MPI's rule of matching: of a sender's messages that fit a receive, it takes the first that
 * no earlier receive has taken. */
#include <sched.h>

#include "suite.h"

enum { MOST_A_PAIR = 6, TAGS = 3, EAGER_BYTES = 16384, MOST_BYTES = 200000, BATCH = 8, UNTOUCHED = 0xEE };
enum { MOST_SENDS = MOST_RANKS * MOST_A_PAIR };

typedef struct message {
  int tag, bytes;
  uint64_t seed;
} message;

typedef struct traffic {
  member *me;
  uint64_t seed;
  rng own;
  tier_ep_datatype spaced;
  int longest; /* of the messages to this rank */
  bool taken[MOST_RANKS][MOST_A_PAIR];
} traffic;

typedef struct receive {
  int source, tag, step;
  unsigned char *buffer;
} receive;

/* Large communicators send to only some of their pairs. */
static int count_between(const traffic *it, int side, int from, int to) {
  rng r = {mix(it->seed, side, from, to)};
  return one_in(&r, 1 + it->me->size * it->me->peers / 32) ? (int)random_below(&r, MOST_A_PAIR + 1) : 0;
}

static message message_between(const traffic *it, int side, int from, int to, int index) {
  rng r = {mix(it->seed + 1 + (uint64_t)index, side, from, to)};
  int64_t bytes = one_in(&r, 3)   ? random_below(&r, 130)
                  : one_in(&r, 6) ? EAGER_BYTES - 1 + random_below(&r, 3)
                                  : random_length(&r, one_in(&r, 3) ? MOST_BYTES : 2 * EAGER_BYTES);
  int tag = (int)random_below(&r, TAGS);
  return (message){tag, (int)bytes, random_bits(&r)};
}

static int other_side(const traffic *it) { return it->me->is_inter ? !it->me->side : 0; }
static int count_from(const traffic *it, int from) { return count_between(it, other_side(it), from, it->me->rank); }

static message message_from(const traffic *it, int from, int index) {
  return message_between(it, other_side(it), from, it->me->rank, index);
}

static unsigned char byte_of(message m, int i) { return (unsigned char)((m.seed * (uint64_t)(i + 1)) >> 56); }

static int first_that_fits(const traffic *it, int from, int tag) {
  for (int index = 0; index < count_from(it, from); index++)
    if (!it->taken[from][index] && (tag == TIER_EP_ANY_TAG || tag == message_from(it, from, index).tag)) return index;
  return -1;
}

/* Takes what a receive would if it came from a random sender. False if none has a message left with that tag. */
static bool take_any(traffic *it, int tag, int *from) {
  int start = (int)random_below(&it->own, it->me->peers);
  for (int i = 0; i < it->me->peers; i++) {
    *from = (start + i) % it->me->peers;
    int index = first_that_fits(it, *from, tag);
    if (index >= 0) return it->taken[*from][index] = true;
  }
  return false;
}

static int random_tag(traffic *it) { return one_in(&it->own, 3) ? TIER_EP_ANY_TAG : (int)random_below(&it->own, TAGS); }

/* Receives that are sure to be matched: some that name their source, and then some from anywhere that share one tag. */
static int plan_receives(traffic *it, receive *planned, int most) {
  traffic model = *it;
  int count = 0, named = (int)random_below(&model.own, most + 1), shared_tag = random_tag(&model);
  for (int i = 0, from; i < most; i++) {
    int tag = i < named ? random_tag(&model) : shared_tag;
    if (!take_any(&model, tag, &from)) continue;
    int step = one_in(&model.own, 4) ? 2 : 1;
    planned[count++] =
        (receive){i < named ? from : TIER_EP_ANY_SOURCE, tag, step, allocate((size_t)it->longest * (size_t)step + 1)};
  }
  it->own = model.own;
  return count;
}

static tier_ep_datatype type_of(const traffic *it, int step) { return step == 1 ? TIER_EP_BYTE : it->spaced; }

static void check_receive(traffic *it, const receive *posted, const tier_ep_status *status) {
  CHECK(status->source >= 0 && status->source < it->me->peers);
  if (posted->source != TIER_EP_ANY_SOURCE) EQUAL(status->source, posted->source);
  int index = first_that_fits(it, status->source, posted->tag), bytes;
  CHECK(index >= 0);
  it->taken[status->source][index] = true;
  message expected = message_from(it, status->source, index);
  OK(tier_ep_get_count(status, type_of(it, posted->step), &bytes));
  EQUAL(status->tag, expected.tag);
  EQUAL(bytes, expected.bytes);
  for (int i = 0; i < bytes; i++)
    if (posted->buffer[(ptrdiff_t)i * posted->step] != byte_of(expected, i))
      FAIL("byte %d of %d from rank %d is wrong", i, bytes, status->source);
  free(posted->buffer);
}

static void receive_one(traffic *it, const receive *wanted, tier_ep_status *status) {
  tier_ep_comm comm = it->me->comm;
  tier_ep_datatype type = type_of(it, wanted->step);
  tier_ep_message matched = TIER_EP_MESSAGE_NULL;
  tier_ep_status probed = {.source = wanted->source, .tag = wanted->tag};
  int found = 0, room = it->longest;
  int64_t way = random_below(&it->own, 6);
  if (way == 1) OK(tier_ep_probe(wanted->source, wanted->tag, comm, &probed));
  if (way == 2) OK(tier_ep_mprobe(wanted->source, wanted->tag, comm, &matched, &probed));
  for (; way == 3 && !found; sched_yield()) OK(tier_ep_iprobe(wanted->source, wanted->tag, comm, &found, &probed));
  for (; way == 4 && !found; sched_yield())
    OK(tier_ep_improbe(wanted->source, wanted->tag, comm, &found, &matched, &probed));
  if (way >= 1 && way <= 4) OK(tier_ep_get_count(&probed, TIER_EP_BYTE, &room));

  unsigned char *end = wanted->buffer + (ptrdiff_t)room * wanted->step;
  *end = UNTOUCHED;
  tier_ep_request request;
  if (!matched) {
    OK(tier_ep_recv(wanted->buffer, room, type, probed.source, probed.tag, comm, status));
  } else if (one_in(&it->own, 2)) {
    OK(tier_ep_mrecv(wanted->buffer, room, type, &matched, status));
  } else {
    OK(tier_ep_imrecv(wanted->buffer, room, type, &matched, &request));
    OK(tier_ep_wait(&request, status));
  }
  CHECK(matched == TIER_EP_MESSAGE_NULL && *end == UNTOUCHED);
}

/* By one of the eight calls that wait or test. */
static void complete(rng *r, int count, tier_ep_request *requests, tier_ep_status *statuses) {
  int64_t way = random_below(r, 8);
  bool waits = way % 2;
  int indices[MOST_SENDS] = {0};
  tier_ep_status some[MOST_SENDS];
  for (int done = 0, now; done < count; done += now) {
    now = 1;
    indices[0] = done;
    switch (way / 2) {
    case 0: OK(waits ? tier_ep_wait(&requests[done], some) : tier_ep_test(&requests[done], &now, some)); break;
    case 1:
      OK(waits ? tier_ep_waitany(count, requests, indices, some)
               : tier_ep_testany(count, requests, indices, &now, some));
      break;
    case 2: OK((waits ? tier_ep_waitsome : tier_ep_testsome)(count, requests, &now, indices, some)); break;
    default:
      OK(waits ? tier_ep_waitall(count, requests, some) : tier_ep_testall(count, requests, &now, some));
      now = now ? count : 0;
      for (int i = 0; i < now; i++) indices[i] = i;
    }
    CHECK(now >= waits);
    for (int i = 0; i < now; i++) statuses[indices[i]] = some[i];
    if (!now) sched_yield();
  }
  for (int i = 0; i < count; i++) CHECK(requests[i] == TIER_EP_REQUEST_NULL);
}

static int start_sends(traffic *it, tier_ep_request *requests, unsigned char **buffers) {
  const member *me = it->me;
  int count = 0;
  for (int index = 0; index < MOST_A_PAIR; index++)
    for (int to = 0; to < me->peers; to++) {
      if (index >= count_between(it, me->side, me->rank, to)) continue;
      message m = message_between(it, me->side, me->rank, to, index);
      int step = one_in(&it->own, 4) ? 2 : 1;
      unsigned char *buffer = buffers[count] = allocate((size_t)m.bytes * (size_t)step);
      for (int i = 0; i < m.bytes; i++) buffer[(ptrdiff_t)i * step] = byte_of(m, i);
      OK((one_in(&it->own, 5) ? tier_ep_issend : tier_ep_isend)(buffer, m.bytes, type_of(it, step), to, m.tag, me->comm,
                                                                &requests[count++]));
    }
  return count;
}

void random_traffic(member *me) {
  traffic it = {.me = me, .seed = random_bits(&me->alike), .spaced = spaced_type(TIER_EP_BYTE)};
  it.own = own_rng(me);
  doing("traffic among %d and %d ranks", me->size, me->peers);
  int left = 0, sends = -1;
  for (int from = 0; from < me->peers; from++)
    for (int index = 0; index < count_from(&it, from); index++, left++)
      if (message_from(&it, from, index).bytes > it.longest) it.longest = message_from(&it, from, index).bytes;
  tier_ep_request sending[MOST_SENDS], receiving[BATCH];
  tier_ep_status statuses[MOST_SENDS];
  unsigned char *sent[MOST_SENDS];

  /* The first receives are posted before this rank sends, so messages come both early and late. */
  while (left || sends < 0) {
    receive planned[BATCH];
    bool blocks = sends >= 0 && one_in(&it.own, 2);
    int count = plan_receives(&it, planned, blocks ? 1 : BATCH);
    for (int i = 0; i < count && !blocks; i++)
      OK(tier_ep_irecv(planned[i].buffer, it.longest, type_of(&it, planned[i].step), planned[i].source, planned[i].tag,
                       me->comm, &receiving[i]));
    if (sends < 0) sends = start_sends(&it, sending, sent);
    if (blocks && count) receive_one(&it, planned, statuses);
    if (!blocks) complete(&it.own, count, receiving, statuses);
    for (int i = 0; i < count; i++, left--) check_receive(&it, &planned[i], &statuses[i]);
  }
  complete(&it.own, sends, sending, statuses);
  for (int i = 0; i < sends; i++) free(sent[i]);
  OK(tier_ep_type_free(&it.spaced));

  int is_left_over;
  OK(tier_ep_iprobe(TIER_EP_ANY_SOURCE, TIER_EP_ANY_TAG, me->comm, &is_left_over, TIER_EP_STATUS_IGNORE));
  CHECK(!is_left_over);
  OK(tier_ep_barrier(me->comm)); /* before anyone's next message could meet a wildcard */
}

static void send_in_rounds(member *me) {
  member other = shuffled(me);
  for (int i = 0; i < 4; i++) random_traffic(i % 2 ? me : &other);
  OK(tier_ep_comm_free(&other.comm));
}

TEST(traffic_matches_in_order) {
  for (int i = 0; i < trials(24); i++) {
    layout places = random_layout(1 + (int)random_below(r, 7), r);
    run_ranks(&places, send_in_rounds, NULL, r);
  }
}

/* Every size round the short limits, and the edges of the longer ones, by the blocking calls. */
RANK_TEST(traffic_of_each_size_round_a_ring, 3) {
  enum { EACH_UP_TO = 140, MOST = 1 << 20 };
  unsigned char *out = allocate(MOST + 2), *in = allocate(MOST + 2);
  int next = (me->rank + 1) % me->size, previous = (me->rank + me->size - 1) % me->size;
  for (int bytes = 0; bytes <= MOST + 1;
       bytes = bytes < EACH_UP_TO || (bytes - 1) & (bytes - 2) ? bytes + 1 : 2 * bytes - 3) {
    if (bytes == EACH_UP_TO) bytes = 255;
    doing("%d bytes", bytes);
    memset(out, bytes + me->rank, (size_t)bytes + 1);
    in[bytes] = UNTOUCHED;
    if (bytes % 3 == 0) {
      OK(tier_ep_sendrecv(out, bytes, TIER_EP_BYTE, next, 0, in, bytes, TIER_EP_BYTE, previous, 0, me->comm, NULL));
    } else {
      if (me->rank) OK(tier_ep_recv(in, bytes, TIER_EP_BYTE, previous, 0, me->comm, NULL));
      OK((bytes % 3 == 1 ? tier_ep_send : tier_ep_ssend)(out, bytes, TIER_EP_BYTE, next, 0, me->comm));
      if (!me->rank) OK(tier_ep_recv(in, bytes, TIER_EP_BYTE, previous, 0, me->comm, NULL));
    }
    memset(out, bytes + previous, (size_t)bytes);
    CHECK(memcmp(in, out, (size_t)bytes) == 0 && in[bytes] == UNTOUCHED);
  }
  free(out);
  free(in);
}
