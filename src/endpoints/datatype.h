/* Datatypes, as messages and collectives see them. */
#ifndef TIERFOLD_ENDPOINTS_DATATYPE_H
#define TIERFOLD_ENDPOINTS_DATATYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <tierfold/detail/compiler.h>
#include <tierfold/endpoints.h>

#include "endpoints/datatypes/shape.h"
#include "endpoints/error.h"
#include "endpoints/handle.h"

typedef struct ep_type {
  int64_t size; /* bytes of data in one item */
  int64_t lb, extent, true_lb, true_extent;
  bool dense; /* any number of items, packed, are the bytes of memory from true_lb on */
  bool predefined;
  atomic_bool committed; /* and not freed since */
  ep_shape shape;
} ep_type;

enum { EP_PREDEFINED_TYPES = 61 }; /* by the number of the handle, from 1 */
extern ep_type ep_predefined_types[EP_PREDEFINED_TYPES];

/* Sets the cause for a handle that ep_type_find() refuses. */
__attribute__((cold)) void ep_type_explain(tier_ep_datatype handle);

/* NULL for a bad handle. A freed type keeps its handle for as long as anything uses it. */
static inline ep_type *ep_type_of(tier_ep_datatype handle) {
  unsigned number = ep_predefined(EP_DATATYPE, handle);
  return number && number < EP_PREDEFINED_TYPES ? &ep_predefined_types[number] : ep_handle_object(EP_DATATYPE, handle);
}

/* Fails for a bad handle, and for a type that is not committed. */
static inline int ep_type_find(tier_ep_datatype handle, ep_type **type) {
  *type = ep_type_of(handle);
  if (*type && atomic_load_explicit(&(*type)->committed, memory_order_relaxed)) return TIER_EP_SUCCESS;
  ep_type_explain(handle);
  return TIER_EP_ERR_TYPE;
}

void ep_derived_keep(ep_type *type);
void ep_derived_drop(ep_type *type);

/* A pending operation holds its types. NULL is allowed, and predefined types are not counted. */
static inline ep_type *ep_type_keep(ep_type *type) {
  if (type && !type->predefined) ep_derived_keep(type);
  return type;
}

static inline void ep_type_drop(ep_type *type) {
  if (type && !type->predefined) ep_derived_drop(type);
}

/* The data of a message: `size` packed bytes, which lie at `base` as they are if `type` is NULL, and else as items of
 * `type` from the origin `base`. It borrows the type. */
typedef struct {
  char *base;
  int64_t size;
  ep_type *type;
} ep_buffer;

/* `base` may be TIER_EP_BOTTOM, to which C forbids adding. */
static inline char *ep_offset(const void *base, int64_t bytes) {
  return (char *)((uintptr_t)base + (uintptr_t)bytes); /* NOLINT(performance-no-int-to-ptr) */
}

TIER_UNREAD(1)
static inline ep_buffer ep_bytes(const void *data, int64_t size) { return (ep_buffer){(char *)data, size, NULL}; }

static inline ep_buffer ep_items(const void *base, int64_t count, ep_type *type) {
  if (type->dense) return ep_bytes(ep_offset(base, type->true_lb), count * type->size);
  return (ep_buffer){(char *)base, count * type->size, type};
}

enum { EP_FIRST_ADDRESS = 4096 }; /* no object lies lower */

/* The rare half of ep_check_items(). */
int ep_check_odd_items(const void *base, int64_t count, const ep_type *type);

/* Checks a user's (buffer, count, type): the handle, a negative count, a size past 2^62, TIER_EP_IN_PLACE, and a NULL
 * buffer that would really be read or written. */
static inline int ep_check_items(const void *base, int64_t count, tier_ep_datatype handle, ep_type **type) {
  EP_TRY(ep_type_find(handle, type));
  if ((uint64_t)(count | (*type)->size) <= INT32_MAX && (uintptr_t)base >= EP_FIRST_ADDRESS) return TIER_EP_SUCCESS;
  return ep_check_odd_items(base, count, *type);
}

/* ep_copy(), where at least one buffer has a type. */
void ep_copy_typed(const ep_buffer *to, const ep_buffer *from, int64_t offset, int64_t bytes);

/* Copies the packed bytes [offset, offset + bytes) of one buffer to the same packed bytes of the other. The range may
 * start and end anywhere, and threads may copy disjoint ranges at once. It cannot fail, and writes no gap of a type. */
static inline void ep_copy(ep_buffer to, ep_buffer from, int64_t offset, int64_t bytes) {
  if (bytes <= 0) return;
  /* The copies keep the arguments themselves in registers. */
  if (to.type || from.type)
    ep_copy_typed(&(ep_buffer){to.base, to.size, to.type}, &(ep_buffer){from.base, from.size, from.type}, offset,
                  bytes);
  else
    memmove(ep_offset(to.base, offset), ep_offset(from.base, offset), (size_t)bytes);
}

#endif
