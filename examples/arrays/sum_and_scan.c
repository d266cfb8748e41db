/* The two verbs: a sum, and the running sums that lead up to it. */
#include <stdio.h>

#include <tierfold/tierfold.h>

int main(void) {
  float x[1000];
  float y[1000];
  float total = 0;
  for (int i = 0; i < 1000; i++) x[i] = 1.0F / (float)(i + 1);

  tier_status s = tier_reduce(NULL, TIER_SUM, tier_vector(x, 1000), tier_vector(&total, 1), NULL);
  if (s == TIER_OK) s = tier_scan(NULL, TIER_SUM, tier_vector(x, 1000), tier_vector(y, 1000), NULL);
  if (s != TIER_OK) {
    fprintf(stderr, "%s\n", tier_last_error());
    return 1;
  }

  /* A prefix is the sum of its items in every bit, so floats can be compared with ==. */
  printf("sum %.9g, last prefix %.9g\n", total, y[999]);
  return total == y[999] && total > 7.4854F && total < 7.4855F ? 0 : 1;
}
