/* Slows down a sender whose receiver already holds too many unreceived copies. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_FLOOD_H
#define TIERFOLD_ENDPOINTS_ENGINE_FLOOD_H

#include "endpoints/engine/message.h"

/* Returns when a short send may leave a copy, or its receiver is closed. */
void ep_await_room(const ep_transfer *send);

#endif
