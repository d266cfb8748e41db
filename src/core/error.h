/* How the library fails: a status to return, and a message for tier_last_error(). */
#ifndef TIERFOLD_CORE_ERROR_H
#define TIERFOLD_CORE_ERROR_H

#include "core/private.h"

/* Records the message and yields the status. */
#define TIER_FAIL(status, ...) (tier_private_set_error(TIER_REASON_OTHER, __VA_ARGS__), (status))
#define TIER_REFUSE(...) TIER_FAIL(TIER_ERROR_ARGUMENT, __VA_ARGS__)

/* Returns from the calling function if `call` fails. */
#define TIER_TRY(call)                                                                                                 \
  do {                                                                                                                 \
    tier_status tried_ = (call);                                                                                       \
    if (tried_ != TIER_OK) return tried_;                                                                              \
  } while (0)

#endif
