/* The headers and short messages of a link, which all go through one MPI queue. Only under the network's lock. */
#ifndef TIERFOLD_ENDPOINTS_NETWORK_PACKETS_H
#define TIERFOLD_ENDPOINTS_NETWORK_PACKETS_H

#include "endpoints/network/link.h"

/* Copies the payload, and returns at once. `about` is the send that the packet is for, or NULL. */
void ep_send_packet(ep_peer *to, ep_packet_kind kind, const ep_transfer *about, ep_buffer payload);

static inline void ep_send_notice(ep_peer *to, ep_packet_kind kind, const ep_transfer *about, ep_notice notice) {
  ep_send_packet(to, kind, about, ep_bytes(&notice, sizeof notice));
}

/* The next arrival, good until the next call; or NULL. */
const ep_inbox *ep_next_packet(ep_link *link);

/* Whether MPI may still have one. It needs no lock. */
bool ep_packets_are_leaving(void);

/* Frees sent packets, up to the first that MPI still has. True if none is left. */
bool ep_reap_packets(void);

#endif
