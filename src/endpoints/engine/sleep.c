/* The part of a wait that leaves its core.
 *
 * Nothing wakes a thread when MPI has a message, or when a nonblocking collective can go on. While there is such work,
 * one of the sleepers, the watch, only naps, and does it for all. When its wait ends it hands the job on. */
#include "endpoints/engine/background.h"
#include "endpoints/engine/deadlock.h"
#include "endpoints/engine/wait.h"
#include "endpoints/engine/wake.h"
#include "endpoints/network/network.h"

enum {
  /* A nap is this fraction of the time waited so far, and so is the delay that it can add. */
  NAP_DIVISOR = 8,
  NAP_DIVISOR_WHILE_STREAMING = 128, /* MPI may move a long message only while it is polled */
  SHORTEST_NAP_NS = 10000,
  LONGEST_NAP_NS = 1000000,
  STUCK_NS = 500000000 /* a sleep this long may be a deadlock */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ep_node sleepers = EP_EMPTY_LIST(sleepers); /* the first is the watch */
static _Atomic(ep_wait *) watch;

static void enlist(ep_wait *wait) {
  pthread_mutex_lock(&lock);
  if (!wait->enlisted_at) ep_list_append(&sleepers, &wait->in_sleepers);
  wait->enlisted_at = wait->announced;
  if (!watch) watch = wait;
  pthread_mutex_unlock(&lock);
}

void ep_wait_leave_sleepers(ep_wait *wait) {
  ep_endpoint *heir = NULL;
  pthread_mutex_lock(&lock);
  ep_list_remove(&wait->in_sleepers);
  if (watch == wait) {
    watch = ep_list_is_empty(&sleepers) ? NULL : EP_ITEM(sleepers.next, ep_wait, in_sleepers);
    if (watch) heir = watch->enlisted_at;
  }
  pthread_mutex_unlock(&lock);
  if (heir) ep_wake(heir);
}

static bool must_nap(ep_wait *wait) {
  if (wait->scattered || ep_network_is_this_threads()) return true;
  if (!ep_network_is_open() && ep_background_is_empty()) return false;
  if (wait->enlisted_at != wait->announced) enlist(wait);
  return watch == wait;
}

static void nap(const ep_wait *wait, int64_t waited) {
  int64_t length = waited / (ep_network_is_streaming() ? NAP_DIVISOR_WHILE_STREAMING : NAP_DIVISOR);
  if (length < SHORTEST_NAP_NS) length = SHORTEST_NAP_NS;
  ep_sleep(wait->announced, wait->wakes, length < LONGEST_NAP_NS ? length : LONGEST_NAP_NS);
}

/* True if anything moved. */
static bool work_for_all(const ep_wait *wait) {
  bool moved = false;
  while (wait->announced->wakes == wait->wakes && ep_network_poll(EP_SURVEY)) moved = true;
  return ep_background_sweep() || moved;
}

void ep_wait_sleep(ep_wait *wait) {
  ep_endpoint *endpoint = wait->announced;
  int64_t quiet_since = wait->since, checked = ep_nanoseconds();
  bool stuck = false;
  while (endpoint->wakes == wait->wakes) {
    if (must_nap(wait))
      nap(wait, ep_nanoseconds() - quiet_since);
    else
      ep_sleep(endpoint, wait->wakes, STUCK_NS);
    if (endpoint->wakes != wait->wakes) break;
    bool moved = work_for_all(wait);
    if (wait->scattered) break;
    int64_t now = ep_nanoseconds();
    if (moved) {
      quiet_since = checked = now;
    } else if (now - checked >= STUCK_NS) {
      checked = now;
      stuck = ep_deadlock_check(wait);
    }
  }
  if (stuck) ep_deadlock_leave(wait);
}
