/* Locks, conditions, barriers and joins all wait in futex(), and /proc shows a blocked thread's system call. */
#include "endpoints/engine/quiet.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool waits_for_a_thread(int thread) {
  enum { CALL, ADDRESS, OPERATION, EXPECTED, TIME_LIMIT, WORDS };
  char path[64], line[256] = "", *next = line;
  unsigned long words[WORDS];
  snprintf(path, sizeof path, "/proc/self/task/%d/syscall", thread);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  bool was_read = read(file, line, sizeof line - 1) > 0;
  close(file);
  for (int i = 0; i < WORDS; i++) words[i] = strtoul(next, &next, 0);
  /* A thread that only takes signals is no more of a hope than a signal handler. Its time limit is third. */
  if (was_read && words[CALL] == SYS_rt_sigtimedwait) return !words[TIME_LIMIT - 1];
  /* Another process could wake a futex that is not private. A join's is not, and holds the other thread's id. */
  return was_read && words[CALL] == SYS_futex && !words[TIME_LIMIT] &&
         (words[OPERATION] & FUTEX_PRIVATE_FLAG || tgkill(getpid(), (int)words[EXPECTED], 0) == 0);
}

static uint64_t nanoseconds_run(int thread) {
  enum { CPU_TIME_OF_A_THREAD = 6 }; /* the low bits of the clock's id, as pthread_getcpuclockid() makes it */
  struct timespec time = {0, 0};
  clock_gettime((clockid_t)(~(unsigned)thread << 3 | CPU_TIME_OF_A_THREAD), &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t ep_quiet_mark(bool (*is_exempt)(int thread)) {
  DIR *threads = opendir("/proc/self/task");
  if (!threads) return 0;
  uint64_t mark = 1;
  for (const struct dirent *entry; mark && (entry = readdir(threads));) {
    int thread = (int)strtol(entry->d_name, NULL, 10);
    if (thread && !is_exempt(thread)) mark = waits_for_a_thread(thread) ? mark + nanoseconds_run(thread) : 0;
  }
  closedir(threads);
  return mark;
}
