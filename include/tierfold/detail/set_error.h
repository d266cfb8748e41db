/* How tierfold's other libraries leave a message for tier_last_error(). It is not for programs. */
#ifndef TIERFOLD_DETAIL_SET_ERROR_H
#define TIERFOLD_DETAIL_SET_ERROR_H

#include "export.h"

TIER_API __attribute__((cold, format(printf, 1, 2))) void tier_set_error(const char *format, ...);

#endif
