/* A stuck thread cannot leave while the lock is held. So if every active endpoint has one, and none of them has been
 * woken since it last looked, none of them can wake another. That leaves the process's other threads, any of which may
 * use an endpoint unless its thread level rules that out. So those must be blocked for good too. */
#include "endpoints/engine/deadlock.h"

#include <stdio.h>

#include "endpoints/comm.h"
#include "endpoints/engine/background.h"
#include "endpoints/engine/quiet.h"
#include "endpoints/engine/wake.h"

enum { MOST_NAMED = 16, BETWEEN_SURVEYS_NS = 250000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ep_node stuck_waits = EP_EMPTY_LIST(stuck_waits); /* of all runs */

static bool all_are_stuck(const ep_run *run) {
  if (run->stuck < run->active || run->has_outsiders || !ep_background_is_still()) return false;
  for (int rank = 0; rank < run->count; rank++) {
    const ep_endpoint *endpoint = ep_endpoints[run->first + rank];
    if (endpoint->stuck && (endpoint->shared || endpoint->wakes != endpoint->stuck->wakes)) return false;
  }
  return true;
}

static bool is_stuck(int thread) {
  for (ep_node *node = stuck_waits.next; node != &stuck_waits; node = node->next) {
    const ep_wait *wait = EP_ITEM(node, ep_wait, in_stuck);
    if (wait->thread == thread) return !wait->announced->run->has_outsiders && wait->announced->wakes == wait->wakes;
  }
  return false;
}

static bool no_other_thread_can_help(ep_run *run) {
  bool ruled_out = true;
  for (int rank = 0; rank < run->count; rank++) ruled_out &= ep_endpoints[run->first + rank]->sole_caller;
  int64_t now = ep_nanoseconds();
  if (ruled_out || now - run->surveyed < BETWEEN_SURVEYS_NS) return ruled_out;
  uint64_t earlier = run->quiet;
  run->surveyed = now;
  run->quiet = ep_quiet_mark(is_stuck);
  return run->quiet && run->quiet == earlier && all_are_stuck(run);
}

static void describe(FILE *text, const ep_run *run, int rank, const ep_transfer *transfer) {
  ep_envelope envelope = transfer->message.envelope;
  bool collective = envelope.context % EP_CONTEXTS != EP_USER_CONTEXT;
  const char *action = transfer->receives ? "to receive from" : "to send to";
  fprintf(text, "rank %d waits %s ", rank, collective ? "in a collective for" : action);
  if (transfer->peer.endpoint < 0) {
    fputs("any rank", text);
  } else {
    bool gone = !ep_endpoints[transfer->peer.endpoint]->stuck;
    fprintf(text, "rank %d%s", transfer->peer.endpoint - run->first, gone ? " (which has finished)" : "");
  }
  if (!collective && envelope.tag != TIER_EP_ANY_TAG) fprintf(text, " with tag %d", envelope.tag);
}

/* Ranks are those of the communicator that the run began with. */
static void write_report(ep_run *run) {
  FILE *text = fmemopen(run->report, sizeof run->report - 1, "w");
  if (!text) return;
  for (int rank = 0, named = 0; rank < run->count && named < MOST_NAMED; rank++) {
    const ep_wait *wait = ep_endpoints[run->first + rank]->stuck;
    if (!wait) continue;
    fputs(named++ ? "; " : ": ", text);
    describe(text, run, rank, wait->transfer);
  }
  if (run->stuck > MOST_NAMED) fprintf(text, "; and %d more", run->stuck - MOST_NAMED);
  fclose(text);
}

static void end_deadlock(ep_run *run) {
  write_report(run);
  for (int rank = 0; rank < run->count; rank++) {
    ep_endpoint *endpoint = ep_endpoints[run->first + rank];
    if (!endpoint->stuck) continue;
    endpoint->stuck->deadlocked = true;
    ep_wake(endpoint);
  }
}

bool ep_deadlock_check(ep_wait *wait) {
  ep_endpoint *endpoint = wait->announced;
  ep_run *run = endpoint->run;
  pthread_mutex_lock(&lock);
  if (!endpoint->stuck && !endpoint->retired) {
    endpoint->stuck = wait;
    run->stuck++;
    wait->thread = gettid();
    ep_list_append(&stuck_waits, &wait->in_stuck);
  } else if (endpoint->stuck == wait && all_are_stuck(run) && no_other_thread_can_help(run)) {
    end_deadlock(run);
  }
  bool counted = endpoint->stuck == wait;
  if (!counted) endpoint->shared = true; /* two threads wait on it, so there may be a third */
  pthread_mutex_unlock(&lock);
  return counted;
}

void ep_deadlock_leave(ep_wait *wait) {
  ep_endpoint *endpoint = wait->announced;
  pthread_mutex_lock(&lock);
  endpoint->stuck = NULL;
  endpoint->run->stuck--;
  endpoint->run->quiet = 0;
  ep_list_remove(&wait->in_stuck);
  if (wait->deadlocked) ep_set_cause("deadlock, with every rank blocked%s", endpoint->run->report);
  pthread_mutex_unlock(&lock);
}
