/* The per-thread message behind tier_last_error(). */
#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[1024];

void tier_set_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
}

const char *tier_last_error(void) { return message; }
