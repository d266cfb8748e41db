/* Endpoints on top of your own MPI. Compile the program with that MPI's compiler wrapper or flags.
 * Only the last two functions are for you to call. docs/endpoints.md is the manual. */
#ifndef TIERFOLD_ENDPOINTS_MPI_H
#define TIERFOLD_ENDPOINTS_MPI_H

#include <mpi.h>

#include "endpoints.h"
#include "endpoints/bridge.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef TIERFOLD_MPI

/* Under tierfold-mpicc a communicator already is one of endpoints. The calls are those at the end of this file. */
static inline tier_ep_parent tier_ep_mpi(MPI_Comm comm) {
  tier_ep_parent parent = {NULL, (tier_ep_mpi_handle)comm};
  return parent;
}

static inline tier_ep_comm tier_ep_from_mpi(MPI_Comm comm) { return comm; }

#else

/* NOLINTBEGIN(performance-no-int-to-ptr): a handle is an int in some MPIs, and a pointer in others. */

static inline const char *tier_ep_mpi_message(int code) {
  static char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  if (code == MPI_SUCCESS) return NULL;
  MPI_Error_string(code, text, &length);
  return text;
}

static inline const char *tier_ep_mpi_describe(tier_ep_mpi_handle handle, tier_ep_mpi_facts *facts) {
  int started = 0, ended = 0, inter = 0, level = 0, found = 0, *tag_bound = NULL, *application = NULL;
  MPI_Comm comm = (MPI_Comm)handle;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (!started || ended) return started ? "MPI_Finalize has been called" : "MPI_Init has not been called";
  if (comm == MPI_COMM_NULL) return "the parent is MPI_COMM_NULL";
  int code = MPI_Comm_test_inter(comm, &inter);
  if (code != MPI_SUCCESS) return tier_ep_mpi_message(code);
  if (inter) return "the parent is an intercommunicator";
  MPI_Comm_rank(comm, &facts->rank);
  MPI_Comm_size(comm, &facts->size);
  MPI_Comm_rank(MPI_COMM_WORLD, &facts->world_rank);
  MPI_Query_thread(&level);
  facts->thread_level =
      (level >= MPI_THREAD_FUNNELED) + (level >= MPI_THREAD_SERIALIZED) + (level >= MPI_THREAD_MULTIPLE);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &tag_bound, &found);
  facts->tag_bound = *tag_bound;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &application, &found);
  if (found) facts->application = *application;
  return NULL;
}

static inline const char *tier_ep_mpi_allgather(tier_ep_mpi_handle comm, const void *mine, int bytes, void *all) {
  return tier_ep_mpi_message(MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, (MPI_Comm)comm));
}

static inline const char *tier_ep_mpi_adopt(int code, MPI_Comm made, tier_ep_mpi_handle *comm) {
  if (code != MPI_SUCCESS) return tier_ep_mpi_message(code);
  *comm = (tier_ep_mpi_handle)made;
  return tier_ep_mpi_message(MPI_Comm_set_errhandler(made, MPI_ERRORS_RETURN));
}

/* A split, because MPI_Comm_dup would copy the caller's attributes. */
static inline const char *tier_ep_mpi_duplicate(tier_ep_mpi_handle comm, tier_ep_mpi_handle *copy) {
  MPI_Comm made = MPI_COMM_NULL;
  int code = MPI_Comm_split((MPI_Comm)comm, 0, 0, &made);
  return tier_ep_mpi_adopt(code, made, copy);
}

static inline const char *tier_ep_mpi_connect(int count, const int *world_ranks, tier_ep_mpi_handle *comm) {
  enum { TAG = 29801 };
  MPI_Group world, group;
  MPI_Comm made = MPI_COMM_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, count, world_ranks, &group);
  int code = MPI_Comm_create_group(MPI_COMM_WORLD, group, TAG, &made);
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  return tier_ep_mpi_adopt(code, made, comm);
}

static inline const char *tier_ep_mpi_release(tier_ep_mpi_handle handle) {
  MPI_Comm comm = (MPI_Comm)handle;
  return tier_ep_mpi_message(MPI_Comm_free(&comm));
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the library keeps the requests. */

static inline const char *tier_ep_mpi_send(tier_ep_mpi_handle comm, int to, int tag, const void *data, int bytes,
                                           int synchronous, tier_ep_mpi_handle *request) {
  MPI_Request made = MPI_REQUEST_NULL;
  int code = (synchronous ? MPI_Issend : MPI_Isend)(data, bytes, MPI_BYTE, to, tag, (MPI_Comm)comm, &made);
  *request = (tier_ep_mpi_handle)made;
  return tier_ep_mpi_message(code);
}

static inline const char *tier_ep_mpi_receive(tier_ep_mpi_handle comm, int from, int tag, void *data, int bytes,
                                              tier_ep_mpi_handle *request) {
  MPI_Request made = MPI_REQUEST_NULL;
  int code = MPI_Irecv(data, bytes, MPI_BYTE, from < 0 ? MPI_ANY_SOURCE : from, tag, (MPI_Comm)comm, &made);
  *request = (tier_ep_mpi_handle)made;
  return tier_ep_mpi_message(code);
}

static inline const char *tier_ep_mpi_test(tier_ep_mpi_handle handle, int *done) {
  MPI_Request request = (MPI_Request)handle;
  return tier_ep_mpi_message(MPI_Test(&request, done, MPI_STATUS_IGNORE));
}

static inline const char *tier_ep_mpi_cancel(tier_ep_mpi_handle handle) {
  MPI_Request request = (MPI_Request)handle;
  MPI_Cancel(&request);
  return tier_ep_mpi_message(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

/* In MPICH 5.0 over UCX, an MPI_Irecv from any source never ends if its message has already come from another host. */
#ifdef MPICH
#define TIER_EP_MPI_PROBE tier_ep_mpi_probe
static inline const char *tier_ep_mpi_probe(tier_ep_mpi_handle comm, int tag, int *from) {
  MPI_Status status;
  int found = 0, code = MPI_Iprobe(MPI_ANY_SOURCE, tag, (MPI_Comm)comm, &found, &status);
  *from = found ? status.MPI_SOURCE : -1;
  return tier_ep_mpi_message(code);
}
#else
#define TIER_EP_MPI_PROBE NULL
#endif

static inline int tier_ep_mpi_run_hook(MPI_Comm comm, int keyval, void *hook, void *state) {
  (void)comm, (void)keyval, (void)state;
  ((void (*)(void))(tier_ep_mpi_handle)hook)();
  return MPI_SUCCESS;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. */
static inline const char *tier_ep_mpi_at_finalize(void (*hook)(void)) {
  int keyval = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, tier_ep_mpi_run_hook, &keyval, NULL);
  int code = MPI_Comm_set_attr(MPI_COMM_SELF, keyval, (void *)(tier_ep_mpi_handle)hook);
  MPI_Comm_free_keyval(&keyval);
  return tier_ep_mpi_message(code);
}

static inline void tier_ep_mpi_abort(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

static inline int tier_ep_mpi_forget(MPI_Comm comm, int keyval, void *value, void *state) {
  tier_ep_comm endpoint = (tier_ep_comm)value;
  (void)comm, (void)keyval, (void)state;
  tier_ep_comm_free(&endpoint);
  return MPI_SUCCESS;
}

/* NOLINTEND(performance-no-int-to-ptr) */

/* Weak, so that all files of a program find the same handle on a communicator. */
TIER_API __attribute__((weak)) int tier_ep_mpi_keyval = MPI_KEYVAL_INVALID; /* NOLINT(misc-definitions-in-headers) */

/* The processes of an intracommunicator, for tier_ep_comm_create_endpoints(). They all belong to one MPI_COMM_WORLD. */
static inline tier_ep_parent tier_ep_mpi(MPI_Comm comm) {
  static const tier_ep_bridge bridge = {
      sizeof(tier_ep_bridge),  tier_ep_mpi_describe, tier_ep_mpi_allgather, tier_ep_mpi_duplicate, tier_ep_mpi_connect,
      tier_ep_mpi_release,     tier_ep_mpi_send,     tier_ep_mpi_receive,   tier_ep_mpi_test,      tier_ep_mpi_cancel,
      tier_ep_mpi_at_finalize, tier_ep_mpi_abort,    TIER_EP_MPI_PROBE};
  tier_ep_parent parent = {&bridge, (tier_ep_mpi_handle)comm};
  return parent;
}

/* A plain MPI communicator as one endpoint per process, at any thread level. All its processes make the first call
 * together. The handle is kept on `comm` and freed with it. On failure the result is TIER_EP_COMM_NULL, and
 * tier_ep_last_error() says why. */
static inline tier_ep_comm tier_ep_from_mpi(MPI_Comm comm) {
  int started = 0, ended = 0, found = 0;
  tier_ep_comm endpoint = TIER_EP_COMM_NULL;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started && !ended && comm != MPI_COMM_NULL) {
    if (tier_ep_mpi_keyval == MPI_KEYVAL_INVALID)
      MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, tier_ep_mpi_forget, &tier_ep_mpi_keyval, NULL);
    MPI_Comm_get_attr(comm, tier_ep_mpi_keyval, &endpoint, &found);
  }
  if (!found && tier_ep_comm_create_endpoints(tier_ep_mpi(comm), 1, TIER_EP_INFO_NULL, &endpoint) == TIER_EP_SUCCESS)
    MPI_Comm_set_attr(comm, tier_ep_mpi_keyval, endpoint);
  return endpoint;
}

#endif

#ifdef __cplusplus
}
#endif

#endif
