/* The sequential definition. It shares no code with the library. */
#include "definition.h"

#include <string.h>

void definition_start(definition *state, size_t item_size, definition_combine *combine, void *context,
                      const void *init) {
  state->combine = combine;
  state->context = context;
  state->item_size = item_size;
  state->count = 0;
  state->depth = 0;
  state->has_init = init != NULL;
  if (!init) return;
  memcpy(&state->init, init, item_size);
  memcpy(&state->prefix, init, item_size);
}

const void *definition_prefix(const definition *state) {
  return state->depth > 0 || state->has_init ? &state->prefix : NULL;
}

static void join_on_the_left(definition *state, const definition_item *left) {
  definition_item joined;
  state->combine(&joined, left, &state->prefix, state->context);
  memcpy(&state->prefix, &joined, state->item_size);
}

void definition_push(definition *state, const void *item) {
  /* The item closes one block for each trailing one-bit of the count. */
  memcpy(&state->prefix, item, state->item_size);
  for (uint64_t bits = state->count++; bits & 1; bits >>= 1) join_on_the_left(state, &state->block[--state->depth]);
  memcpy(&state->block[state->depth], &state->prefix, state->item_size);

  /* The other blocks follow, nearest first, and the initial value comes last. */
  for (int k = state->depth++; k-- > 0;) join_on_the_left(state, &state->block[k]);
  if (state->has_init) join_on_the_left(state, &state->init);
}
