/* Closes the links when MPI ends, leaving it no pending request and no unreceived packet.
 *
 * A process sends a synchronous farewell to each peer that it has written to. When those are done, all its packets have
 * been matched, and it enters a barrier. It goes on receiving until that ends. */
#include <unistd.h>

#include "endpoints/network/courier.h"
#include "endpoints/network/flights.h"
#include "endpoints/network/packets.h"
#include "endpoints/network/protocol.h"

enum { BARRIER_TAG = 0, NAP_US = 50 };

static bool receive_some(void) { return ep_flights_poll(true) || ep_take_arrivals(); }

static void keep_receiving(void) {
  if (!receive_some()) usleep(NAP_US);
}

static void complete(tier_ep_mpi_handle request) {
  for (int done = 0; ep_must(ep_bridge->test(request, &done)), !done;) keep_receiving();
}

static void barrier(const ep_link *link) {
  for (int64_t distance = 1; distance < link->size; distance *= 2) {
    int to = (int)((link->rank + distance) % link->size),
        from = (int)((link->rank - distance + link->size) % link->size);
    tier_ep_mpi_handle send = 0, receive = 0;
    ep_must(ep_bridge->receive(link->data, from, BARRIER_TAG, NULL, 0, &receive));
    ep_must(ep_bridge->send(link->data, to, BARRIER_TAG, NULL, 0, false, &send));
    complete(receive);
    complete(send);
  }
}

static void settle(void) {
  while (!ep_reap_packets() || ep_flights_are_arriving()) keep_receiving();
}

void ep_network_close(void) {
  ep_courier_stop();
  ep_network_lock();
  ep_network_open = false;
  for (ep_link *link = ep_links; link; link = link->next)
    for (ep_peer *peer = link->peers; peer < link->peers + link->size; peer++)
      if (peer->contacted) ep_send_notice(peer, EP_PACKET_FAREWELL, NULL, (ep_notice){0});
  settle();
  for (ep_link *link = ep_links; link; link = link->next) barrier(link);
  while (receive_some()) continue;
  settle();
  /* The links' memory stays, because unreceived messages still name their peers. */
  for (ep_link *link = ep_links; link; link = link->next) {
    while (link->taken != link->posted) ep_must(ep_bridge->cancel(link->inboxes[link->taken++ % EP_INBOXES].request));
    ep_must(ep_bridge->release(link->packets));
    ep_must(ep_bridge->release(link->data));
  }
  ep_network_unlock();
}
