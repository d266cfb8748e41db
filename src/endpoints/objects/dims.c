/* Chooses the sizes of a grid: those with the least difference between the largest and the smallest, of several such
 * those whose smallest is largest, and then the first in dictionary order. */
#include <limits.h>
#include <string.h>

#include "endpoints/error.h"

enum {
  MAX_DIVISORS = 1600, /* of any int */
  MAX_FACTORS = 31     /* any int is the product of fewer primes, so further sizes are 1 */
};

typedef struct {
  int divisors[MAX_DIVISORS], divisor_count; /* ascending */
  int count;
  int sizes[MAX_FACTORS], best[MAX_FACTORS]; /* descending */
  int best_spread;
} search;

static void list_divisors(search *state, int nodes) {
  int count = 0;
  for (int divisor = 1; divisor <= nodes / divisor; divisor++)
    if (nodes % divisor == 0) state->divisors[count++] = divisor;
  for (int i = count - 1; i >= 0; i--)
    if (nodes / state->divisors[i] != state->divisors[i]) state->divisors[count++] = nodes / state->divisors[i];
  state->divisor_count = count;
}

/* Anything past INT_MAX stands for all that is. */
static long long power(long long base, int exponent) {
  long long result = 1;
  for (int i = 0; i < exponent && result <= INT_MAX; i++) result *= base;
  return result;
}

/* Tries the ways to make `nodes` from the sizes after the first `done`, with none above divisors[limit]. */
static void extend(search *state, int done, int nodes, int limit) {
  int left = state->count - done;
  if (!left) {
    int spread = state->sizes[0] - state->sizes[done - 1];
    if (spread > state->best_spread || (spread == state->best_spread && state->sizes[0] == state->best[0])) return;
    state->best_spread = spread;
    memcpy(state->best, state->sizes, sizeof state->best);
    return;
  }
  for (int i = 0; i <= limit && state->divisors[i] <= nodes; i++) {
    int size = state->divisors[i];
    if (nodes % size || power(size, left) < nodes) continue;
    state->sizes[done] = size;
    int needed = state->sizes[0] - state->best_spread + (state->sizes[0] == state->best[0]); /* to do better */
    if (needed > 1 && power(needed, left - 1) > nodes / size) return;
    extend(state, done + 1, nodes / size, i);
  }
}

static int create_dims(int nodes, int ndims, int *dims) {
  if (ndims < 0) return EP_FAIL(DIMS, "the grid has %d dimensions", ndims);
  if (nodes < 1) return EP_FAIL(ARG, "the grid has %d nodes", nodes);
  if (ndims) EP_TRY(EP_GIVEN(dims));
  int unset = 0, rest = nodes;
  for (int d = 0; d < ndims; d++) {
    if (dims[d] < 0) return EP_FAIL(DIMS, "dimension %d has the size %d", d, dims[d]);
    if (dims[d] && rest % dims[d]) return EP_FAIL(DIMS, "the given sizes do not divide %d nodes", nodes);
    if (dims[d]) rest /= dims[d];
    unset += !dims[d];
  }
  if (!unset) return rest == 1 ? TIER_EP_SUCCESS : EP_FAIL(DIMS, "the given sizes do not make %d nodes", nodes);
  search state = {.count = unset < MAX_FACTORS ? unset : MAX_FACTORS, .best_spread = INT_MAX};
  list_divisors(&state, rest);
  extend(&state, 0, rest, state.divisor_count - 1);
  for (int d = 0, next = 0; d < ndims; d++)
    if (!dims[d]) dims[d] = next < state.count ? state.best[next++] : 1;
  return TIER_EP_SUCCESS;
}

int tier_ep_dims_create(int nodes, int ndims, int dims[]) { EP_RETURN(NULL, create_dims(nodes, ndims, dims)); }
