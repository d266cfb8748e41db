/* Error handlers, and raising an error with them. */
#include <stdlib.h>

#include "endpoints/handle.h"
#include "endpoints/objects/errors.h"

/* It keeps its handle while a communicator has it, because tier_ep_comm_get_errhandler() gives that out again. */
struct ep_errhandler {
  tier_ep_comm_errhandler_function *function;
  tier_ep_errhandler handle;
  atomic_int held;       /* how many times the user has to free it */
  atomic_int references; /* those, and the communicators */
};

/* It is not counted. */
static ep_errhandler fatal = {.handle = TIER_EP_ERRORS_ARE_FATAL};

/* Guards the `errhandler` of every communicator. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_users(const ep_errhandler *handler) { return handler && handler != &fatal; }

static ep_errhandler *keep(ep_errhandler *handler) {
  if (is_users(handler)) handler->references++;
  return handler;
}

void ep_errhandler_drop(ep_errhandler *handler) {
  if (!is_users(handler) || --handler->references) return;
  ep_handle_delete(handler->handle);
  free(handler);
}

ep_errhandler *ep_errhandler_of(const ep_comm *comm) {
  pthread_mutex_lock(&lock);
  ep_errhandler *handler = keep(comm->errhandler);
  pthread_mutex_unlock(&lock);
  return handler;
}

static void install(ep_comm *comm, ep_errhandler *handler) {
  pthread_mutex_lock(&lock);
  ep_errhandler *old = comm->errhandler;
  comm->errhandler = keep(handler);
  pthread_mutex_unlock(&lock);
  ep_errhandler_drop(old);
}

void ep_make_errors_fatal(ep_comm *comm) { install(comm, &fatal); }

int ep_raise(ep_comm *comm, int code, const char *call) {
  ep_record_failure(comm, code, call);
  if (!comm) comm = ep_current_rank()->world;
  ep_errhandler *handler = comm ? ep_errhandler_of(comm) : NULL;
  if (!handler) return code;
  if (handler == &fatal) ep_die(code > 0 && code <= TIER_EP_ERR_LASTCODE ? code : TIER_EP_ERR_OTHER);
  tier_ep_comm handle = comm->handle;
  int given = code;
  tier_ep_comm_errhandler_function *function = handler->function;
  ep_errhandler_drop(handler); /* first, for the function need not return */
  function(&handle, &given);
  return code;
}

static int find(tier_ep_errhandler handle, ep_errhandler **handler) {
  *handler = handle == TIER_EP_ERRORS_ARE_FATAL ? &fatal : ep_handle_object(EP_ERRHANDLER, handle);
  if (handle == TIER_EP_ERRORS_RETURN || *handler == &fatal || (*handler && (*handler)->held)) return TIER_EP_SUCCESS;
  if (!handle) return EP_FAIL(ARG, "the error handler is the null handle");
  return EP_FAIL(ARG, "%p is not an error handler, or has been freed", (void *)handle);
}

int tier_ep_comm_create_errhandler(tier_ep_comm_errhandler_function *function, tier_ep_errhandler *errhandler) {
  EP_CHECK(NULL, EP_GIVEN(function));
  EP_CHECK(NULL, EP_GIVEN(errhandler));
  ep_errhandler *handler = malloc(sizeof *handler);
  *errhandler = handler ? ep_handle_new(EP_ERRHANDLER, handler) : NULL;
  if (!*errhandler) {
    free(handler);
    EP_RETURN(NULL, EP_NO_MEMORY);
  }
  *handler = (ep_errhandler){function, *errhandler, 1, 1};
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_set_errhandler(tier_ep_comm comm, tier_ep_errhandler errhandler) {
  EP_COMM(found, comm);
  ep_errhandler *handler = NULL;
  EP_CHECK(found, find(errhandler, &handler));
  install(found, handler);
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_get_errhandler(tier_ep_comm comm, tier_ep_errhandler *errhandler) {
  EP_COMM(found, comm);
  EP_CHECK(found, EP_GIVEN(errhandler));
  ep_errhandler *handler = ep_errhandler_of(found);
  if (is_users(handler)) handler->held++;
  *errhandler = handler ? handler->handle : TIER_EP_ERRORS_RETURN;
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_call_errhandler(tier_ep_comm comm, int code) {
  EP_COMM(found, comm);
  char meaning[TIER_EP_MAX_ERROR_STRING];
  ep_describe_code(code, meaning);
  ep_set_cause("the program raised error %d (%s)", code, meaning);
  ep_raise(found, code, __func__);
  return TIER_EP_SUCCESS;
}

int tier_ep_errhandler_free(tier_ep_errhandler *errhandler) {
  ep_errhandler *handler = NULL;
  EP_CHECK(NULL, EP_GIVEN(errhandler));
  EP_CHECK(NULL, find(*errhandler, &handler));
  if (is_users(handler)) handler->held--;
  ep_errhandler_drop(handler);
  *errhandler = TIER_EP_ERRHANDLER_NULL;
  return TIER_EP_SUCCESS;
}
