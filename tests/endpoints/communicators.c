/* Splits, duplicates and intercommunicators. Ranks are named by their place in the test's first communicator. */
#include <pthread.h>

#include "suite.h"

typedef struct roster {
  int size;
  int names[MOST_RANKS];
} roster;

/* The ranks that the communicator's peers are, and `own_name` is this one. */
static void check_peers(const member *me, int own_name, const roster *peers) {
  int names[MOST_RANKS];
  EQUAL(me->peers, peers->size);
  OK(tier_ep_allgather(&own_name, 1, TIER_EP_INT, names, 1, TIER_EP_INT, me->comm));
  for (int i = 0; i < peers->size; i++) EQUAL(names[i], peers->names[i]);
}

static void check_comparison(tier_ep_comm a, tier_ep_comm b, int expected) {
  int result;
  OK(tier_ep_comm_compare(a, b, &result));
  EQUAL(result, expected);
}

/* Few colours and keys, so that many are equal. Colour 2 is TIER_EP_UNDEFINED. */
static int colour_of(uint64_t seed, int name) { return (int)(mix(seed, name, 0, 0) % 7 / 3); }
static int key_of(uint64_t seed, int name) { return (int)(mix(seed, name, 1, 0) % 4) - 2; }

static roster split_of(const roster *all, uint64_t seed, int colour) {
  roster part = {0};
  for (int key = -2; key < 2; key++)
    for (int i = 0; i < all->size; i++)
      if (colour_of(seed, all->names[i]) == colour && key_of(seed, all->names[i]) == key)
        part.names[part.size++] = all->names[i];
  return part;
}

/* `own` and `peers` are the same for an intracommunicator. */
static void check_family(member *me, const roster *own, const roster *peers, int depth) {
  EQUAL(me->size, own->size);
  int name = own->names[me->rank];
  check_peers(me, name, peers);
  exercise(me, 2);
  if (!depth) return;

  tier_ep_comm comm;
  OK(tier_ep_comm_dup(me->comm, &comm));
  check_comparison(me->comm, me->comm, TIER_EP_IDENT);
  check_comparison(me->comm, comm, TIER_EP_CONGRUENT);
  member copy = member_of(comm, me->side, random_bits(&me->alike), NULL);
  check_peers(&copy, name, peers);

  uint64_t seed = random_bits(&me->alike);
  int colour = colour_of(seed, name);
  OK(tier_ep_comm_split(copy.comm, colour == 2 ? TIER_EP_UNDEFINED : 1000 * colour, key_of(seed, name), &comm));
  OK(tier_ep_comm_free(&copy.comm));
  roster own_part = split_of(own, seed, colour), peer_part = split_of(peers, seed, colour);
  EQUAL(comm == TIER_EP_COMM_NULL, colour == 2 || !peer_part.size);
  if (!comm) return;
  member part = member_of(comm, me->side, seed + (uint64_t)colour, NULL);
  EQUAL(part.is_inter, me->is_inter);
  CHECK(part.rank < own_part.size && own_part.names[part.rank] == name);
  bool has_all = own_part.size == own->size && peer_part.size == peers->size;
  bool in_order = !memcmp(&own_part, own, sizeof *own) && !memcmp(&peer_part, peers, sizeof *peers);
  check_comparison(me->comm, comm, !has_all ? TIER_EP_UNEQUAL : in_order ? TIER_EP_CONGRUENT : TIER_EP_SIMILAR);
  check_family(&part, &own_part, &peer_part, depth - 1);
  OK(tier_ep_comm_free(&comm));
}

static roster first_names(int first, int size) {
  roster all = {.size = size};
  for (int i = 0; i < size; i++) all.names[i] = first + i;
  return all;
}

static void split_again_and_again(member *me) {
  roster all = first_names(0, me->size);
  check_family(me, &all, &all, 3);
}

TEST(splits_of_random_layouts) {
  for (int i = 0; i < trials(18); i++) {
    layout places = random_layout(1 + (int)random_below(r, 14), r);
    run_ranks(&places, split_again_and_again, NULL, r);
  }
}

/* ---- Intercommunicators ---- */

static void check_merge(member *inter, const roster groups[2], int high_of_0, int high_of_1) {
  tier_ep_comm comm;
  OK(tier_ep_intercomm_merge(inter->comm, inter->side ? high_of_1 : high_of_0, &comm));
  member merged = member_of(comm, 0, random_bits(&inter->alike), NULL);
  CHECK(!merged.is_inter);
  /* With equal `high` either group may come first, so long as all ranks see the same order. */
  int first = !high_of_0 != !high_of_1 ? !!high_of_0 : merged.rank == inter->rank ? inter->side : !inter->side;
  roster both = groups[first];
  for (int i = 0; i < groups[!first].size; i++) both.names[both.size++] = groups[!first].names[i];
  EQUAL(merged.rank, inter->rank + (inter->side == first ? 0 : inter->peers));
  check_peers(&merged, groups[inter->side].names[inter->rank], &both);
  random_reduction(&merged);
  OK(tier_ep_comm_free(&comm));
}

static void check_intercommunicator(tier_ep_comm comm, int side, const roster groups[2], uint64_t seed) {
  member inter = member_of(comm, side, seed, NULL);
  CHECK(inter.is_inter);
  check_family(&inter, &groups[side], &groups[!side], 1);
  for (int i = 0; i < 4; i++) {
    random_movement(&inter);
    random_reduction(&inter);
    check_merge(&inter, groups, i & 1, i & 2);
  }
  OK(tier_ep_comm_free(&comm));
}

typedef enum arrangement { APART, MIXED, LEADERS_TOGETHER, ALL_TOGETHER, ARRANGEMENTS } arrangement;

typedef struct two_groups {
  roster groups[2];
  int leaders[2];
} two_groups;

static bool has_arrangement(const two_groups *it, const layout *places, arrangement wanted) {
  if (!it->groups[0].size || !it->groups[1].size) return false;
  int a = it->groups[0].names[it->leaders[0]], b = it->groups[1].names[it->leaders[1]];
  bool together = process_of(places, a) == process_of(places, b);
  bool leads_late = a > 0 && process_of(places, a - 1) == process_of(places, a); /* not its process's first thread */
  return leads_late && (processes == 1 || together == (wanted >= LEADERS_TOGETHER));
}

static two_groups draw_groups(const layout *places, arrangement wanted, rng *r) {
  for (;;) {
    two_groups it = {0};
    uint64_t sides = random_bits(r);
    int64_t home = random_below(r, processes);
    for (int rank = 0; rank < places->size; rank++) {
      int where = process_of(places, rank);
      if (wanted == ALL_TOGETHER && where != home) continue;
      roster *group = &it.groups[sides >> (wanted == APART && processes > 1 ? where : rank) & 1];
      int64_t at = random_below(r, group->size + 1);
      group->names[group->size++] = group->names[at];
      group->names[at] = rank;
    }
    for (int side = 0; side < 2; side++) it.leaders[side] = (int)random_below(r, it.groups[side].size);
    if (has_arrangement(&it, places, wanted)) return it;
  }
}

static void join_groups(member *me) {
  const two_groups *it = me->context;
  int side = TIER_EP_UNDEFINED, key = 0;
  for (int s = 0; s < 2; s++)
    for (int i = 0; i < it->groups[s].size; i++)
      if (it->groups[s].names[i] == me->rank) side = s, key = i;
  tier_ep_comm group, inter;
  OK(tier_ep_comm_split(me->comm, side, key, &group));
  if (side == TIER_EP_UNDEFINED) return;
  /* Only the leaders' peer arguments count. */
  bool leads = key == it->leaders[side];
  OK(tier_ep_intercomm_create(group, it->leaders[side], leads ? me->comm : TIER_EP_COMM_NULL,
                              leads ? it->groups[!side].names[it->leaders[!side]] : -9, 5, &inter));
  OK(tier_ep_comm_free(&group));
  check_intercommunicator(inter, side, it->groups, random_bits(&me->alike));
}

TEST(intercommunicators_in_each_arrangement) {
  for (int i = 0; i < ARRANGEMENTS * trials(5); i++) {
    layout places = random_layout((int)random_below(r, 8), r);
    for (int where = 0; where < processes; where++) places.counts[where] += 1 + !where, places.size += 1 + !where;
    two_groups it = draw_groups(&places, i % ARRANGEMENTS, r);
    run_ranks(&places, join_groups, &it, r);
  }
}

/* ---- Groups from separate calls of tier_ep_comm_create_endpoints ---- */

enum { THREADS = 2 }; /* of a group in each of its processes */

typedef struct separate_group {
  int side, leader, remote_leader;
  tier_ep_comm comms[THREADS], peer;
  const roster *groups;
  uint64_t seed;
} separate_group;

static void join_strangers(member *me) {
  const separate_group *it = me->context;
  tier_ep_comm inter;
  OK(tier_ep_intercomm_create(me->comm, it->leader, me->rank == it->leader ? it->peer : TIER_EP_COMM_NULL,
                              it->remote_leader, 5, &inter));
  check_intercommunicator(inter, it->side, it->groups, it->seed);
}

static void *run_group(void *argument) {
  separate_group *it = argument;
  run_threads(it->comms, THREADS, join_strangers, it, 0);
  return NULL;
}

/* The even processes are one group and the odd ones the other. A lone process holds both. */
static void join_separate_groups(bool peer_has_all, rng *r) {
  int here = processes == 1 ? 2 : 1, span = processes * here, leading[2];
  roster groups[] = {first_names(0, (span + 1) / 2 * THREADS), first_names(MOST_RANKS, span / 2 * THREADS)};
  separate_group sides[2];
  uint64_t seed = random_bits(r);
  for (int side = 0; side < 2; side++) {
    sides[side] = (separate_group){side, (int)random_below(r, groups[side].size), .groups = groups, .seed = seed};
    leading[side] = sides[side].leader / THREADS * 2 + side;
  }
  bool has_peer = peer_has_all || process == leading[0] || process == leading[1];
  tier_ep_parent own = job_split(process % 2), peers = job_split(has_peer);
  tier_ep_comm peer[2] = {0};
  if (has_peer) OK(tier_ep_comm_create_endpoints(peers, here, TIER_EP_INFO_NULL, peer));
  pthread_t threads[2];
  for (int i = 0; i < here; i++) {
    separate_group *it = &sides[(process + i) % 2];
    OK(tier_ep_comm_create_endpoints(own, THREADS, TIER_EP_INFO_NULL, it->comms));
    it->peer = peer[i];
    it->remote_leader = peer_has_all ? leading[!it->side] : leading[!it->side] > leading[it->side];
    EQUAL(pthread_create(&threads[i], NULL, run_group, it), 0);
  }
  for (int i = 0; i < here; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < here && has_peer; i++) OK(tier_ep_comm_free(&peer[i]));
  job_free(own);
  job_free(peers);
}

TEST(intercommunicators_of_separate_groups) {
  for (int i = 0; i < 2 * trials(2); i++) join_separate_groups(i % 2, r);
}

/* As a job's first test, it leaves the library to connect processes that have never shared a communicator. */
TEST_RUN(first_contact, WHEN_NAMED) { join_separate_groups(false, r); }
