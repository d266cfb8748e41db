/* Loads the module for the MPI whose mpiexec started this process. */
#include "../launch.h"
#include "rank.h"

#include <tierfold/endpoints/bridge.h>

#include <limits.h>
#include <string.h>

static const struct launcher {
  const char *size_variable, *module, *name;
} launchers[] = {{"OMPI_COMM_WORLD_SIZE", "openmpi", "Open MPI"}, {"PMI_SIZE", "mpich", "MPICH"}};

static const mpi_module *module;
static tier_ep_bridge bridge;
static void (*real_abort)(int status);

/* A real MPI_Abort may call exit(), and does not mean the rank's. */
static void abort_processes(int status) {
  exit_ends_process = true;
  real_abort(status);
}

static void load_module(const struct launcher *launcher) {
  Dl_info self;
  char path[PATH_MAX];
  dladdr(launchers, &self);
  int folder = (int)(strrchr(self.dli_fname, '/') - self.dli_fname);
  snprintf(path, sizeof path, "%.*s/libtierfold_mpi_%s.so", folder, self.dli_fname, launcher->module);
  void *library = dlopen(path, RTLD_NOW);
  module = library ? dlsym(library, "tier_mpi_module") : NULL;
  if (!module)
    give_up("%s started this job, and the module for it does not load: %s\n"
            "Build tierfold with -DTIERFOLD_MPICC= and the path of that MPI's mpicc.",
            launcher->name, dlerror());
}

tier_ep_parent join_processes(void) {
  tier_ep_parent world = TIER_EP_NO_MPI;
  for (size_t i = 0; i < sizeof launchers / sizeof *launchers && !module; i++) {
    const char *text = getenv(launchers[i].size_variable);
    long expected = text ? strtol(text, NULL, 10) : 1;
    if (expected <= 1) continue;
    load_module(&launchers[i]);
    int size = module->start(&world);
    if (size != expected)
      give_up("mpiexec started %ld processes, and %s sees %d: is it the mpiexec that tierfold was built for?", expected,
              launchers[i].name, size);
    bridge = *world.bridge;
    real_abort = bridge.abort;
    bridge.abort = abort_processes;
    world.bridge = &bridge;
  }
  return world;
}

void leave_processes(void) {
  if (module) module->finish();
}
