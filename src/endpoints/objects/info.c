/* Info objects: lists of keys with values, in the order in which the keys were first set. */
#include "endpoints/info.h"

#include <stdio.h>
#include <stdlib.h>

#include "endpoints/handle.h"
#include "endpoints/objects/text.h"
#include "endpoints/rank.h"

typedef struct entry {
  struct entry *next;
  char *value; /* after the key, in the same allocation */
  char key[];
} entry;

struct ep_info {
  entry *first;
};

/* Guards every info object. The static functions run under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The first takes the lock, and the second gives it back before any error handler runs. */
static void enter(void) { pthread_mutex_lock(&lock); }

static int leave(int error) {
  pthread_mutex_unlock(&lock);
  return error;
}

void ep_info_destroy(ep_info *info) {
  while (info && info->first) {
    entry *gone = info->first;
    info->first = gone->next;
    free(gone);
  }
  free(info);
}

/* The link to the key's entry, or the NULL one at the end. */
static entry **link_to(ep_info *info, const char *key) {
  entry **link = &info->first;
  while (*link && strcmp((*link)->key, key) != 0) link = &(*link)->next;
  return link;
}

static int put(entry **link, const char *key, const char *value) {
  size_t key_bytes = strlen(key) + 1, value_bytes = strlen(value) + 1;
  entry *fresh = malloc(sizeof *fresh + key_bytes + value_bytes);
  if (!fresh) return EP_NO_MEMORY;
  memcpy(fresh->key, key, key_bytes);
  fresh->value = memcpy(fresh->key + key_bytes, value, value_bytes);
  fresh->next = *link ? (*link)->next : NULL;
  free(*link);
  *link = fresh;
  return TIER_EP_SUCCESS;
}

static int find_environment(ep_info **info) {
  ep_rank *rank = ep_current_rank();
  if (!rank->environment) rank->environment = calloc(1, sizeof(ep_info));
  *info = rank->environment;
  if (!*info) return EP_NO_MEMORY;
  if ((*info)->first || !rank->world) return TIER_EP_SUCCESS;
  char ranks[16];
  snprintf(ranks, sizeof ranks, "%d", rank->world->local->size);
  return put(&(*info)->first, "maxprocs", ranks);
}

static int find(tier_ep_info handle, ep_info **info) {
  if (handle == TIER_EP_INFO_ENV) return find_environment(info);
  *info = ep_handle_object(EP_INFO, handle);
  if (*info) return TIER_EP_SUCCESS;
  if (!handle) return EP_FAIL(INFO, "the info object is the null handle");
  return EP_FAIL(INFO, "%p is not an info object, or has been freed", (void *)handle);
}

static int find_key(tier_ep_info handle, const char *key, entry ***link) {
  ep_info *info = NULL;
  EP_TRY(find(handle, &info));
  if (!key || !*key || strlen(key) > TIER_EP_MAX_INFO_KEY)
    return EP_FAIL(INFO_KEY, "a key must have 1 to %d characters", TIER_EP_MAX_INFO_KEY);
  *link = link_to(info, key);
  return TIER_EP_SUCCESS;
}

/* A new object, with copies of the entries from `source` on. */
static int create(const entry *source, tier_ep_info *info) {
  EP_TRY(EP_GIVEN(info));
  ep_info *fresh = calloc(1, sizeof *fresh);
  if (!fresh) return EP_NO_MEMORY;
  for (entry **link = &fresh->first; source && !put(link, source->key, source->value); link = &(*link)->next)
    source = source->next;
  *info = source ? NULL : ep_handle_new(EP_INFO, fresh);
  if (*info) return TIER_EP_SUCCESS;
  ep_info_destroy(fresh);
  return EP_NO_MEMORY;
}

static int duplicate(tier_ep_info handle, tier_ep_info *newinfo) {
  ep_info *info = NULL;
  EP_TRY(find(handle, &info));
  return create(info->first, newinfo);
}

static int release(tier_ep_info *info) {
  ep_info *found = NULL;
  EP_TRY(EP_GIVEN(info));
  if (*info == TIER_EP_INFO_ENV) return EP_FAIL(INFO, "MPI_INFO_ENV is predefined, and cannot be freed");
  EP_TRY(find(*info, &found));
  ep_handle_delete(*info);
  ep_info_destroy(found);
  *info = TIER_EP_INFO_NULL;
  return TIER_EP_SUCCESS;
}

static int set(tier_ep_info info, const char *key, const char *value) {
  entry **link = NULL;
  EP_TRY(find_key(info, key, &link));
  if (!value || strlen(value) > TIER_EP_MAX_INFO_VAL)
    return EP_FAIL(INFO_VALUE, "a value must be a text of at most %d characters", TIER_EP_MAX_INFO_VAL);
  return put(link, key, value);
}

static int erase(tier_ep_info info, const char *key) {
  entry **link = NULL;
  EP_TRY(find_key(info, key, &link));
  entry *gone = *link;
  if (!gone) return EP_FAIL(INFO_NOKEY, "there is no key \"%s\"", key);
  *link = gone->next;
  free(gone);
  return TIER_EP_SUCCESS;
}

static int get(tier_ep_info info, const char *key, int length, char *value, int *flag) {
  entry **link = NULL;
  EP_TRY(find_key(info, key, &link));
  if (length < 0) return EP_FAIL(ARG, "the length is %d", length);
  EP_TRY(EP_GIVEN(value));
  EP_TRY(EP_GIVEN(flag));
  *flag = *link != NULL;
  if (*link) ep_put_text(value, (size_t)length + 1, (*link)->value);
  return TIER_EP_SUCCESS;
}

static int get_length(tier_ep_info info, const char *key, int *length, int *flag) {
  entry **link = NULL;
  EP_TRY(find_key(info, key, &link));
  EP_TRY(EP_GIVEN(length));
  EP_TRY(EP_GIVEN(flag));
  *flag = *link != NULL;
  if (*link) *length = (int)strlen((*link)->value);
  return TIER_EP_SUCCESS;
}

static int count_keys(tier_ep_info handle, int *count) {
  ep_info *info = NULL;
  EP_TRY(find(handle, &info));
  EP_TRY(EP_GIVEN(count));
  *count = 0;
  for (const entry *at = info->first; at; at = at->next) ++*count;
  return TIER_EP_SUCCESS;
}

static int get_key(tier_ep_info handle, int n, char *key) {
  ep_info *info = NULL;
  EP_TRY(find(handle, &info));
  EP_TRY(EP_GIVEN(key));
  const entry *at = n < 0 ? NULL : info->first;
  for (int i = 0; at && i < n; i++) at = at->next;
  if (!at) return EP_FAIL(ARG, "there is no key number %d", n);
  ep_put_text(key, TIER_EP_MAX_INFO_KEY + 1, at->key);
  return TIER_EP_SUCCESS;
}

int ep_info_flag(tier_ep_info info, const char *key, bool *value) {
  char text[sizeof "false" + 1];
  int found = false;
  if (info == TIER_EP_INFO_NULL) return TIER_EP_SUCCESS;
  enter();
  EP_TRY(leave(get(info, key, sizeof text - 1, text, &found)));
  if (found && !strcmp(text, "true")) *value = true;
  if (found && !strcmp(text, "false")) *value = false;
  return TIER_EP_SUCCESS;
}

int tier_ep_info_create(tier_ep_info *info) { EP_RETURN(NULL, create(NULL, info)); }

int tier_ep_info_dup(tier_ep_info info, tier_ep_info *newinfo) {
  enter();
  EP_RETURN(NULL, leave(duplicate(info, newinfo)));
}

int tier_ep_info_free(tier_ep_info *info) {
  enter();
  EP_RETURN(NULL, leave(release(info)));
}

int tier_ep_info_set(tier_ep_info info, const char *key, const char *value) {
  enter();
  EP_RETURN(NULL, leave(set(info, key, value)));
}

int tier_ep_info_delete(tier_ep_info info, const char *key) {
  enter();
  EP_RETURN(NULL, leave(erase(info, key)));
}

int tier_ep_info_get(tier_ep_info info, const char *key, int length, char *value, int *flag) {
  enter();
  EP_RETURN(NULL, leave(get(info, key, length, value, flag)));
}

int tier_ep_info_get_valuelen(tier_ep_info info, const char *key, int *length, int *flag) {
  enter();
  EP_RETURN(NULL, leave(get_length(info, key, length, flag)));
}

int tier_ep_info_get_nkeys(tier_ep_info info, int *count) {
  enter();
  EP_RETURN(NULL, leave(count_keys(info, count)));
}

int tier_ep_info_get_nthkey(tier_ep_info info, int n, char *key) {
  enter();
  EP_RETURN(NULL, leave(get_key(info, n, key)));
}
