/* The platform table of the lockstep executor, whose device memory is the host's. */
#include <stdio.h>
#include <stdlib.h>

#include "gpu/device.h"

enum { ALIGNMENT = 256, POISON = 0xA5 };

static const char *probe(int number, char *description, size_t size) {
  (void)snprintf(description, size, "the GPU kernels on this CPU, in waves of %d lanes", number);
  return NULL;
}

static const char *swap_gpu(int *number) { // NOLINT(readability-non-const-parameter): the table's signature
  (void)number;
  return NULL;
}

/* TIERFOLD_LOCKSTEP_STAGE lets a machine with no GPU test the staging of host arrays. */
static tier_residence locate(const void *address, int number) {
  (void)address, (void)number;
  return getenv("TIERFOLD_LOCKSTEP_STAGE") ? TIER_ON_HOST : TIER_ON_THIS_GPU;
}

static bool is_capturing(void *queue) {
  (void)queue;
  return false;
}

static const char *allocate(void **address, size_t size, bool zeroed) {
  if (posix_memalign(address, ALIGNMENT, size)) return "out of memory";
  memset(*address, zeroed ? 0 : POISON, size);
  return NULL;
}

static const char *allocate_pinned(void **address, size_t size) { return allocate(address, size, false); }

static const char *copy(void *to, const void *from, size_t size, void *queue) {
  (void)queue;
  memcpy(to, from, size);
  return NULL;
}

static const char *clear(void *address, size_t size, void *queue) {
  (void)queue;
  memset(address, 0, size);
  return NULL;
}

static const char *wait(void *queue) {
  (void)queue;
  return NULL;
}

const tier_platform tier_lockstep_platform = {TIER_VERSION,
                                              tier_built_in_kernel,
                                              tier_built_in_quick,
                                              tier_built_in_direct,
                                              tier_the_shared_kernels,
                                              probe,
                                              swap_gpu,
                                              locate,
                                              is_capturing,
                                              allocate,
                                              free,
                                              allocate_pinned,
                                              free,
                                              copy,
                                              clear,
                                              wait};
