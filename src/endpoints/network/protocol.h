/* The receiving half of a poll, for the farewell, which must send nothing unasked. Only under the network's lock. */
#ifndef TIERFOLD_ENDPOINTS_NETWORK_PROTOCOL_H
#define TIERFOLD_ENDPOINTS_NETWORK_PROTOCOL_H

#include <stdbool.h>

/* At most one from each link. True if there was any. */
bool ep_take_arrivals(void);

#endif
