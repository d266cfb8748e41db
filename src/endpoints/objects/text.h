/* Hands text to users, and keeps the names of their objects. */
#ifndef TIERFOLD_ENDPOINTS_OBJECTS_TEXT_H
#define TIERFOLD_ENDPOINTS_OBJECTS_TEXT_H

#include <string.h>

/* Copies as much as fits in `room` bytes with its final zero, and returns the length of that. */
static inline int ep_put_text(char *to, size_t room, const char *text) {
  size_t length = strnlen(text, room - 1);
  memcpy(to, text, length);
  to[length] = '\0';
  return (int)length;
}

/* MPI's set_name and get_name, for a name kept in TIER_EP_MAX_OBJECT_NAME bytes. */
int ep_name_set(char *kept, const char *name);
int ep_name_get(const char *kept, char *name, int *length);

#endif
