/* Loads the CUDA or HIP module, which stays loaded. It is looked for beside this library, and then,
 * as a static build needs, wherever the dynamic loader looks. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "core/error.h"
#include "gpu/device.h"

tier_status tier_load_platform(const char *name, const tier_platform **platform) {
  Dl_info self;
  const char *slash = dladdr(&tier_lockstep_platform, &self) ? strrchr(self.dli_fname, '/') : NULL;
  int folder = slash ? (int)(slash + 1 - self.dli_fname) : 0;
  char path[PATH_MAX + 32];
  if (folder > PATH_MAX) folder = 0;
  (void)snprintf(path, sizeof path, "%.*slibtierfold_%s.so", folder, folder ? self.dli_fname : "", name);
  bool beside = folder && access(path, F_OK) == 0;

  void *module = dlopen(beside ? path : path + folder, RTLD_NOW | RTLD_LOCAL);
  if (!module)
    return TIER_FAIL(TIER_ERROR_UNAVAILABLE, "%s is unavailable: %s (%s)", name,
                     beside ? "its back end could not be loaded"
                            : "tierfold was built without that back end, or its module is not on the library path",
                     dlerror());
  const tier_platform *(*get)(void) = (const tier_platform *(*)(void))dlsym(module, "tier_module_platform");
  if (!get || strcmp(get()->version, TIER_VERSION) != 0)
    return TIER_FAIL(TIER_ERROR_UNAVAILABLE, "%s is unavailable: %s is not from release %s", name, path + folder,
                     TIER_VERSION);
  *platform = get();
  return TIER_OK;
}
