/* The attributes that users cache on communicators and datatypes. */
#ifndef TIERFOLD_ENDPOINTS_ATTRIBUTE_H
#define TIERFOLD_ENDPOINTS_ATTRIBUTE_H

#include <stdbool.h>

#include <tierfold/endpoints.h>

static inline bool ep_is_predefined_keyval(int keyval) { return keyval >= TIER_EP_TAG_UB && keyval <= TIER_EP_APPNUM; }

/* A list, newest first. */
typedef struct ep_attribute ep_attribute;

typedef enum { EP_ON_COMM, EP_ON_TYPE } ep_attribute_place;

/* MPI's calls of these names, for the object with this handle and list. */
int ep_attribute_set(ep_attribute_place place, void *handle, ep_attribute **list, int keyval, void *value);
int ep_attribute_get(ep_attribute_place place, ep_attribute **list, int keyval, void *value_address, int *flag);
int ep_attribute_delete(ep_attribute_place place, void *handle, ep_attribute **list, int keyval);

/* Runs the copy callbacks of the object with the handle `from_handle`. On failure *to holds what was copied so far. */
int ep_attributes_copy(void *from_handle, ep_attribute **from, ep_attribute **to);

/* Runs the delete callbacks, newest first. On failure the rest stay. */
int ep_attributes_clear(void *handle, ep_attribute **list);

#endif
