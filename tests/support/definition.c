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
  if (init) memcpy(&state->prefix[0], init, item_size);
}

const void *definition_prefix(const definition *state) {
  return state->depth > 0 || state->has_init ? &state->prefix[state->depth] : NULL;
}

void definition_push(definition *state, const void *item) {
  definition_item block;
  definition_item merged;
  memcpy(&block, item, state->item_size);

  /* T(a, s) = T(a, s/2) + T(a + s/2, s/2), once per trailing one-bit of the count. */
  for (uint64_t bits = state->count++; bits & 1; bits >>= 1) {
    state->combine(&merged, &state->block[--state->depth], &block, state->context);
    memcpy(&block, &merged, state->item_size);
  }

  /* P(n) = P(n - s) + T(n - s, s) */
  const void *before = definition_prefix(state);
  memcpy(&state->block[state->depth++], &block, state->item_size);
  if (before)
    state->combine(&state->prefix[state->depth], before, &block, state->context);
  else
    memcpy(&state->prefix[state->depth], &block, state->item_size);
}
