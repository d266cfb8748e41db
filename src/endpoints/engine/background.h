/* Work that any waiting thread advances, whichever endpoint it belongs to: the nonblocking collectives. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_BACKGROUND_H
#define TIERFOLD_ENDPOINTS_ENGINE_BACKGROUND_H

#include "endpoints/engine/endpoint.h"

typedef struct ep_task {
  ep_node in_tasks;
  ep_lock lock; /* held while it advances */
  ep_endpoint *endpoint;
  bool (*advance)(struct ep_task *task); /* true if it moved */
} ep_task;

void ep_background_add(ep_task *task);
/* Returns when no other thread has the task. */
void ep_background_remove(ep_task *task);

bool ep_background_is_empty(void);

/* Advances every task, unless another thread is doing so. True if one moved. */
bool ep_background_sweep(void);

/* Whether no thread is in a sweep. */
bool ep_background_is_still(void);

#endif
