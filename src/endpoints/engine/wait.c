/* The part of a wait that stays on its core. */
#include "endpoints/engine/wait.h"

#include "endpoints/engine/background.h"
#include "endpoints/engine/mailbox.h"
#include "endpoints/engine/shared_copy.h"
#include "endpoints/engine/wake.h"
#include "endpoints/network/network.h"

enum {
  SPIN_NS = 10000, /* covers a round trip between cores, and is lost whenever the other side needs this core */
  /* Longer than a sleeper takes to answer, or two ranks would keep putting each other to sleep. */
  AWAKE_NS = 300000,
  /* The same where nothing else wants the core. It covers the skew of ranks that compute between collectives, in which
   * the delay of each round's sleeper would add up. */
  AWAKE_ON_A_FREE_CORE_NS = 5000000,
  /* A yield this long gave the core to a busy stranger. A sleeper gets it back sooner, so the next waits do not yield.
   */
  COSTLY_YIELD_NS = 1000000,
  WAITS_WITHOUT_YIELD = 64,
  LOOKS_PER_TURN = 8,
  TURNS_PER_CHORE = 8, /* between looks at the clock, and at the network when the wait is for this process */
  POLLS_PER_SWEEP = 8,
  POLLS_PER_YIELD = 64,
  MOST_ARRIVALS = 64 /* that one test takes off the network */
};

static _Thread_local unsigned waits_without_yield, empty_polls;

int64_t ep_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* False when it is time to sleep. */
static bool stay_awake(const ep_wait *wait) {
  int64_t before = ep_nanoseconds();
  bool core_is_free = waits_without_yield == 0 && !ep_cores_are_short();
  if (before - wait->since > (core_is_free ? AWAKE_ON_A_FREE_CORE_NS : AWAKE_NS) ||
      (waits_without_yield > 0 && ep_cores_are_short())) {
    waits_without_yield -= waits_without_yield > 0;
    return false;
  }
  if (waits_without_yield > 0) return true;
  sched_yield();
  if (ep_nanoseconds() - before > COSTLY_YIELD_NS) waits_without_yield = WAITS_WITHOUT_YIELD;
  return true;
}

/* The tightest loop, for the two cache lines through which this process's answer comes. True if one has. */
static bool watch(ep_endpoint *endpoint, const ep_transfer *transfer, int looks) {
  for (; looks > 0; looks--) {
    if (ep_drain(endpoint) || ep_is_done(transfer)) return true;
    ep_pause();
  }
  return false;
}

static void idle(ep_wait *wait, ep_endpoint *endpoint) {
  if (!wait->yielding) {
    int64_t now = ep_nanoseconds();
    if (!wait->since) wait->since = now;
    wait->yielding = ep_cores_are_short() || now - wait->since > SPIN_NS;
  } else if (ep_background_sweep()) {
    ep_wait_restart(wait);
  } else if (!stay_awake(wait)) {
    if (ep_announce_sleep(endpoint, &wait->wakes))
      wait->announced = endpoint;
    else
      sched_yield(); /* to the thread that is filling or matching a cell */
  }
}

bool ep_wait_step(ep_wait *wait, const ep_transfer *transfer) {
  ep_endpoint *endpoint = transfer->owner;
  if (wait->announced == endpoint) {
    wait->transfer = transfer;
    ep_wait_sleep(wait);
    /* A scattered wait wakes just to look, and goes straight back to sleep. */
    if (wait->scattered && endpoint->wakes == wait->wakes)
      wait->announced = NULL;
    else
      ep_wait_restart(wait);
    return !wait->deadlocked;
  }
  wait->announced = NULL;
  bool remote = transfer->peer.process != EP_HERE, hurried = wait->yielding || ep_cores_are_short();
  bool chores = hurried || ++wait->turns % TURNS_PER_CHORE == 0;
  ep_poll_manner manner = remote && !hurried && transfer->peer.endpoint >= 0 ? EP_LISTEN : EP_GLANCE;
  bool moved = (chores || remote) && ep_network_poll(manner);
  if (watch(endpoint, transfer, remote || hurried ? 1 : LOOKS_PER_TURN) || moved || ep_help_copy(endpoint))
    ep_wait_restart(wait);
  else if (chores)
    idle(wait, endpoint);
  return true;
}

int ep_wait_end(ep_wait *wait) {
  if (wait->enlisted_at) ep_wait_leave_sleepers(wait);
  return wait->deadlocked ? TIER_EP_ERR_OTHER : TIER_EP_SUCCESS;
}

void ep_progress(ep_endpoint *endpoint) {
  for (int i = 0; i < MOST_ARRIVALS && ep_network_poll(EP_GLANCE); i++) continue;
  ep_drain(endpoint);
}

void ep_found_nothing(void) {
  empty_polls++;
  if (empty_polls % POLLS_PER_SWEEP == 0) ep_background_sweep();
  if (empty_polls % POLLS_PER_YIELD == 0 || ep_cores_are_short()) sched_yield();
}
