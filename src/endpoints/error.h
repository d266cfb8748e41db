/* How a call fails. Inner functions return an error class and leave a message; the public call then raises it. */
#ifndef TIERFOLD_ENDPOINTS_ERROR_H
#define TIERFOLD_ENDPOINTS_ERROR_H

#include <tierfold/endpoints.h>

struct ep_comm;
typedef struct ep_errhandler ep_errhandler;

__attribute__((cold, format(printf, 1, 2))) void ep_set_cause(const char *format, ...);

/* Records the cause and yields TIER_EP_ERR_<class>. */
#define EP_FAIL(class, ...) (ep_set_cause(__VA_ARGS__), TIER_EP_ERR_##class)
#define EP_NO_MEMORY EP_FAIL(NO_MEM, "out of memory")
/* Yields success, or an error that names a NULL argument. */
#define EP_GIVEN(pointer) ((pointer) ? TIER_EP_SUCCESS : EP_FAIL(ARG, "`%s` is NULL", #pointer))

/* Puts the call's name and the rank in front of the cause, runs the error handler of `comm`, and returns `code`. With a
 * NULL `comm` it is the handler of the thread's TIER_EP_COMM_WORLD, and none if there is no such. `call` is __func__.
 */
__attribute__((cold)) int ep_raise(struct ep_comm *comm, int code, const char *call);

/* In an inner function: returns if `call` fails. */
#define EP_TRY(call)                                                                                                   \
  do {                                                                                                                 \
    int tried_ = (call);                                                                                               \
    if (tried_ != TIER_EP_SUCCESS) return tried_;                                                                      \
  } while (0)

static inline int ep_outcome(struct ep_comm *comm, int code, const char *call) {
  if (code != TIER_EP_SUCCESS) ep_raise(comm, code, call);
  return code;
}

/* In a public call: the first raises and returns if `call` fails, and the second returns its outcome in any case. */
#define EP_CHECK(comm, call) EP_TRY(ep_outcome(comm, call, __func__))
#define EP_RETURN(comm, call) return ep_outcome(comm, call, __func__)

/* NULL is TIER_EP_ERRORS_RETURN. */
void ep_errhandler_drop(ep_errhandler *handler);

/* Keeps and returns the communicator's, which another thread may be replacing. */
ep_errhandler *ep_errhandler_of(const struct ep_comm *comm);

#endif
