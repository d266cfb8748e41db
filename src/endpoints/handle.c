/* Gives out and takes back the slots of the handle table. Its chunks are never freed, so a lookup takes no lock. */
#include "endpoints/handle.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <tierfold/endpoints.h>

_Atomic(ep_slot *) ep_slot_chunks[1 << (EP_SLOT_BITS - EP_CHUNK_BITS)];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t first_free, first_unused = EP_FIRST_SLOT;

static void *slot_as_handle(uint32_t index) { return ep_handle_of_number((uintptr_t)index << 4); }

/* 0 when there is none. */
static uint32_t take_slot(void) {
  uint32_t index = first_free;
  if (index) {
    first_free = ep_slot_of(slot_as_handle(index))->next_free;
    return index;
  }
  index = first_unused;
  if (index >> EP_SLOT_BITS) return 0;
  if (!ep_slot_of(slot_as_handle(index))) {
    void *chunk = aligned_alloc(EP_CACHE_LINE, sizeof(ep_slot) << EP_CHUNK_BITS);
    if (!chunk) return 0;
    memset(chunk, 0, sizeof(ep_slot) << EP_CHUNK_BITS);
    ep_slot_chunks[index >> EP_CHUNK_BITS] = chunk;
  }
  return first_unused++;
}

void *ep_handle_new(ep_kind kind, void *object) {
  pthread_mutex_lock(&lock);
  uint32_t index = take_slot();
  pthread_mutex_unlock(&lock);
  if (!index) return NULL;
  ep_slot *slot = ep_slot_of(slot_as_handle(index));
  slot->object = object;
  return ep_handle_renew(ep_handle_of_number((slot->handle >> 32 << 32) | (uintptr_t)index << 4 | kind));
}

void ep_handle_delete(const void *handle) {
  ep_slot *slot = ep_slot_of(handle);
  ep_handle_suspend(handle);
  pthread_mutex_lock(&lock);
  slot->object = NULL;
  slot->next_free = first_free;
  first_free = (uint32_t)(uintptr_t)handle >> 4;
  pthread_mutex_unlock(&lock);
}

int tier_ep_handle_to_int(const void *handle) { return (int)((uintptr_t)handle & INT32_MAX); }

void *tier_ep_handle_from_int(int number) {
  void *handle = ep_handle_of_number((unsigned)number);
  ep_slot *slot = ep_slot_of(handle);
  uintptr_t live = slot ? slot->handle : 0;
  return (uint32_t)live == (uint32_t)number ? ep_handle_of_number(live) : handle;
}
