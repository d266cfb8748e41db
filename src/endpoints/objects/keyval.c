/* Makes and frees the keys of attributes. A key's number is that of a handle, so ranks in a process may share it. */
#include "endpoints/objects/keyval.h"

#include <stdlib.h>

#include "endpoints/handle.h"
#include "endpoints/objects/errors.h"

#define KEYVAL_KIND ((ep_kind)15)

/* Only the callbacks of its place are set. */
struct ep_keyval {
  ep_attribute_place place;
  tier_ep_comm_copy_attr_function *copy_on_comm;
  tier_ep_comm_delete_attr_function *delete_on_comm;
  tier_ep_type_copy_attr_function *copy_on_type;
  tier_ep_type_delete_attr_function *delete_on_type;
  void *state;
  int number;
  atomic_bool freed;
  atomic_int references; /* the user until then, and each attribute */
};

int ep_keyval_find(ep_attribute_place place, int number, ep_keyval **key) {
  if (ep_is_predefined_keyval(number))
    return EP_FAIL(KEYVAL, "key %d is predefined, and only for reading on a communicator", number);
  *key = ep_handle_object(KEYVAL_KIND, tier_ep_handle_from_int(number));
  if (!*key) return EP_FAIL(KEYVAL, "%d is not an attribute key, or has been freed", number);
  if ((*key)->place == place) return TIER_EP_SUCCESS;
  return EP_FAIL(KEYVAL, "key %d was made for %s", number, place == EP_ON_COMM ? "datatypes" : "communicators");
}

ep_keyval *ep_keyval_keep(ep_keyval *key) {
  key->references++;
  return key;
}

void ep_keyval_drop(ep_keyval *key) {
  if (--key->references) return;
  ep_handle_delete(tier_ep_handle_from_int(key->number));
  free(key);
}

static int outcome(const ep_keyval *key, const char *callback, int code) {
  if (code == TIER_EP_SUCCESS) return code;
  ep_set_cause("the %s callback of attribute key %d returned %d", callback, key->number, code);
  return ep_class_of(code) < 0 ? TIER_EP_ERR_OTHER : code;
}

int ep_keyval_copy(const ep_keyval *key, void *handle, void **value, int *copied) {
  int code = TIER_EP_SUCCESS;
  void *old = *value;
  *value = NULL;
  *copied = false;
  if (key->copy_on_comm) code = key->copy_on_comm(handle, key->number, key->state, old, value, copied);
  if (key->copy_on_type) code = key->copy_on_type(handle, key->number, key->state, old, value, copied);
  return outcome(key, "copy", code);
}

int ep_keyval_delete(const ep_keyval *key, void *handle, void *value) {
  int code = TIER_EP_SUCCESS;
  if (key->delete_on_comm) code = key->delete_on_comm(handle, key->number, value, key->state);
  if (key->delete_on_type) code = key->delete_on_type(handle, key->number, value, key->state);
  return outcome(key, "delete", code);
}

static int create(const ep_keyval *model, int *keyval) {
  EP_TRY(EP_GIVEN(keyval));
  ep_keyval *key = malloc(sizeof *key);
  void *handle = key ? ep_handle_new(KEYVAL_KIND, key) : NULL;
  if (!handle) {
    free(key);
    return EP_NO_MEMORY;
  }
  *key = *model;
  key->references = 1;
  *keyval = key->number = tier_ep_handle_to_int(handle);
  return TIER_EP_SUCCESS;
}

/* A delete callback often frees its key, and may run for several objects: only the first time counts. */
static int release(ep_attribute_place place, int *keyval) {
  ep_keyval *key = NULL;
  EP_TRY(EP_GIVEN(keyval));
  EP_TRY(ep_keyval_find(place, *keyval, &key));
  if (!atomic_exchange(&key->freed, true)) ep_keyval_drop(key);
  *keyval = TIER_EP_KEYVAL_INVALID;
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_create_keyval(tier_ep_comm_copy_attr_function *on_copy, tier_ep_comm_delete_attr_function *on_delete,
                               int *keyval, void *state) {
  ep_keyval model = {EP_ON_COMM, .copy_on_comm = on_copy, .delete_on_comm = on_delete, .state = state};
  EP_RETURN(NULL, create(&model, keyval));
}

int tier_ep_type_create_keyval(tier_ep_type_copy_attr_function *on_copy, tier_ep_type_delete_attr_function *on_delete,
                               int *keyval, void *state) {
  ep_keyval model = {EP_ON_TYPE, .copy_on_type = on_copy, .delete_on_type = on_delete, .state = state};
  EP_RETURN(NULL, create(&model, keyval));
}

int tier_ep_comm_free_keyval(int *keyval) { EP_RETURN(NULL, release(EP_ON_COMM, keyval)); }
int tier_ep_type_free_keyval(int *keyval) { EP_RETURN(NULL, release(EP_ON_TYPE, keyval)); }
