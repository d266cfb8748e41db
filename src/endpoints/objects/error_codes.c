/* Error classes and their texts: the predefined ones, and those that each rank adds for itself. */
#include <stdio.h>
#include <stdlib.h>

#include "endpoints/objects/errors.h"
#include "endpoints/objects/text.h"

#define CLASS(name, meaning) [TIER_EP_ERR_##name] = ("MPI_ERR_" #name ": " meaning)

static const char *const meanings[TIER_EP_ERR_LASTCODE + 1] = {
    [TIER_EP_SUCCESS] = "MPI_SUCCESS: no error",
    CLASS(BUFFER, "invalid buffer"),
    CLASS(COUNT, "invalid count"),
    CLASS(TYPE, "invalid datatype"),
    CLASS(TAG, "invalid tag"),
    CLASS(COMM, "invalid communicator"),
    CLASS(RANK, "invalid rank"),
    CLASS(REQUEST, "invalid request"),
    CLASS(ROOT, "invalid root"),
    CLASS(GROUP, "invalid group"),
    CLASS(OP, "invalid operation"),
    CLASS(TOPOLOGY, "invalid topology"),
    CLASS(DIMS, "invalid dimensions"),
    CLASS(ARG, "invalid argument"),
    CLASS(UNKNOWN, "unknown error"),
    CLASS(TRUNCATE, "message truncated"),
    CLASS(OTHER, "error of no other class"),
    CLASS(INTERN, "internal error"),
    CLASS(IN_STATUS, "the error is in a status"),
    CLASS(PENDING, "request still pending"),
    CLASS(KEYVAL, "invalid attribute key"),
    CLASS(NO_MEM, "out of memory"),
    CLASS(BASE, "invalid base address"),
    CLASS(INFO_KEY, "invalid info key"),
    CLASS(INFO_VALUE, "invalid info value"),
    CLASS(INFO_NOKEY, "no such info key"),
    CLASS(SPAWN, "processes could not be spawned"),
    CLASS(PORT, "invalid port"),
    CLASS(SERVICE, "invalid service"),
    CLASS(NAME, "service not published"),
    CLASS(WIN, "invalid window"),
    CLASS(SIZE, "invalid size"),
    CLASS(DISP, "invalid displacement"),
    CLASS(INFO, "invalid info object"),
    CLASS(LOCKTYPE, "invalid lock type"),
    CLASS(ASSERT, "invalid assertion"),
    CLASS(RMA_CONFLICT, "conflicting accesses to a window"),
    CLASS(RMA_SYNC, "one-sided calls wrongly synchronized"),
    CLASS(RMA_RANGE, "access outside a window"),
    CLASS(RMA_ATTACH, "memory cannot be attached"),
    CLASS(RMA_SHARED, "memory cannot be shared"),
    CLASS(RMA_FLAVOR, "window of the wrong flavor"),
    CLASS(FILE, "invalid file handle"),
    CLASS(NOT_SAME, "ranks disagree on a collective call"),
    CLASS(AMODE, "invalid access mode"),
    CLASS(UNSUPPORTED_DATAREP, "unsupported data representation"),
    CLASS(UNSUPPORTED_OPERATION, "unsupported operation"),
    CLASS(NO_SUCH_FILE, "no such file"),
    CLASS(FILE_EXISTS, "file exists"),
    CLASS(BAD_FILE, "invalid file name"),
    CLASS(ACCESS, "permission denied"),
    CLASS(NO_SPACE, "no space left"),
    CLASS(QUOTA, "quota exceeded"),
    CLASS(READ_ONLY, "read-only file"),
    CLASS(FILE_IN_USE, "file in use"),
    CLASS(DUP_DATAREP, "data representation already defined"),
    CLASS(CONVERSION, "data conversion failed"),
    CLASS(IO, "input or output failed"),
    CLASS(LASTCODE, "last predefined code"),
};

typedef struct ep_added_code {
  int error_class;
  char *meaning; /* NULL until it is given one */
} added_code;

/* Guards the added codes of every rank. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_predefined(int code) { return code >= 0 && code <= TIER_EP_ERR_LASTCODE; }

/* With the lock held. NULL if the calling rank has not added it. */
static added_code *added(int code) {
  const ep_rank *rank = ep_current_rank();
  if (code <= TIER_EP_ERR_LASTCODE || code - TIER_EP_ERR_LASTCODE > rank->added_code_count) return NULL;
  return &rank->added_codes[code - TIER_EP_ERR_LASTCODE - 1];
}

void ep_added_codes_free(ep_rank *rank) {
  for (int i = 0; i < rank->added_code_count; i++) free(rank->added_codes[i].meaning);
  free(rank->added_codes);
}

int ep_class_of(int code) {
  if (is_predefined(code)) return code;
  pthread_mutex_lock(&lock);
  const added_code *entry = added(code);
  int error_class = entry ? entry->error_class : -1;
  pthread_mutex_unlock(&lock);
  return error_class;
}

int ep_describe_code(int code, char *text) {
  if (is_predefined(code))
    return ep_put_text(text, TIER_EP_MAX_ERROR_STRING, meanings[code] ? meanings[code] : "unused error class");
  pthread_mutex_lock(&lock);
  const added_code *entry = added(code);
  int length = ep_put_text(text, TIER_EP_MAX_ERROR_STRING, entry && entry->meaning ? entry->meaning : "");
  pthread_mutex_unlock(&lock);
  return length;
}

static int check_code(int code) {
  return ep_class_of(code) < 0 ? EP_FAIL(ARG, "%d is not an error code", code) : TIER_EP_SUCCESS;
}

int tier_ep_error_class(int code, int *error_class) {
  EP_CHECK(NULL, check_code(code));
  EP_CHECK(NULL, EP_GIVEN(error_class));
  *error_class = ep_class_of(code);
  return TIER_EP_SUCCESS;
}

int tier_ep_error_string(int code, char *string, int *length) {
  EP_CHECK(NULL, check_code(code));
  EP_CHECK(NULL, EP_GIVEN(string));
  EP_CHECK(NULL, EP_GIVEN(length));
  int used = ep_describe_code(code, string);
  if (code != TIER_EP_SUCCESS && is_predefined(code) && code == ep_last_code())
    snprintf(string + used, TIER_EP_MAX_ERROR_STRING - used, "; %s", tier_ep_last_error());
  *length = (int)strlen(string);
  return TIER_EP_SUCCESS;
}

/* With `error_class` as TIER_EP_SUCCESS, the new code is a class. */
static int add(int error_class, int *code) {
  ep_rank *rank = ep_current_rank();
  pthread_mutex_lock(&lock);
  added_code *codes = realloc(rank->added_codes, (rank->added_code_count + 1) * sizeof *codes);
  if (codes) {
    rank->added_codes = codes;
    *code = TIER_EP_ERR_LASTCODE + 1 + rank->added_code_count;
    codes[rank->added_code_count++] = (added_code){error_class ? error_class : *code, NULL};
    if (!error_class) rank->last_class = *code;
  }
  pthread_mutex_unlock(&lock);
  return codes ? TIER_EP_SUCCESS : EP_NO_MEMORY;
}

int tier_ep_add_error_class(int *error_class) {
  EP_CHECK(NULL, EP_GIVEN(error_class));
  EP_RETURN(NULL, add(TIER_EP_SUCCESS, error_class));
}

int tier_ep_add_error_code(int error_class, int *code) {
  if (error_class <= TIER_EP_SUCCESS || ep_class_of(error_class) != error_class)
    EP_RETURN(NULL, EP_FAIL(ARG, "%d is not an error class", error_class));
  EP_CHECK(NULL, EP_GIVEN(code));
  EP_RETURN(NULL, add(error_class, code));
}

int tier_ep_add_error_string(int code, const char *string) {
  EP_CHECK(NULL, check_code(code));
  if (is_predefined(code)) EP_RETURN(NULL, EP_FAIL(ARG, "the text of the predefined code %d cannot be changed", code));
  EP_CHECK(NULL, EP_GIVEN(string));
  if (strlen(string) > TIER_EP_MAX_ERROR_STRING)
    EP_RETURN(NULL, EP_FAIL(ARG, "the text has more than %d characters", TIER_EP_MAX_ERROR_STRING));
  char *meaning = strdup(string);
  if (!meaning) EP_RETURN(NULL, EP_NO_MEMORY);
  pthread_mutex_lock(&lock);
  added_code *entry = added(code);
  free(entry->meaning);
  entry->meaning = meaning;
  pthread_mutex_unlock(&lock);
  return TIER_EP_SUCCESS;
}
