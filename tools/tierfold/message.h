/* Errors and warnings: one line each on standard error. An error ends the run. */
#ifndef TIERFOLD_COMMAND_MESSAGE_H
#define TIERFOLD_COMMAND_MESSAGE_H

#include <stddef.h>
#include <stdio.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* Bad data or a failed system call: exits with status 1, and discards an unfinished output file. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);

/* Bad usage: the same, with status 2. */
_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1);

void warning(const char *format, ...) PRINTF_LIKE(1);

/* Writes one character of `text`, as \xNN if a terminal could act on it, and returns the next one. */
const char *put_visible(const char *text, FILE *stream);

#endif
