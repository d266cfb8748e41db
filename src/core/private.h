/* What libtierfold exports for tierfold's other libraries, of the same release. It is not installed. */
#ifndef TIERFOLD_CORE_PRIVATE_H
#define TIERFOLD_CORE_PRIVATE_H

#include <tierfold/tierfold.h>

/* Leaves what tier_last_error() and tier_last_reason() give on this thread. */
TIER_API __attribute__((cold, format(printf, 2, 3))) void tier_private_set_error(tier_reason reason, const char *format,
                                                                                 ...);

#endif
