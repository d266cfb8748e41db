/* A subject is an operator under test, with its kernels. The host sees its items only as bytes. */
#ifndef TIERFOLD_TESTS_LANES_SUBJECT_H
#define TIERFOLD_TESTS_LANES_SUBJECT_H

#include "harness.h"

#include <tierfold/block.h>

#include "support/definition.h"

typedef enum { NO_SPLIT, AT_HEADS, AT_TAILS } split_kind;

/* One block runs one case. */
typedef struct {
  int width, valid;
  split_kind split;
  uint64_t flags; /* by lane */
  bool has_init;
  bool diverge; /* every other group makes its calls in another branch, in the other order */
  int turns;    /* always 2: a compiler that knew would make two copies of each call */
} warp_case;

enum { MAX_COUNT = 33, MAX_TILES = 5 };
typedef enum { ONE_ITEM, ITEMS, TILES } block_form;

typedef struct {
  block_form form;
  int count, tiles;
  int valid[MAX_TILES];
  bool has_init;
} block_case;

/* Each item has this many results, one after another. */
enum { INCLUSIVE, EXCLUSIVE, AGGREGATE, REDUCED, RESULTS };

typedef struct {
  const warp_case *warp_cases;
  block_case block;
  const void *in, *init;
  void *out;
} case_args;

typedef struct {
  const char *name;
  size_t size;
  void (*make)(void *item, int index, bool padding, uint64_t random); /* the initial value has index -1 */
  definition_combine *combine;
  void (*finish)(void *result, const void *prefix); /* `prefix` is NULL where it is absent */
  const void *warp_kernel, *block_kernel;
} subject;

#define NAME_OF_(name) #name
#define NAME_OF(name) NAME_OF_(name)

/* Where an operator counts the calls that it should never have had. */
static int *bad_calls;

TIER_DEVICE tier_group group_of_case(const warp_case *test) {
  tier_group group = tier_group_first(tier_warp_group(test->width), test->valid);
  int flag = (int)(test->flags >> tier_lane() & 1) * (tier_lane() % 2 ? -2 : 256);
  if (test->split == AT_HEADS) group = tier_group_split_at_heads(group, flag);
  if (test->split == AT_TAILS) group = tier_group_split_at_tails(group, flag);
  return group;
}

#endif
