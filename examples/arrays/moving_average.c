/* An exponential moving average, h[i] = decay * h[i - 1] + (1 - decay) * x[i], is an affine scan.
 * A batch job over the history and a live feed of single items get the same bits. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tierfold/tierfold.h>

enum { COUNT = 10000 };

static void check(tier_status status) {
  if (status == TIER_OK) return;
  fprintf(stderr, "%s\n", tier_last_error());
  exit(1);
}

int main(void) {
  static float terms[COUNT];
  static float batch[COUNT];
  static float live[COUNT];
  const float decay = 0.95F;
  const float start = 20;
  for (int i = 0; i < COUNT; i++) terms[i] = (1 - decay) * (20 + sinf((float)i));

  /* A stride of 0 repeats the one factor for every item. */
  const int64_t length = COUNT;
  const int64_t stride = 0;
  check(tier_scan(NULL, TIER_AFFINE, tier_vector(terms, COUNT), tier_vector(batch, COUNT),
                  &(tier_options){.factors = tier_strided(&decay, 1, &length, &stride), .init = &start}));

  tier_stream *feed = NULL;
  check(tier_stream_create(TIER_AFFINE, TIER_F32, TIER_F32, 0, &(tier_options){.init = &start}, &feed));
  for (int i = 0; i < COUNT; i++)
    check(tier_scan(NULL, TIER_AFFINE, tier_vector(&terms[i], 1), tier_vector(&live[i], 1),
                    &(tier_options){.factors = tier_vector(&decay, 1), .stream = feed}));
  tier_stream_destroy(feed);

  bool same = memcmp(batch, live, sizeof batch) == 0;
  printf("last average %.9g; item by item %s\n", batch[COUNT - 1], same ? "every bit is the same" : "it differs");
  return same && fabsf(batch[COUNT - 1] - 20) < 0.1F ? 0 : 1;
}
