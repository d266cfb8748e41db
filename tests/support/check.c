/* The harness: place a call's arrays, let the model work on the originals, and compare the two. */
#include "check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

device_under_test tested;

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

void open_tested_device(void) {
  const char *name = getenv("TIERFOLD_TEST_DEVICE");
  const char *seed = getenv("TIERFOLD_TEST_SEED");
  const char *isa = getenv("TIERFOLD_ISA");
  tested.name = name ? name : "cpu";
  tested.seed = seed ? strtoull(seed, NULL, 0) : 1;
  tested.is_cpu = starts_with(tested.name, "cpu");
  tested.is_lockstep = starts_with(tested.name, "lockstep");
  tested.is_cuda = starts_with(tested.name, "cuda");

  tier_status status = tier_device_open(tested.name, &tested.handle);
  if (status == TIER_ERROR_UNAVAILABLE && !tested.is_cpu && !tested.is_lockstep) {
    printf("skipped: %s\n", tier_last_error());
    exit(EXIT_SKIPPED);
  }
  if (!succeeded(status)) exit(EXIT_FAILURE);

  const char *description = tier_device_description(tested.handle);
  if (tested.is_cpu && isa && !strstr(description, isa)) {
    printf("skipped: this machine lacks %s (%s)\n", isa, description);
    exit(EXIT_SKIPPED);
  }
  printf("# %s; TIERFOLD_TEST_SEED=%" PRIu64 "\n", description, tested.seed);
  fflush(stdout);
}

rng rng_for(const char *test_name) {
  rng r = {tested.seed};
  for (; *test_name; test_name++) r.state = random_bits(&r) + (unsigned char)*test_name;
  return r;
}

bool succeeded(tier_status status) {
  if (status != TIER_OK) fprintf(stderr, "status %d: %s\n", status, tier_last_error());
  return status == TIER_OK;
}

/* An array that is not given has no region, and the output of a call in place shares the input's. */
static bool has_region(const placed_call *placed, int which) { return placed->regions[which].data != NULL; }

static extent extent_by_number(const call *c, int which) {
  call copy = *c;
  return extent_of(c, call_array(&copy, which));
}

placed_call place_call(const call *original, placement where, rng *r) {
  placed_call placed = {.call = *original};
  for (int which = 0; which < CALL_ARRAYS; which++) {
    tier_array *array = call_array(&placed.call, which);
    if (!array->data) continue;
    if (array == &placed.call.out && array->data == original->in.data) {
      array->data = placed.call.in.data;
      continue;
    }
    extent bytes = extent_of(original, array);
    bool on_gpu = where == IN_GPU_MEMORY || (where == IN_BOTH_MEMORIES && one_in(r, 2));
    placed.regions[which] = region_create(bytes.start, bytes.size, (size_t)item_size(original, array), on_gpu, r);
    array->data = placed.regions[which].data + ((char *)array->data - bytes.start);
  }
  return placed;
}

void placed_call_destroy(const placed_call *placed) {
  for (int which = 0; which < CALL_ARRAYS; which++)
    if (has_region(placed, which)) region_destroy(&placed->regions[which]);
}

void placed_call_refresh(const placed_call *placed, const call *original) {
  for (int which = 0; which < CALL_ARRAYS; which++)
    if (has_region(placed, which)) region_write(&placed->regions[which], extent_by_number(original, which).start);
}

static void print_item(const char *label, const char *item, size_t size) {
  fprintf(stderr, "%s 0x", label);
  while (size--) fprintf(stderr, "%02x", (unsigned char)item[size]);
}

static void print_difference(const char *actual, extent expected, size_t item) {
  size_t first = 0;
  size_t count = 0;
  for (size_t at = 0; at < expected.size; at += item)
    if (memcmp(actual + at, expected.start + at, item) != 0 && count++ == 0) first = at;
  fprintf(stderr, "%zu of %zu items differ; in memory order the first is %zu:", count, expected.size / item,
          first / item);
  print_item(" got", actual + first, item);
  print_item(", expected", expected.start + first, item);
  fprintf(stderr, "\n");
}

bool placed_call_matches(const placed_call *placed, const call *expected) {
  bool matches = true;
  call copy = *expected;
  for (int which = 0; which < CALL_ARRAYS; which++) {
    if (!has_region(placed, which)) continue;
    const region *place = &placed->regions[which];
    extent wanted = extent_by_number(expected, which);
    char *actual = allocate(wanted.size);
    bool canaries_whole = region_read(place, actual);
    bool same = memcmp(actual, wanted.start, wanted.size) == 0;
    if (!canaries_whole || !same) {
      fprintf(stderr, "`%s` at %s address %p: ", call_array_names[which], place->on_gpu ? "GPU" : "host",
              (void *)place->data);
      if (!canaries_whole) fprintf(stderr, "a write outside the array\n");
      if (!same) print_difference(actual, wanted, (size_t)item_size(expected, call_array(&copy, which)));
      matches = false;
    }
    free(actual);
  }
  return matches;
}

tier_status run_plainly(tier_device *device, const call *c, rng *r) {
  (void)r;
  tier_status status = call_library(device, c);
  return status == TIER_OK && device && !tested.is_cpu ? tier_device_wait(device) : status;
}

bool agrees_when_run_by(runner *run, tier_device *device, const call *c, rng *r) {
  if (getenv("TIERFOLD_TEST_VERBOSE")) call_print(stderr, c);
  placed_call placed[IN_BOTH_MEMORIES + 1];
  int placements = device && tested.is_cuda ? COUNT_OF(placed) : 1;
  for (int where = 0; where < placements; where++) placed[where] = place_call(c, where, r);
  model_run(c);

  bool agreed = true;
  for (int where = 0; where < placements; where++) {
    agreed = agreed && succeeded(run(device, &placed[where].call, r)) && placed_call_matches(&placed[where], c);
    placed_call_destroy(&placed[where]);
  }
  if (!agreed) {
    fprintf(stderr, "on %s with TIERFOLD_TEST_SEED=%" PRIu64 ": ", tested.name, tested.seed);
    call_print(stderr, c);
  }
  return agreed;
}

bool agrees(const call *c, rng *r) { return agrees_when_run_by(run_plainly, tested.handle, c, r); }

void digest_of(const void *bytes, size_t size, char digest[17]) {
  char command[64];
  FILE *file = tmpfile();
  if (!file || fwrite(bytes, 1, size, file) != size || fflush(file)) abort();
  snprintf(command, sizeof command, "sha256sum /dev/fd/%d", fileno(file));
  FILE *sum = popen(command, "r"); // NOLINT(cert-env33-c): a fixed command, which spares the tests a library
  if (!sum || !fgets(digest, 17, sum)) abort();
  pclose(sum);
  fclose(file);
}
