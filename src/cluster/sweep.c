/* A butterfly, which gives each rank both the total and what lies to one side of it.
 *
 * With 2^k + r ranks, the first 2r pair up: the even one hands its parcel to the odd one, and waits for the answer. The
 * 2^k seats that remain trade in k rounds. Messages have the length of what they hold, and who sends to whom never
 * depends on the arguments, so ranks that disagree still meet. */
#include "cluster/sweep.h"

#include <string.h>

#include "core/error.h"

enum { TAG = 0, SHORT_PARCEL = 8192 /* bytes; past them, a further message is cheap beside the copying */ };

typedef struct sweep {
  const cluster_team *team;
  const cluster_joiner *joiner;
  cluster_reach reach;
  cluster_parcel *all; /* of the ranks heard from so far */
  cluster_parcel side; /* the body of those among them that lie earlier, or later */
  uint64_t before;
} sweep;

static int bytes_in(const cluster_parcel *parcel) { return (int)(sizeof(cluster_note) + parcel->size); }

/* Either rank may be TIER_EP_PROC_NULL. */
static tier_status swap_bytes(const cluster_team *team, int to, const void *own, int bytes, int from, void *room,
                              int capacity, tier_ep_status *found) {
  return cluster_outcome(
      tier_ep_sendrecv(own, bytes, TIER_EP_BYTE, to, TAG, room, capacity, TIER_EP_BYTE, from, TAG, team->comm, found));
}

/* Sends `own` and receives `theirs`, either of which may be NULL. A long parcel follows a message that gives its size.
 */
static tier_status trade_with(const cluster_team *team, int rank, const cluster_parcel *own, cluster_parcel *theirs) {
  int to = own ? rank : TIER_EP_PROC_NULL, from = theirs ? rank : TIER_EP_PROC_NULL;
  int own_bytes = own ? bytes_in(own) : 0, bytes = 0;
  const void *own_start = own ? cluster_note_of(own) : NULL;
  bool own_is_long = own_bytes > SHORT_PARCEL;
  char arrived[SHORT_PARCEL];
  tier_ep_status found;
  TIER_TRY(swap_bytes(team, to, own_is_long ? &own_bytes : own_start, own_is_long ? (int)sizeof own_bytes : own_bytes,
                      from, arrived, sizeof arrived, &found));
  bytes = (int)found.private_bytes;
  bool theirs_is_long = theirs && bytes == sizeof bytes;
  if (theirs_is_long) memcpy(&bytes, arrived, sizeof bytes);
  tier_status room = theirs ? cluster_parcel_resize(theirs, (size_t)bytes - sizeof(cluster_note)) : TIER_OK;
  if (room != TIER_OK) cluster_parcel_fail(theirs, team->rank, room);
  if (theirs && !theirs_is_long && room == TIER_OK) memcpy(cluster_note_of(theirs), arrived, (size_t)bytes);
  if (!own_is_long && !theirs_is_long) return TIER_OK;

  /* Without room the message is cut short, so that its sender can go on. */
  bool takes = theirs_is_long && room == TIER_OK;
  tier_status status = swap_bytes(team, own_is_long ? to : TIER_EP_PROC_NULL, own_start, own_bytes,
                                  theirs_is_long ? from : TIER_EP_PROC_NULL, takes ? cluster_note_of(theirs) : NULL,
                                  takes ? bytes : 0, NULL);
  return room == TIER_OK ? status : TIER_OK;
}

static tier_status send_to(const cluster_team *team, int rank, const cluster_parcel *parcel) {
  return trade_with(team, rank, parcel, NULL);
}

static tier_status receive_from(const cluster_team *team, int rank, cluster_parcel *parcel) {
  return trade_with(team, rank, NULL, parcel);
}

/* A failure goes into the total, from where it spreads. */
static void join_bodies(const sweep *it, cluster_parcel *into, cluster_parcel *other, bool other_is_left) {
  if (cluster_note_of(it->all)->status || !other->size || !it->joiner) return;
  tier_status status = into->size ? it->joiner->join(it->joiner->context, into, other, other_is_left)
                                  : cluster_parcel_set_body(into, cluster_body_of(other), other->size);
  cluster_parcel_fail(it->all, it->team->rank, status);
}

static void add_to_side(sweep *it, cluster_parcel *other, bool is_earlier, bool is_nearest) {
  if (is_earlier) it->before += cluster_note_of(other)->count;
  if (it->reach == (is_earlier ? CLUSTER_EARLIER : CLUSTER_LATER))
    join_bodies(it, &it->side, other, is_earlier != is_nearest);
}

static tier_status trade_in_rounds(sweep *it, int seats, int pairs, cluster_parcel *theirs) {
  int rank = it->team->rank;
  int seat = rank < 2 * pairs ? rank / 2 : rank - pairs;
  for (int bit = 1; bit < seats; bit *= 2) {
    int other = seat ^ bit;
    TIER_TRY(trade_with(it->team, other < pairs ? 2 * other + 1 : other + pairs, it->all, theirs));
    cluster_join_notes(it->all, theirs, other < seat);
    add_to_side(it, theirs, other < seat, false);
    /* After the last round, only the note is wanted of a scan's total. */
    if (it->reach == CLUSTER_ALL || 2 * bit < seats) join_bodies(it, it->all, theirs, other < seat);
  }
  return TIER_OK;
}

/* Makes `all` the answer for the rank whose side has been gathered. */
static void conclude(sweep *it) {
  cluster_note_of(it->all)->before = it->before;
  if (it->reach == CLUSTER_ALL || cluster_note_of(it->all)->status) return;
  tier_status status = cluster_parcel_set_body(it->all, cluster_body_of(&it->side), it->side.size);
  cluster_parcel_fail(it->all, it->team->rank, status);
}

static tier_status speak_for_pair(sweep *it, int seats, int pairs, cluster_parcel *theirs, cluster_parcel *even,
                                  cluster_parcel *odd) {
  const cluster_team *team = it->team;
  TIER_TRY(receive_from(team, team->rank - 1, even));
  if (it->reach == CLUSTER_LATER) join_bodies(it, odd, it->all, false);
  cluster_join_notes(it->all, even, true);
  join_bodies(it, it->all, even, true);
  TIER_TRY(trade_in_rounds(it, seats, pairs, theirs));

  /* The even rank has the pair's side, and the odd rank too if it looks that way. */
  conclude(it);
  join_bodies(it, it->all, odd, true);
  TIER_TRY(send_to(team, team->rank - 1, it->all));
  add_to_side(it, even, true, true);
  return TIER_OK;
}

static tier_status take_part(sweep *it) {
  const cluster_team *team = it->team;
  int seats = 1 << (31 - __builtin_clz((unsigned)team->size));
  int pairs = team->size - seats;
  bool is_paired = team->rank < 2 * pairs;
  if (is_paired && team->rank % 2 == 0) {
    TIER_TRY(send_to(team, team->rank + 1, it->all));
    return receive_from(team, team->rank + 1, it->all);
  }
  enum { SPARES = 3 };
  cluster_parcel spare[SPARES];
  for (int i = 0; i < SPARES; i++) cluster_parcel_start(&spare[i], team);
  tier_status status = is_paired ? speak_for_pair(it, seats, pairs, &spare[0], &spare[1], &spare[2])
                                 : trade_in_rounds(it, seats, pairs, &spare[0]);
  for (int i = 0; i < SPARES; i++) cluster_parcel_free(&spare[i]);
  if (status == TIER_OK) conclude(it);
  return status;
}

tier_status cluster_sweep(const cluster_team *team, tier_status so_far, const cluster_joiner *joiner,
                          cluster_reach reach, cluster_parcel *parcel, cluster_place *place) {
  cluster_parcel_fail(parcel, team->rank, so_far);
  uint64_t own_count = cluster_note_of(parcel)->count;
  sweep it;
  it.team = team;
  it.joiner = joiner;
  it.reach = reach;
  it.all = parcel;
  it.before = 0;
  cluster_parcel_start(&it.side, team);
  tier_status status = take_part(&it);
  cluster_parcel_free(&it.side);
  TIER_TRY(status);
  const cluster_note *note = cluster_note_of(parcel);
  if (note->status) return TIER_FAIL((tier_status)note->status, "%s", (const char *)cluster_body_of(parcel));
  if (place) *place = (cluster_place){(int64_t)note->before, (int64_t)(note->count - note->before - own_count)};
  return TIER_OK;
}
