/* A rank's life: threads attach to it, it is initialized and finalized, and it goes with its world. */
#include <stdlib.h>

#include "endpoints/datatypes/type.h"
#include "endpoints/engine/endpoint.h"
#include "endpoints/info.h"
#include "endpoints/objects/errors.h"
#include "endpoints/objects/text.h"

_Thread_local tier_ep_comm ep_attached_world __attribute__((tls_model("initial-exec")));
ep_rank ep_process_rank = {.last_class = TIER_EP_ERR_LASTCODE};

/* Guards making ranks and initializing them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Tells the context of a rank's `self` from those of its world's children. */
#define SELF_SALT UINT64_C(0x5e1f5e1f5e1f5e1f)

static int settle(ep_rank *rank, ep_comm *world) {
  ep_members *alone = ep_members_new(1);
  if (!alone) return EP_NO_MEMORY;
  alone->at[0] = ep_own_address(world);
  int error = ep_comm_new(world, ep_mix_context(world->context, SELF_SALT), alone, 0, NULL, &rank->self);
  ep_members_drop(alone);
  if (error) return error;
  rank->self->handle = TIER_EP_COMM_SELF;
  ep_name_set(rank->self->name, "MPI_COMM_SELF");
  rank->world = world;
  world->world_of = rank;
  world->handle = TIER_EP_COMM_WORLD;
  return ep_name_set(world->name, "MPI_COMM_WORLD");
}

static int attach(ep_comm *world) {
  if (ep_is_inter(world)) return EP_FAIL(COMM, "an intercommunicator cannot be a world");
  if (world->handle == TIER_EP_COMM_SELF) return EP_FAIL(COMM, "TIER_EP_COMM_SELF cannot be a world");
  if (!world->world_of) {
    ep_rank *rank = calloc(1, sizeof *rank);
    int error = rank ? settle(rank, world) : EP_NO_MEMORY;
    if (error) {
      free(rank);
      return error;
    }
    rank->last_class = TIER_EP_ERR_LASTCODE;
  }
  ep_attached_world = world->slot;
  return TIER_EP_SUCCESS;
}

int tier_ep_attach(tier_ep_comm comm) {
  if (comm == TIER_EP_COMM_NULL) {
    ep_attached_world = TIER_EP_COMM_NULL;
    return TIER_EP_SUCCESS;
  }
  EP_COMM(world, comm);
  pthread_mutex_lock(&lock);
  int error = attach(world);
  pthread_mutex_unlock(&lock);
  EP_RETURN(world, error);
}

void ep_rank_free(ep_rank *rank) {
  /* Whichever thread frees the world, the callbacks run as its rank. */
  tier_ep_comm attached = ep_attached_world;
  ep_attached_world = rank->world->slot;
  ep_attributes_clear(TIER_EP_COMM_SELF, &rank->self->attributes);
  ep_type_notes_clear(rank);
  ep_attached_world = attached;
  ep_comm_delete(rank->self);
  ep_added_codes_free(rank);
  ep_info_destroy(rank->environment);
  free(rank->type_notes);
  free(rank);
}

/* The world of a program that was started without the launcher. */
static int settle_alone(ep_rank *rank) {
  tier_ep_comm handle = TIER_EP_COMM_NULL;
  ep_comm *world = NULL;
  EP_TRY(tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, 1, TIER_EP_INFO_NULL, &handle));
  EP_TRY(ep_comm_find(handle, &world));
  int error = settle(rank, world);
  if (error) tier_ep_comm_free(&handle);
  return error;
}

static int start(ep_rank *rank, int level) {
  if (rank->stage != EP_UNINITIALIZED)
    return EP_FAIL(OTHER, "the rank has already been %s", rank->stage == EP_FINALIZED ? "finalized" : "initialized");
  if (!rank->world) EP_TRY(settle_alone(rank));
  ep_make_errors_fatal(rank->world);
  ep_make_errors_fatal(rank->self);
  if (level == TIER_EP_THREAD_MULTIPLE) ep_comm_set_shared(rank->world, true);
  rank->world->endpoint->sole_caller = level < TIER_EP_THREAD_MULTIPLE;
  rank->thread_level = level;
  rank->main_thread = pthread_self();
  rank->stage = EP_INITIALIZED;
  return TIER_EP_SUCCESS;
}

static int initialize(int required, int *provided) {
  EP_TRY(EP_GIVEN(provided));
  int level = required < TIER_EP_THREAD_SINGLE ? TIER_EP_THREAD_SINGLE : required;
  if (level > TIER_EP_THREAD_MULTIPLE) level = TIER_EP_THREAD_MULTIPLE;
  pthread_mutex_lock(&lock);
  int error = start(ep_current_rank(), level);
  pthread_mutex_unlock(&lock);
  if (!error) *provided = level;
  return error;
}

int tier_ep_init(int *argc, char ***argv) {
  (void)argc, (void)argv;
  EP_RETURN(NULL, initialize(TIER_EP_THREAD_SINGLE, &(int){0}));
}

int tier_ep_init_thread(int *argc, char ***argv, int required, int *provided) {
  (void)argc, (void)argv;
  EP_RETURN(NULL, initialize(required, provided));
}

static int check_running(const ep_rank *rank) {
  ep_stage stage = rank->stage;
  if (stage == EP_UNINITIALIZED) return EP_FAIL(OTHER, "the rank has not been initialized");
  return stage == EP_FINALIZED ? EP_FAIL(OTHER, "the rank has already been finalized") : TIER_EP_SUCCESS;
}

static int delete_attributes(ep_rank *rank) {
  EP_TRY(ep_attributes_clear(TIER_EP_COMM_SELF, &rank->self->attributes));
  EP_TRY(ep_attributes_clear(TIER_EP_COMM_WORLD, &rank->world->attributes));
  return ep_type_notes_clear(rank);
}

int tier_ep_finalize(void) {
  ep_rank *rank = ep_current_rank();
  EP_CHECK(NULL, check_running(rank));
  if (atomic_exchange(&rank->stage, EP_FINALIZING) != EP_INITIALIZED)
    EP_RETURN(NULL, EP_FAIL(OTHER, "the rank is already being finalized"));
  /* The other ranks wait for this one, even if one of its callbacks fails. */
  int deleted = ep_outcome(NULL, delete_attributes(rank), __func__);
  int retired = ep_outcome(NULL, ep_comm_retire(rank->world), __func__);
  rank->stage = EP_FINALIZED;
  return deleted ? deleted : retired;
}

int tier_ep_initialized(int *flag) {
  EP_CHECK(NULL, EP_GIVEN(flag));
  *flag = ep_current_rank()->stage != EP_UNINITIALIZED;
  return TIER_EP_SUCCESS;
}

int tier_ep_finalized(int *flag) {
  EP_CHECK(NULL, EP_GIVEN(flag));
  *flag = ep_current_rank()->stage == EP_FINALIZED;
  return TIER_EP_SUCCESS;
}

int tier_ep_query_thread(int *provided) {
  EP_CHECK(NULL, check_running(ep_current_rank()));
  EP_CHECK(NULL, EP_GIVEN(provided));
  *provided = ep_current_rank()->thread_level;
  return TIER_EP_SUCCESS;
}

int tier_ep_is_thread_main(int *flag) {
  EP_CHECK(NULL, check_running(ep_current_rank()));
  EP_CHECK(NULL, EP_GIVEN(flag));
  *flag = pthread_equal(ep_current_rank()->main_thread, pthread_self()) != 0;
  return TIER_EP_SUCCESS;
}

/* The job ends whatever the handle is. */
int tier_ep_abort(tier_ep_comm comm, int code) {
  ep_comm *found = NULL;
  if (ep_comm_find(comm, &found)) found = NULL;
  ep_set_cause("the program ended the job with code %d", code);
  ep_record_failure(found, code, __func__);
  ep_die(code);
}
