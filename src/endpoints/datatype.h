/* Datatypes, as messages and collectives see them. */
#ifndef TIERFOLD_ENDPOINTS_DATATYPE_H
#define TIERFOLD_ENDPOINTS_DATATYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <tierfold/endpoints.h>

typedef struct ep_type {
  int64_t size; /* bytes of data in one item */
  int64_t lb, extent, true_lb, true_extent;
  bool dense; /* any number of items, packed, are the bytes of memory from true_lb on */
  bool predefined, committed;
} ep_type;

/* Fails for a bad handle, and for a type that is not committed. */
int ep_type_find(tier_ep_datatype handle, ep_type **type);

/* A pending operation holds its types. NULL is allowed, and predefined types are not counted. */
ep_type *ep_type_keep(ep_type *type);
void ep_type_drop(ep_type *type);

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

static inline ep_buffer ep_bytes(const void *data, int64_t size) { return (ep_buffer){(char *)data, size, NULL}; }

static inline ep_buffer ep_items(const void *base, int64_t count, ep_type *type) {
  if (type->dense) return ep_bytes(ep_offset(base, type->true_lb), count * type->size);
  return (ep_buffer){(char *)base, count * type->size, type};
}

/* Checks a user's (buffer, count, type): the handle, a negative count, a size past 2^62, TIER_EP_IN_PLACE, and a NULL
 * buffer that would really be read or written. */
int ep_check_items(const void *base, int64_t count, tier_ep_datatype handle, ep_type **type);

/* Copies the packed bytes [offset, offset + bytes) of one buffer to the same packed bytes of the other. The range may
 * start and end anywhere, and threads may copy disjoint ranges at once. It cannot fail, and writes no gap of a type. */
void ep_copy(ep_buffer to, ep_buffer from, int64_t offset, int64_t bytes);

#endif
