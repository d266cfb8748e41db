/* Joins the other processes of a launcher's job, through the module for that launcher's MPI. */
#include "../images/library.h"
#include "../launch.h"

#include <tierfold/endpoints/bridge.h>

#include <limits.h>
#include <string.h>

/* A launcher is known by a variable that it sets. Any MPI may speak PMIx, so each is tried in turn. */
static const struct launcher {
  const char *sign, *size_variable, *rank_variable, *name;
  const char *modules[2];
} launchers[] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "Open MPI", {"openmpi"}},
                 {"PMI_SIZE", "PMI_SIZE", "PMI_RANK", "MPICH", {"mpich"}},
                 {"PMI_PORT", NULL, "PMI_ID", "MPICH", {"mpich"}},
                 {"PMIX_RANK", NULL, "PMIX_RANK", "A PMIx launcher", {"openmpi", "mpich"}}};
enum { LAUNCHERS = sizeof launchers / sizeof *launchers };

static const mpi_module *module;
static tier_ep_bridge bridge;
static void (*real_abort)(int status);

/* A real MPI_Abort may call exit(), and does not mean the rank's. */
static void abort_processes(int status) {
  exit_ends_process = true;
  real_abort(status);
}

/* -1 where the launcher does not say. */
static long number_in(const char *variable) {
  const char *text = variable ? getenv(variable) : NULL;
  return text ? strtol(text, NULL, 10) : -1;
}

static void load_module(const struct launcher *launcher) {
  Dl_info self;
  char path[PATH_MAX];
  void *opened = NULL;
  dladdr(launchers, &self);
  int folder = (int)(strrchr(self.dli_fname, '/') - self.dli_fname);
  for (int i = 0; i < 2 && launcher->modules[i] && !opened; i++) {
    snprintf(path, sizeof path, "%.*s/libtierfold_mpi_%s.so", folder, self.dli_fname, launcher->modules[i]);
    opened = dlopen(path, RTLD_NOW);
  }
  module = opened ? dlsym(opened, "tier_mpi_module") : NULL;
  if (!module)
    give_up("%s started this job, and the module for it does not load: %s\n"
            "Build tierfold with -DTIERFOLD_MPICC= and the path of that MPI's mpicc.",
            launcher->name, dlerror());
}

static tier_ep_parent join(const struct launcher *launcher) {
  tier_ep_parent world;
  long expected_size = number_in(launcher->size_variable), expected_rank = number_in(launcher->rank_variable);
  int number = 0, size = 0;
  load_module(launcher);
  const char *failure = module->start(&world, &number, &size);
  if (failure) give_up("%s started this job, and %s.", launcher->name, failure);
  if ((expected_size > 0 && size != expected_size) || expected_rank >= size)
    give_up("%s started more processes than the %d that MPI sees: is it the launcher of the MPI that tierfold was "
            "built for?",
            launcher->name, size);
  bridge = *world.bridge;
  real_abort = bridge.abort;
  bridge.abort = abort_processes;
  world.bridge = &bridge;
  return world;
}

/* A tool that the wrapper built, and that a job's script or another MPI's rank runs, must not take the job for its own.
 */
static bool may_call_mpi(void) {
  return job.count > 1 || is_imported("tier_MPI_") || is_imported("tier_PMPI_") || is_imported("tier_ep_") ||
         is_imported("dlopen");
}

tier_ep_parent join_processes(void) {
  const struct launcher *found = launchers;
  while (found < launchers + LAUNCHERS && !getenv(found->sign)) found++;
  bool has_company = found < launchers + LAUNCHERS && number_in(found->size_variable) != 1 && may_call_mpi();
  tier_ep_parent world = has_company ? join(found) : TIER_EP_NO_MPI;
  /* The programs that a rank starts are no part of the job. */
  for (int i = 0; i < LAUNCHERS && has_company; i++) unsetenv(launchers[i].sign);
  return world;
}

void leave_processes(void) {
  if (module) module->finish();
}
