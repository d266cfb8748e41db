/* Says which rank a fatal signal came from, and saves the ranks' unfinished lines, before the process dies of it. */
#include "rank.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SIGNAL_STACK_BYTES = 1 << 16 }; /* untouched until a crash */

static const struct {
  int number;
  const char *name;
} fatal_signals[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"}, {SIGFPE, "SIGFPE"}, {SIGILL, "SIGILL"}, {SIGABRT, "SIGABRT"}};
enum { FATAL_SIGNALS = sizeof fatal_signals / sizeof *fatal_signals };

static void report_crash(int number) {
  char text[80];
  int which = 0;
  while (fatal_signals[which].number != number) which++;
  int length = snprintf(text, sizeof text, "tierfold-mpirun: rank %d was killed by %s\n", this_rank->number,
                        fatal_signals[which].name);
  if (getpid() == job.pid) {
    spill_output();
    (void)!write(STDERR_FILENO, text, length);
  }
  signal(number, SIG_DFL);
  raise(number);
}

void add_signal_stack(void) {
  stack_t stack;
  if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return;
  void *memory = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory != MAP_FAILED) sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}

/* A handler that is already there, such as a sanitizer's, has more to say. */
void watch_for_crashes(void) {
  add_signal_stack();
  for (int i = 0; i < FATAL_SIGNALS; i++) {
    struct sigaction old, ours = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
    if (sigaction(fatal_signals[i].number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction(fatal_signals[i].number, &ours, NULL);
  }
}
