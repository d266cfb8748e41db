/* Buffered sends. */
#ifndef TIERFOLD_ENDPOINTS_MESSAGES_BUFFERED_H
#define TIERFOLD_ENDPOINTS_MESSAGES_BUFFERED_H

#include "endpoints/messages/arguments.h"

int ep_send_buffered(ep_comm *comm, ep_side side);

/* Waits until the calling rank's buffered messages have left. */
int ep_flush_buffered(void);

#endif
