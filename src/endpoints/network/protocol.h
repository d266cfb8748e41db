/* The receiving half of a poll, for the farewell, which must send nothing unasked. Only under the network's lock. */
#ifndef TIERFOLD_ENDPOINTS_NETWORK_PROTOCOL_H
#define TIERFOLD_ENDPOINTS_NETWORK_PROTOCOL_H

#include <stdbool.h>

/* True if anything happened. */
bool ep_take_arrivals(bool thorough);

#endif
