/* A user's program, built against an installed or fetched tierfold. It is large enough to start threads. */
#include <stdio.h>

#include <tierfold/tierfold.h>

enum { COUNT = 1 << 20 };
static float ones[COUNT];

int main(void) {
  for (int i = 0; i < COUNT; i++) ones[i] = 1;
  float total; /* no compiler may take this for unset */
  if (tier_reduce(NULL, TIER_SUM, tier_vector(ones, COUNT), tier_vector(&total, 1), NULL) != TIER_OK) {
    fprintf(stderr, "%s\n", tier_last_error());
    return 1;
  }
  printf("tierfold %s: %.0f\n", tier_version(), total);
  return total == COUNT ? 0 : 1;
}
