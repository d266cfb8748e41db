/* What the files on errors share. */
#ifndef TIERFOLD_ENDPOINTS_OBJECTS_ERRORS_H
#define TIERFOLD_ENDPOINTS_OBJECTS_ERRORS_H

#include "endpoints/rank.h"

/* Makes this thread's last message from its cause. `comm` may be NULL. */
void ep_record_failure(const ep_comm *comm, int code, const char *call);

/* The code that went with tier_ep_last_error(). */
int ep_last_code(void);

/* Prints this thread's last message, and ends the job. */
_Noreturn void ep_die(int status);

/* Negative for a code that the calling rank does not know. */
int ep_class_of(int code);
/* Fills TIER_EP_MAX_ERROR_STRING bytes at most with what a code means, and returns the length. */
int ep_describe_code(int code, char *text);
void ep_added_codes_free(ep_rank *rank);

void ep_make_errors_fatal(ep_comm *comm);

#endif
