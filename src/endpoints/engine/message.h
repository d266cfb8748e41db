/* Messages, and the sends and receives that move them. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_MESSAGE_H
#define TIERFOLD_ENDPOINTS_ENGINE_MESSAGE_H

#include "endpoints/datatype.h"
#include "endpoints/engine/list.h"
#include "endpoints/members.h"

typedef struct ep_endpoint ep_endpoint;
typedef struct ep_peer ep_peer;

/* Up to this size a send may leave a copy and return. Past it, the second copy costs more than waiting for the
 * receiver. */
enum { EP_EAGER_BYTES = 16384 };

/* What an endpoint holds of unreceived copies before their senders wait, and the step by which that gives way. */
enum { EP_FLOOD_STEP = 4 << 20 };

/* What a receive matches on. `source` is a rank in the sender's group. A receive's may have wildcards. */
typedef struct {
  uint64_t context;
  int32_t source, tag;
} ep_envelope;

typedef enum {
  EP_EAGER_COPY,  /* the data follows the message, which was allocated for it */
  EP_LOCAL_OFFER, /* the message is part of a send of this process, which still has the data */
  EP_REMOTE_OFFER /* allocated; the data is an MPI message with `data_tag` */
} ep_message_kind;

typedef struct {
  ep_node in_bin, in_all; /* while no receive has matched it */
  ep_envelope envelope;
  int64_t size;
  ep_peer *peer; /* the process that it came from; NULL for this one */
  ep_message_kind kind : 8;
  bool is_held; /* the sender of this remote offer starts the data when it hears that it was matched */
  int data_tag;
} ep_message;

/* What a buffered copy counts for, against the limits on a flood. */
static inline int64_t ep_copy_cost(int64_t size) { return size + (int64_t)sizeof(ep_message) + 16; }

typedef enum {
  EP_STANDARD,
  EP_BLOCKING, /* standard, and the caller waits for it at once */
  EP_SYNCHRONOUS,
  EP_ONLY_IF_EAGER /* either it is done on return, or it has not been started */
} ep_send_mode;

/* One send or receive. Any thread may finish it, and must not touch it after setting `done`. */
typedef struct {
  ep_message message; /* a receive has only the envelope, and its place in a bin */
  uint64_t order;     /* of a receive, among those posted */
  ep_buffer buffer;
  ep_endpoint *owner;
  ep_address peer; /* the other side; its `endpoint` is negative for any source */
  bool receives;

  atomic_bool done;
  bool cancelled;
  int source, tag; /* of the message that a receive matched */
  int64_t size;    /* likewise; more than the buffer's if it was truncated */
} ep_transfer;

static inline bool ep_is_done(const ep_transfer *transfer) { return atomic_load(&transfer->done); }

/* Notes what a receive has matched, and gives the number of bytes that it takes. */
static inline int64_t ep_accept(ep_transfer *receive, ep_envelope envelope, int64_t size) {
  receive->source = envelope.source;
  receive->tag = envelope.tag;
  receive->size = size;
  return size < receive->buffer.size ? size : receive->buffer.size;
}

#endif
