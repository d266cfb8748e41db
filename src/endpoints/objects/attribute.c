/* The lists of attributes. An attribute leaves its list before its delete callback runs, and no lock is held then, so
 * a callback may make any call. */
#include <pthread.h>
#include <stdlib.h>

#include "endpoints/error.h"
#include "endpoints/objects/keyval.h"

struct ep_attribute {
  ep_attribute *next;
  ep_keyval *key;
  void *value;
};

/* Guards every list. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static ep_attribute *create(ep_keyval *key, void *value, ep_attribute *next) {
  ep_attribute *attribute = malloc(sizeof *attribute);
  if (attribute) *attribute = (ep_attribute){next, ep_keyval_keep(key), value};
  return attribute;
}

static void destroy(ep_attribute *attribute) {
  ep_keyval_drop(attribute->key);
  free(attribute);
}

/* With the lock held: the link to the key's attribute, or the NULL one at the end. */
static ep_attribute **link_to(ep_attribute **list, const ep_keyval *key) {
  while (*list && (*list)->key != key) list = &(*list)->next;
  return list;
}

/* Takes the key's attribute off the list, or with a NULL key the newest. NULL if there is none. */
static ep_attribute *take(ep_attribute **list, const ep_keyval *key) {
  pthread_mutex_lock(&lock);
  ep_attribute **link = key ? link_to(list, key) : list, *attribute = *link;
  if (attribute) *link = attribute->next;
  pthread_mutex_unlock(&lock);
  return attribute;
}

static void push(ep_attribute **list, ep_attribute *attribute) {
  pthread_mutex_lock(&lock);
  attribute->next = *list;
  *list = attribute;
  pthread_mutex_unlock(&lock);
}

/* Deletes what take() gives, until it gives nothing. An attribute whose callback fails goes back. */
static int delete_all(void *handle, ep_attribute **list, const ep_keyval *key) {
  for (ep_attribute *attribute = take(list, key); attribute; attribute = take(list, key)) {
    int error = ep_keyval_delete(attribute->key, handle, attribute->value);
    if (error) {
      push(list, attribute);
      return error;
    }
    destroy(attribute);
  }
  return TIER_EP_SUCCESS;
}

int ep_attributes_clear(void *handle, ep_attribute **list) { return delete_all(handle, list, NULL); }

int ep_attribute_delete(ep_attribute_place place, void *handle, ep_attribute **list, int keyval) {
  ep_keyval *key = NULL;
  EP_TRY(ep_keyval_find(place, keyval, &key));
  int error = delete_all(handle, list, ep_keyval_keep(key)); /* the callback may free the key */
  ep_keyval_drop(key);
  return error;
}

int ep_attribute_set(ep_attribute_place place, void *handle, ep_attribute **list, int keyval, void *value) {
  ep_keyval *key = NULL;
  EP_TRY(ep_keyval_find(place, keyval, &key));
  ep_attribute *attribute = create(key, value, NULL);
  if (!attribute) return EP_NO_MEMORY;
  int error = delete_all(handle, list, key);
  if (error)
    destroy(attribute);
  else
    push(list, attribute);
  return error;
}

int ep_attribute_get(ep_attribute_place place, ep_attribute **list, int keyval, void *value_address, int *flag) {
  ep_keyval *key = NULL;
  EP_TRY(ep_keyval_find(place, keyval, &key));
  EP_TRY(EP_GIVEN(value_address));
  EP_TRY(EP_GIVEN(flag));
  pthread_mutex_lock(&lock);
  const ep_attribute *attribute = *link_to(list, key);
  *flag = attribute != NULL;
  if (attribute) *(void **)value_address = attribute->value;
  pthread_mutex_unlock(&lock);
  return TIER_EP_SUCCESS;
}

int ep_attributes_copy(void *from_handle, ep_attribute **from, ep_attribute **to) {
  int error = TIER_EP_SUCCESS;
  ep_attribute *oldest = NULL; /* a copy of the list in reverse, which callbacks cannot change */
  pthread_mutex_lock(&lock);
  for (const ep_attribute *at = *from; at && !error; at = at->next) {
    ep_attribute *copy = create(at->key, at->value, oldest);
    if (copy)
      oldest = copy;
    else
      error = EP_NO_MEMORY;
  }
  pthread_mutex_unlock(&lock);
  while (oldest) {
    ep_attribute *attribute = oldest;
    oldest = attribute->next;
    int copied = false;
    if (!error) error = ep_keyval_copy(attribute->key, from_handle, &attribute->value, &copied);
    if (!error && copied)
      push(to, attribute);
    else
      destroy(attribute);
  }
  return error;
}
