/* The sender waits as long as the receiver takes messages. A receiver that takes none may be waiting for this very
 * sender, in any way, and programs count on an MPI to buffer short messages. So the limit then gives way by a step. */
#include "endpoints/engine/flood.h"

#include <unistd.h>

#include "endpoints/engine/mailbox.h"
#include "endpoints/engine/wait.h"
#include "endpoints/network/network.h"

/* A step for each of these. They trade a stuck flood's delay against the memory that a paused receiver comes to hold.
 */
enum {
  PATIENCE_NS = 250000000,
  PATIENCE_IN_A_MUTUAL_FLOOD_NS = 20000000, /* where the sender itself holds much that it has not received */
  NAP_US = 50
};

/* What the receiver holds, as far as the sender knows; or 0 if there is room. */
static int64_t backlog(const ep_transfer *send) {
  if (send->peer.process != EP_HERE) return ep_network_backlog(send);
  ep_endpoint *to = ep_endpoints[send->peer.endpoint];
  return ep_takes_copies(to) ? 0 : ep_mailbox_held(to);
}

void ep_await_room(const ep_transfer *send) {
  int64_t since = 0;
  for (int64_t least = INT64_MAX, held; (held = backlog(send)) > 0; usleep(NAP_US)) {
    if (held < least) since = ep_nanoseconds();
    least = held;
    ep_progress(send->owner);
    bool is_mutual = ep_mailbox_held(send->owner) > EP_FLOOD_STEP / 4;
    if (ep_nanoseconds() - since < (is_mutual ? PATIENCE_IN_A_MUTUAL_FLOOD_NS : PATIENCE_NS)) continue;
    if (send->peer.process == EP_HERE)
      ep_mailbox_widen(ep_endpoints[send->peer.endpoint]);
    else
      ep_network_widen(send);
  }
}
