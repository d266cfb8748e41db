/* The process's list of background tasks. A task's own lock keeps it in the list, so the list's lock is not held while
 * one advances. */
#include "endpoints/engine/background.h"

#include "endpoints/engine/mailbox.h"

static ep_lock lock;
static ep_node tasks = EP_EMPTY_LIST(tasks);
static atomic_int count, sweepers;

void ep_background_add(ep_task *task) {
  ep_acquire(&lock);
  ep_list_append(&tasks, &task->in_tasks);
  count++;
  ep_release(&lock);
}

void ep_background_remove(ep_task *task) {
  ep_acquire(&task->lock);
  ep_acquire(&lock);
  ep_list_remove(&task->in_tasks);
  count--;
  ep_release(&lock);
}

bool ep_background_is_empty(void) { return atomic_load_explicit(&count, memory_order_relaxed) == 0; }

bool ep_background_sweep(void) {
  if (ep_background_is_empty() || sweepers > 0) return false;
  bool moved = false;
  sweepers++;
  ep_acquire(&lock);
  for (ep_node *node = tasks.next; node != &tasks; node = node->next) {
    ep_task *task = EP_ITEM(node, ep_task, in_tasks);
    if (!ep_may_drive(task->endpoint) || !ep_try_lock(&task->lock)) continue;
    ep_release(&lock);
    ep_drain(task->endpoint);
    moved |= task->advance(task);
    ep_acquire(&lock);
    ep_release(&task->lock);
  }
  ep_release(&lock);
  sweepers--;
  return moved;
}

bool ep_background_is_still(void) { return sweepers == 0; }
