/* Lays endpoints out over the processes, and gives each a thread. */
#include <pthread.h>

#include "suite.h"

member member_of(tier_ep_comm comm, int side, uint64_t seed, void *context) {
  member me = {.comm = comm, .side = side, .alike = {seed}, .context = context};
  int is_inter;
  OK(tier_ep_comm_rank(comm, &me.rank));
  OK(tier_ep_comm_size(comm, &me.size));
  OK(tier_ep_comm_test_inter(comm, &is_inter));
  me.is_inter = is_inter;
  me.peers = me.size;
  if (is_inter) OK(tier_ep_comm_remote_size(comm, &me.peers));
  return me;
}

uint64_t mix(uint64_t seed, int a, int b, int c) {
  rng r = {seed + (uint64_t)a};
  r.state = random_bits(&r) + (uint64_t)b;
  r.state = random_bits(&r) + (uint64_t)c;
  return random_bits(&r);
}

rng own_rng(member *me) { return (rng){mix(random_bits(&me->alike), me->side, me->rank, 0)}; }

member shuffled(member *me) {
  rng own = own_rng(me);
  tier_ep_comm comm;
  OK(tier_ep_comm_split(me->comm, 0, (int)random_below(&own, 1000), &comm));
  return member_of(comm, me->side, random_bits(&me->alike), me->context);
}

layout random_layout(int size, rng *r) {
  layout places = {.size = size};
  int64_t left_out = processes > 1 && one_in(r, 3) ? random_below(r, processes) : -1;
  for (int placed = 0; placed < size;) {
    int64_t where = random_below(r, processes);
    if (where != left_out) places.counts[where]++, placed++;
  }
  return places;
}

int process_of(const layout *places, int rank) {
  int where = 0;
  while (rank >= places->counts[where]) rank -= places->counts[where++];
  return where;
}

tier_ep_comm *create_endpoints(const layout *places, tier_ep_info info) {
  int count = places->counts[process], first = 0;
  for (int i = 0; i < process; i++) first += places->counts[i];
  tier_ep_comm *comms = allocate((size_t)count * sizeof(tier_ep_comm));
  OK(tier_ep_comm_create_endpoints(job_parent(), count, info, comms));
  for (int i = 0; i < count; i++) {
    member made = member_of(comms[i], 0, 0, NULL);
    EQUAL(made.rank, first + i);
    EQUAL(made.size, places->size);
  }
  return comms;
}

typedef struct rank_thread {
  pthread_t id;
  member me;
  rank_body *body;
} rank_thread;

static void *run_thread(void *argument) {
  rank_thread *it = argument;
  this_rank = it->me.rank;
  it->body(&it->me);
  OK(tier_ep_comm_free(&it->me.comm));
  CHECK(it->me.comm == TIER_EP_COMM_NULL);
  return NULL;
}

void run_threads(tier_ep_comm *comms, int count, rank_body *body, void *context, uint64_t seed) {
  rank_thread *threads = allocate((size_t)count * sizeof *threads);
  for (int i = 0; i < count; i++) {
    threads[i] = (rank_thread){.me = member_of(comms[i], 0, seed, context), .body = body};
    EQUAL(pthread_create(&threads[i].id, NULL, run_thread, &threads[i]), 0);
  }
  for (int i = 0; i < count; i++) pthread_join(threads[i].id, NULL);
  free(threads);
}

void run_ranks(const layout *places, rank_body *body, void *context, rng *r) {
  tier_ep_comm *comms = create_endpoints(places, TIER_EP_INFO_NULL);
  run_threads(comms, places->counts[process], body, context, random_bits(r));
  free(comms);
  job_barrier(); /* where idle processes sleep */
}

static void shuffle_and_run(member *me) {
  for (int i = 0; i < 2; i++) {
    member other = shuffled(me);
    (*(rank_body **)me->context)(&other);
    OK(tier_ep_comm_free(&other.comm));
  }
}

void run_shuffled(int size, rank_body *body, rng *r) {
  for (int i = 0; i < trials(3); i++) {
    layout places = random_layout(size, r);
    run_ranks(&places, shuffle_and_run, (void *)&body, r);
  }
}

void exercise(member *me, int rounds) {
  random_traffic(me);
  for (int i = 0; i < rounds; i++) {
    random_movement(me);
    random_reduction(me);
  }
}

int finish_request(int code, tier_ep_request *request) {
  return code == TIER_EP_SUCCESS ? tier_ep_wait(request, TIER_EP_STATUS_IGNORE) : code;
}

tier_ep_datatype spaced_type(tier_ep_datatype item) {
  int size;
  tier_ep_datatype spaced;
  OK(tier_ep_type_size(item, &size));
  OK(tier_ep_type_create_resized(item, 0, 2L * size, &spaced));
  OK(tier_ep_type_commit(&spaced));
  return spaced;
}
