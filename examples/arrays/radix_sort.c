/* A radix sort. An exclusive scan turns the counts of each digit into the place where its keys begin,
 * and one call along an axis does that for all four passes. */
#include <stdio.h>

#include <tierfold/tierfold.h>

enum { COUNT = 10000, PASSES = 4, DIGITS = 256 };

static unsigned digit(uint32_t key, int pass) { return key >> 8 * pass & (DIGITS - 1); }

int main(void) {
  static uint32_t keys[2][COUNT];
  static uint32_t places[PASSES][DIGITS];
  for (uint32_t i = 0; i < COUNT; i++) {
    keys[0][i] = (i + 1) * 2654435761U;
    for (int pass = 0; pass < PASSES; pass++) places[pass][digit(keys[0][i], pass)]++;
  }

  const int64_t shape[] = {PASSES, DIGITS};
  tier_array table = tier_strided(&places[0][0], 2, shape, NULL);
  if (tier_scan(NULL, TIER_SUM, table, table, &(tier_options){.axes = TIER_AXIS(1), .exclusive = true}) != TIER_OK) {
    fprintf(stderr, "%s\n", tier_last_error());
    return 1;
  }

  for (int pass = 0; pass < PASSES; pass++) {
    const uint32_t *from = keys[pass % 2];
    uint32_t *to = keys[(pass + 1) % 2];
    for (int i = 0; i < COUNT; i++) to[places[pass][digit(from[i], pass)]++] = from[i];
  }

  int rising = 1;
  while (rising < COUNT && keys[0][rising - 1] < keys[0][rising]) rising++;
  printf("%d of %d keys are in order\n", rising, COUNT);
  return rising == COUNT ? 0 : 1;
}
