/* MPI's matching rule: a message goes to the first posted receive that fits, and a receive takes the first message that
 * fits. Both sides are binned by source, so one sender's backlog is not searched for another's messages. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_QUEUES_H
#define TIERFOLD_ENDPOINTS_ENGINE_QUEUES_H

#include "endpoints/engine/message.h"

enum { EP_BINS = 32 };

typedef struct {
  uint64_t posted_so_far;
  ep_node posted_for_any, all_unexpected;
  struct {
    ep_node posted, unexpected;
  } bins[EP_BINS];
} ep_queues;

static inline void ep_queues_init(ep_queues *queues) {
  ep_list_init(&queues->posted_for_any);
  ep_list_init(&queues->all_unexpected);
  for (int i = 0; i < EP_BINS; i++) {
    ep_list_init(&queues->bins[i].posted);
    ep_list_init(&queues->bins[i].unexpected);
  }
}

static inline unsigned ep_bin(ep_envelope envelope) {
  return ((unsigned)envelope.context * 7U + (unsigned)envelope.source) % EP_BINS;
}

static inline bool ep_fits(ep_envelope wanted, ep_envelope actual) {
  return wanted.context == actual.context && (wanted.source == actual.source || wanted.source == TIER_EP_ANY_SOURCE) &&
         (wanted.tag == actual.tag || wanted.tag == TIER_EP_ANY_TAG);
}

static inline void ep_add_posted(ep_queues *queues, ep_transfer *receive) {
  ep_envelope wanted = receive->message.envelope;
  receive->order = queues->posted_so_far++;
  ep_list_append(wanted.source == TIER_EP_ANY_SOURCE ? &queues->posted_for_any : &queues->bins[ep_bin(wanted)].posted,
                 &receive->message.in_bin);
}

static inline ep_transfer *ep_first_posted(ep_node *list, ep_envelope actual) {
  for (ep_node *node = list->next; node != list; node = node->next) {
    ep_transfer *receive = EP_ITEM(node, ep_transfer, message.in_bin);
    if (ep_fits(receive->message.envelope, actual)) return receive;
  }
  return NULL;
}

static inline ep_transfer *ep_take_posted(ep_queues *queues, ep_envelope actual) {
  ep_transfer *receive = ep_first_posted(&queues->bins[ep_bin(actual)].posted, actual);
  ep_transfer *for_any = ep_first_posted(&queues->posted_for_any, actual);
  if (!receive || (for_any && for_any->order < receive->order)) receive = for_any;
  if (receive) ep_list_remove(&receive->message.in_bin);
  return receive;
}

static inline void ep_add_unexpected(ep_queues *queues, ep_message *message) {
  ep_list_append(&queues->bins[ep_bin(message->envelope)].unexpected, &message->in_bin);
  ep_list_append(&queues->all_unexpected, &message->in_all);
}

static inline ep_message *ep_find_unexpected(ep_queues *queues, ep_envelope wanted) {
  bool any = wanted.source == TIER_EP_ANY_SOURCE;
  ep_node *list = any ? &queues->all_unexpected : &queues->bins[ep_bin(wanted)].unexpected;
  for (ep_node *node = list->next; node != list; node = node->next) {
    ep_message *message = any ? EP_ITEM(node, ep_message, in_all) : EP_ITEM(node, ep_message, in_bin);
    if (ep_fits(wanted, message->envelope)) return message;
  }
  return NULL;
}

static inline void ep_remove_unexpected(ep_message *message) {
  ep_list_remove(&message->in_bin);
  ep_list_remove(&message->in_all);
}

#endif
