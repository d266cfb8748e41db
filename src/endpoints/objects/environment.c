/* What a program asks about the machine and the library, its clock, and its memory. These work at any time. */
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "endpoints/error.h"
#include "endpoints/handle.h"
#include "endpoints/info.h"
#include "endpoints/objects/text.h"

int tier_ep_get_processor_name(char *name, int *length) {
  EP_CHECK(NULL, EP_GIVEN(name));
  EP_CHECK(NULL, EP_GIVEN(length));
  struct utsname machine;
  uname(&machine);
  *length = ep_put_text(name, sizeof machine.nodename, machine.nodename);
  return TIER_EP_SUCCESS;
}

int tier_ep_get_version(int *version, int *subversion) {
  EP_CHECK(NULL, EP_GIVEN(version));
  EP_CHECK(NULL, EP_GIVEN(subversion));
  *version = 3;
  *subversion = 1;
  return TIER_EP_SUCCESS;
}

int tier_ep_get_library_version(char *version, int *length) {
  static const char text[] = "tierfold " TIER_VERSION;
  EP_CHECK(NULL, EP_GIVEN(version));
  EP_CHECK(NULL, EP_GIVEN(length));
  *length = ep_put_text(version, sizeof text, text);
  return TIER_EP_SUCCESS;
}

int tier_ep_alloc_mem(tier_ep_aint size, tier_ep_info info, void *base_address) {
  if (size < 0) EP_RETURN(NULL, EP_FAIL(ARG, "the size is %ld", size));
  EP_CHECK(NULL, ep_info_check(info));
  EP_CHECK(NULL, EP_GIVEN(base_address));
  if (posix_memalign(base_address, EP_CACHE_LINE, (size_t)size))
    EP_RETURN(NULL, EP_FAIL(NO_MEM, "there is no memory for %ld bytes", size));
  return TIER_EP_SUCCESS;
}

int tier_ep_free_mem(void *base) {
  free(base);
  return TIER_EP_SUCCESS;
}

static double seconds(struct timespec time) { return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec; }

double tier_ep_wtime(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return seconds(now);
}

double tier_ep_wtick(void) {
  struct timespec tick;
  clock_getres(CLOCK_MONOTONIC, &tick);
  return seconds(tick);
}
