/* Runs a call on the device under test, in guarded memory, and holds every byte to the model.
 * A check that fails prints the call and the first difference, and returns false. */
#ifndef TIERFOLD_TESTS_CHECK_H
#define TIERFOLD_TESTS_CHECK_H

#include "call.h"
#include "memory.h"

enum { EXIT_SKIPPED = 77 };

/* The device that TIERFOLD_TEST_DEVICE names; by default the CPU. */
typedef struct device_under_test {
  const char *name;
  tier_device *handle;
  uint64_t seed; /* TIERFOLD_TEST_SEED */
  bool is_cpu;
  bool is_lockstep;
  bool is_cuda;
} device_under_test;
extern device_under_test tested;

/* Fills in `tested`, or says why the device or TIERFOLD_ISA is not there and exits with EXIT_SKIPPED. */
void open_tested_device(void);

/* A generator that depends on the seed and a test's name, so that a test runs alone as it does in the suite. */
rng rng_for(const char *test_name);

/* A call whose arrays have been copied into guarded regions. */
typedef struct placed_call {
  call call;
  region regions[CALL_ARRAYS];
} placed_call;

typedef enum placement { IN_HOST_MEMORY, IN_GPU_MEMORY, IN_BOTH_MEMORIES } placement;

placed_call place_call(const call *original, placement where, rng *r);
void placed_call_destroy(const placed_call *placed);

/* Copies the arrays of `original` over their placed copies again. */
void placed_call_refresh(const placed_call *placed, const call *original);

/* Whether each placed array, input or output and gaps included, has the bytes that it has in `expected`. */
bool placed_call_matches(const placed_call *placed, const call *expected);

/* A way to carry out a call, in one piece or in many. It returns when the results are there. */
typedef tier_status runner(tier_device *device, const call *c, rng *r);
runner run_plainly;

/* Whether the library agrees with the model; on CUDA with host arrays, with device pointers and with
 * a mix. The call's own outputs then hold the result. */
bool agrees(const call *c, rng *r);
bool agrees_when_run_by(runner *run, tier_device *device, const call *c, rng *r);

/* Whether the status is TIER_OK; otherwise prints the library's message. */
bool succeeded(tier_status status);

/* The first 16 hex digits of the SHA-256 of these bytes. */
void digest_of(const void *bytes, size_t size, char digest[17]);

#endif
