/* The message of each thread's last failure. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "endpoints/objects/errors.h"
#include "endpoints/objects/text.h"

enum { CAUSE_BYTES = 2048, PREFIX_BYTES = 128 };

/* On the heap: the library's thread-local data must fit the little room that the loader keeps for dlopen. */
typedef struct {
  int code;
  char cause[CAUSE_BYTES], message[PREFIX_BYTES + CAUSE_BYTES];
} failure;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static bool have_key;

static void make_key(void) { have_key = !pthread_key_create(&key, free); }

/* NULL when out of memory. */
static failure *own_failure(void) {
  pthread_once(&once, make_key);
  if (!have_key) return NULL;
  failure *own = pthread_getspecific(key);
  if (own) return own;
  own = calloc(1, sizeof *own);
  if (!pthread_setspecific(key, own)) return own;
  free(own);
  return NULL;
}

void ep_set_cause(const char *format, ...) {
  failure *own = own_failure();
  if (!own) return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(own->cause, sizeof own->cause, format, arguments);
  va_end(arguments);
}

const char *tier_ep_last_error(void) {
  const failure *own = own_failure();
  return own ? own->message : "there is no memory for the message";
}

int ep_last_code(void) {
  const failure *own = own_failure();
  return own ? own->code : TIER_EP_SUCCESS;
}

void ep_record_failure(const ep_comm *comm, int code, const char *call) {
  static const char native[] = "tier_ep_";
  failure *own = own_failure();
  if (!own) return;
  const ep_rank *rank = ep_current_rank();
  char name[PREFIX_BYTES / 2], place[PREFIX_BYTES / 4] = "";
  ep_put_text(name, sizeof name, call);
  if (rank->stage != EP_UNINITIALIZED && !strncmp(call, native, strlen(native))) {
    const char *rest = call + strlen(native);
    snprintf(name, sizeof name, "MPI_%c%s", toupper((unsigned char)*rest), rest + 1);
  }
  if (rank->world) comm = rank->world;
  if (comm) snprintf(place, sizeof place, " at rank %d", comm->rank);
  snprintf(own->message, sizeof own->message, "%s%s: %s", name, place, own->cause);
  own->code = code;
}

void ep_die(int status) {
  fprintf(stderr, "tierfold: %s\n", tier_ep_last_error());
  ep_abort_job(status);
}
