/* Random nested datatypes, each with its type map written out as chapter 4 of MPI 3.1 defines it. */
#ifndef TIERFOLD_TESTS_ENDPOINTS_OBJECTS_TYPE_MAP_H
#define TIERFOLD_TESTS_ENDPOINTS_OBJECTS_TYPE_MAP_H

#include "suite.h"

typedef struct {
  enum { DATA, LB_MARKER, UB_MARKER } kind;
  int size; /* also its alignment */
  int64_t at;
} map_entry;

typedef struct {
  tier_ep_datatype handle; /* committed */
  bool predefined;
  map_entry *entries;
  int64_t count, capacity;
  int64_t size, lb, extent, true_lb, true_extent;
} type_map;

/* It also checks that the type gives back the arguments that it was made from. Its parts are already freed. */
type_map random_type(rng *r, int depth);
void free_type_map(type_map *map);

#endif
