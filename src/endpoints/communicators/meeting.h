/* Two groups that are becoming an intercommunicator, and so far can talk only through their leaders. */
#ifndef TIERFOLD_ENDPOINTS_COMMUNICATORS_MEETING_H
#define TIERFOLD_ENDPOINTS_COMMUNICATORS_MEETING_H

#include "endpoints/engine/transfer.h"

typedef struct {
  ep_comm *local;
  int leader;
  ep_comm *peer; /* NULL but at the leader */
  ep_partner other_leader;
} ep_meeting;

/* The leader sends `out` to the other one, and its whole group gets `in`. */
int ep_meeting_swap(const ep_meeting *meeting, ep_buffer out, ep_buffer in);

/* For qsort(): orders two ep_address by process and then by endpoint, alike in every process. */
int ep_compare_addresses(const void *left, const void *right);

/* Gives the processes of a new intercommunicator a link, if some two of them have none. Both groups call it. */
int ep_connect_processes(const ep_meeting *meeting, ep_comm *inter);

#endif
