/* The names of objects. */
#include <pthread.h>

#include "endpoints/comm.h"
#include "endpoints/objects/text.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Spaces at the end are not a part of a name (MPI 3.1, section 6.8). */
int ep_name_set(char *kept, const char *name) {
  EP_TRY(EP_GIVEN(name));
  pthread_mutex_lock(&lock);
  int length = ep_put_text(kept, TIER_EP_MAX_OBJECT_NAME, name);
  while (length && kept[length - 1] == ' ') kept[--length] = '\0';
  pthread_mutex_unlock(&lock);
  return TIER_EP_SUCCESS;
}

int ep_name_get(const char *kept, char *name, int *length) {
  EP_TRY(EP_GIVEN(name));
  EP_TRY(EP_GIVEN(length));
  pthread_mutex_lock(&lock);
  *length = ep_put_text(name, TIER_EP_MAX_OBJECT_NAME, kept);
  pthread_mutex_unlock(&lock);
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_set_name(tier_ep_comm comm, const char *name) {
  EP_COMM(found, comm);
  EP_RETURN(found, ep_name_set(found->name, name));
}

int tier_ep_comm_get_name(tier_ep_comm comm, char *name, int *length) {
  EP_COMM(found, comm);
  EP_RETURN(found, ep_name_get(found->name, name, length));
}
