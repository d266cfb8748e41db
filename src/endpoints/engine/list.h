/* A circular list whose nodes live inside its items. A node that is in no list has a NULL `next`. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_LIST_H
#define TIERFOLD_ENDPOINTS_ENGINE_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ep_node {
  struct ep_node *next, *previous;
} ep_node;

#define EP_EMPTY_LIST(name)                                                                                            \
  { &(name), &(name) }
#define EP_ITEM(node, type, member) ((type *)(void *)((char *)(node)-offsetof(type, member)))

static inline void ep_list_init(ep_node *list) { list->next = list->previous = list; }
static inline bool ep_list_is_empty(const ep_node *list) { return list->next == list; }

static inline void ep_list_append(ep_node *list, ep_node *node) {
  node->next = list;
  node->previous = list->previous;
  list->previous->next = node;
  list->previous = node;
}

static inline void ep_list_remove(ep_node *node) {
  node->previous->next = node->next;
  node->next->previous = node->previous;
  node->next = NULL;
}

#endif
