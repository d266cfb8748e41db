/* The attributes that users cache on communicators and datatypes. */
#ifndef TIERFOLD_ENDPOINTS_ATTRIBUTE_H
#define TIERFOLD_ENDPOINTS_ATTRIBUTE_H

/* A list, newest first. */
typedef struct ep_attribute ep_attribute;

/* Runs the copy callbacks of the object with the handle `from_handle`. On failure *to holds what was copied so far. */
int ep_attributes_copy(void *from_handle, ep_attribute **from, ep_attribute **to);

/* Runs the delete callbacks, newest first. On failure the rest stay. */
int ep_attributes_clear(void *handle, ep_attribute **list);

#endif
