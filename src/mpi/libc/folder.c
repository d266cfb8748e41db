/* Each rank has its own working folder and umask, which its threads inherit from it. */
#include "../ranks/rank.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

static atomic_int refusal; /* the error, where the system does not allow that, as containers may not */

void separate_folder(void) {
  if (unshare(CLONE_FS) != 0) refusal = errno;
}

static void check_separate(void) {
  if (refusal && getpid() == job.pid)
    fail_job(EXIT_FAILURE,
             "changes its working folder, which would move the other ranks too, since unshare(CLONE_FS) failed: %s. "
             "Allow that call, or run one rank to a process",
             strerror(refusal));
}

REPLACES_LIBC int chdir(const char *path) {
  check_separate();
  return LIBC(chdir)(path);
}

REPLACES_LIBC int fchdir(int folder) {
  check_separate();
  return LIBC(fchdir)(folder);
}
