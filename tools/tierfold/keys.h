/* The distinct keys of --by, numbered in order of first appearance. */
#ifndef TIERFOLD_COMMAND_KEYS_H
#define TIERFOLD_COMMAND_KEYS_H

#include "input.h"

typedef struct keys {
  char **texts;
  int64_t count, capacity;
  int64_t *slots; /* a hash table of 1 + each key's number; 0 is free */
  int64_t slot_count;
  bool warned;
} keys;

/* Keys are equal when their bytes are. The first that merely looks like an earlier one gets a warning. */
int64_t keys_number(keys *known, const char *key, const input *in, int64_t line);
void keys_free(keys *known);

#endif
