/* The data of offers between processes. The sender starts a synchronous MPI send along with its offer, and the receiver
 * answers with an MPI receive once the offer is matched. So the data goes straight between the users' buffers, and the
 * sender's library need not be running for it. Only under the network's lock. */
#ifndef TIERFOLD_ENDPOINTS_NETWORK_FLIGHTS_H
#define TIERFOLD_ENDPOINTS_NETWORK_FLIGHTS_H

#include "endpoints/network/link.h"

int ep_flight_send(ep_peer *to, ep_transfer *send, ep_send_mode mode);

/* Starts the data of an offer that was held back. */
void ep_flight_matched(int data_tag);

/* Frees the offer. With a NULL `receive` the data is thrown away. */
void ep_flight_receive(ep_message *offer, ep_transfer *receive);

/* Asks the other side to withdraw the offer; the send ends after the answer. */
void ep_flight_cancel(ep_transfer *send);
void ep_flight_answered(int data_tag, bool withdrawn);

/* Tests a few flights, or all. True if one moved. */
bool ep_flights_poll(bool thorough);

bool ep_flights_are_arriving(void);

#endif
