/* The one copy of a long message inside a process. The other side's thread is usually just waiting, so it does half. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_SHARED_COPY_H
#define TIERFOLD_ENDPOINTS_ENGINE_SHARED_COPY_H

#include "endpoints/engine/endpoint.h"

/* Returns when all is copied. `self` is the side that the calling thread works for. */
void ep_share_copy(ep_buffer to, ep_buffer from, int64_t bytes, const ep_endpoint *self, ep_endpoint *other);

/* Joins in a copy that waits for help at this endpoint. False if there is none. */
bool ep_help_copy(ep_endpoint *endpoint);

#endif
