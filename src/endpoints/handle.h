/* The table behind the public handles. A handle is generation << 32 | slot << 4 | kind, and is good for as long as its
 * slot holds that very number. Predefined handles have generation 0 and no slot: their modules look them up. */
#ifndef TIERFOLD_ENDPOINTS_HANDLE_H
#define TIERFOLD_ENDPOINTS_HANDLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { EP_COMM = 1, EP_GROUP, EP_DATATYPE, EP_OP, EP_REQUEST, EP_MESSAGE, EP_INFO, EP_ERRHANDLER } ep_kind;

enum {
  EP_CACHE_LINE = 64,
  EP_FIRST_SLOT = 256, /* lower numbers are for predefined handles */
  EP_SLOT_BITS = 27,
  EP_CHUNK_BITS = 12
};

/* A line each, because different threads renew neighbouring requests. */
typedef struct {
  _Alignas(EP_CACHE_LINE) _Atomic uintptr_t handle;
  void *object;
  uint32_t next_free;
} ep_slot;

extern _Atomic(ep_slot *) ep_slot_chunks[1 << (EP_SLOT_BITS - EP_CHUNK_BITS)];

static inline void *ep_handle_of_number(uintptr_t number) {
  return (void *)number; /* NOLINT(performance-no-int-to-ptr) */
}

/* The number, from 1, of a predefined handle of this kind; else 0. */
static inline unsigned ep_predefined(ep_kind kind, const void *handle) {
  uintptr_t number = (uintptr_t)handle;
  return (number & 15) == kind && number < EP_FIRST_SLOT << 4 ? (unsigned)(number >> 4) : 0;
}

static inline ep_slot *ep_slot_of(const void *handle) {
  uint32_t index = (uint32_t)((uintptr_t)handle >> 4) & ((1U << EP_SLOT_BITS) - 1);
  ep_slot *chunk = atomic_load_explicit(&ep_slot_chunks[index >> EP_CHUNK_BITS], memory_order_acquire);
  return chunk ? &chunk[index & ((1U << EP_CHUNK_BITS) - 1)] : NULL;
}

/* NULL unless `handle` is a live one of this kind. */
static inline void *ep_handle_object(ep_kind kind, const void *handle) {
  if (((uintptr_t)handle & 15) != kind) return NULL;
  ep_slot *slot = ep_slot_of(handle);
  return slot && atomic_load_explicit(&slot->handle, memory_order_acquire) == (uintptr_t)handle ? slot->object : NULL;
}

/* NULL when out of memory. */
void *ep_handle_new(ep_kind kind, void *object);
void ep_handle_delete(const void *handle);

/* For an object that is recycled with its slot: the first makes the handle stale, and the second gives a new one. */
static inline void ep_handle_suspend(const void *handle) {
  atomic_store_explicit(&ep_slot_of(handle)->handle, (uintptr_t)handle & ~(uintptr_t)15, memory_order_relaxed);
}

static inline void *ep_handle_renew(const void *handle) {
  uintptr_t renewed = (uintptr_t)handle + ((uintptr_t)1 << 32);
  atomic_store_explicit(&ep_slot_of(handle)->handle, renewed, memory_order_release);
  return ep_handle_of_number(renewed);
}

#endif
