/* What each thread can ask about its last call: why it failed, or which route it took. */
#include <stdarg.h>
#include <stdio.h>

#include "core/device.h"
#include "core/private.h"

static _Thread_local struct {
  const char *route;
  tier_reason reason;
  char message[1024];
} last;

void tier_private_set_error(tier_reason reason, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(last.message, sizeof last.message, format, arguments);
  va_end(arguments);
  last.reason = reason;
}

const char *tier_last_error(void) { return last.message; }

tier_reason tier_last_reason(void) { return last.reason; }

void tier_name_route(const char *name) { last.route = name; }

const char *tier_last_route(void) { return last.route ? last.route : ""; }
