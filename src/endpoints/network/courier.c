/* The courier naps, and polls when no other thread has. */
#include "endpoints/network/courier.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "endpoints/engine/background.h"
#include "endpoints/network/packets.h"

/* Each nap without news is twice the last. The longest trades a message's delay against a wake-up on a busy core. */
enum { SHORTEST_NAP_US = 50, LONGEST_NAP_WHILE_STREAMING_US = 1000, LONGEST_NAP_US = 8000 };

enum { PUSHES = 64 }; /* MPI may send only one queued packet each time that it is called */

atomic_bool ep_network_was_polled;
static atomic_bool running;
static pthread_t courier;

static bool go_round(void) {
  bool moved = false;
  for (int i = 0; i < PUSHES && ep_packets_are_leaving(); i++) moved |= ep_network_poll(EP_GLANCE);
  while (running && ep_network_poll(EP_SURVEY)) moved = true;
  moved |= ep_background_sweep();
  ep_network_was_polled = false;
  return moved;
}

static void *run_courier(void *unused) {
  for (int nap = LONGEST_NAP_US; running; usleep(nap)) {
    bool is_needed = !atomic_exchange(&ep_network_was_polled, false);
    bool is_busy = ep_network_is_streaming() || ep_packets_are_leaving();
    int longest = is_needed && is_busy ? LONGEST_NAP_WHILE_STREAMING_US : LONGEST_NAP_US;
    nap = is_needed && go_round() ? SHORTEST_NAP_US : 2 * nap < longest ? 2 * nap : longest;
  }
  return unused;
}

/* It takes none of the program's signals. */
void ep_courier_start(void) {
  if (!ep_has_courier() || atomic_exchange(&running, true)) return;
  sigset_t all, old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  int error = pthread_create(&courier, NULL, run_courier, NULL);
  pthread_sigmask(SIG_SETMASK, &old, NULL);
  ep_must(error ? "no thread can be started" : NULL);
}

void ep_courier_stop(void) {
  if (atomic_exchange(&running, false)) pthread_join(courier, NULL);
}
