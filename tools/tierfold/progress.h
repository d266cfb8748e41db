/* A progress line on standard error, shown only on a terminal and only once a run has lasted a while. */
#ifndef TIERFOLD_COMMAND_PROGRESS_H
#define TIERFOLD_COMMAND_PROGRESS_H

#include <stdint.h>

/* `total_bytes` is negative when it is not known. */
void progress_show(const char *activity, int64_t done_bytes, int64_t total_bytes);

/* Erases the line, before anything else is written to the terminal. Safe in a signal handler. */
void progress_clear(void);

/* Erases the line for good, because results are about to share the screen. */
void progress_stop(void);

#endif
