/* The keys of attributes, with their callbacks. */
#ifndef TIERFOLD_ENDPOINTS_OBJECTS_KEYVAL_H
#define TIERFOLD_ENDPOINTS_OBJECTS_KEYVAL_H

#include "endpoints/attribute.h"

typedef struct ep_keyval ep_keyval;

/* A key that the user has freed is still found for as long as an attribute has it. */
int ep_keyval_find(ep_attribute_place place, int number, ep_keyval **key);

ep_keyval *ep_keyval_keep(ep_keyval *key);
void ep_keyval_drop(ep_keyval *key);

/* Run the callbacks, for the object with this handle. */
int ep_keyval_copy(const ep_keyval *key, void *handle, void **value, int *copied);
int ep_keyval_delete(const ep_keyval *key, void *handle, void *value);

#endif
