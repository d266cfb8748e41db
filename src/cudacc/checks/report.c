/* Says what went wrong, on the standard error, and sees to it that the program fails. */
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "cudacc/runtime/runtime.h"

static bool has_complained;

static void say(const char *format, va_list arguments) {
  fflush(stdout);
  fputs("tierfold: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
}

/* Not exit(), whose handlers would run on a kernel's stack. */
__attribute__((noreturn)) static void fail(void) {
  fflush(NULL);
  _exit(EXIT_FAILURE);
}

void tier_fatal(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
  fail();
}

/* For a fault that CUDA reports as an error, which the program may well not look at. It goes on, and fails at its end.
 */
void tier_complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
  has_complained = true;
}

static void fail_after_complaints(int status, __attribute__((unused)) void *nothing) {
  if (status == 0 && has_complained) fail();
}

__attribute__((constructor)) static void watch_the_exit(void) { on_exit(fail_after_complaints, NULL); }

/* Zeroed. */
void *tier_must_allocate(size_t size) {
  void *memory = calloc(1, size ? size : 1);
  if (!memory) tier_fatal("out of memory");
  return memory;
}

static void say_place(const char *noun, int64_t index, const int32_t size[3]) {
  if (size[1] == 1 && size[2] == 1)
    fprintf(stderr, "%s %" PRId64, noun, index);
  else
    fprintf(stderr, "%s (%" PRId64 ", %" PRId64 ", %" PRId64 ")", noun, index % size[0], index / size[0] % size[1],
            index / size[0] / size[1]);
}

static void say_access(const access_record *access, const char *deed) {
  static const char *const deeds[] = {[READ] = "reads",
                                      [WRITE] = "writes",
                                      [VOLATILE_READ] = "reads (volatile)",
                                      [VOLATILE_WRITE] = "writes (volatile)",
                                      [ATOMIC_READ] = "makes an atomic access",
                                      [ATOMIC_WRITE] = "makes an atomic access",
                                      [ATOMIC_GUESS] = "makes an atomic access"};
  char line[1024];
  tier_source_line(access->code, line, sizeof line);
  say_place("  block", (int)access->block, tier_launch.config.grid);
  say_place(", thread", (int)access->rank, tier_launch.config.block);
  fprintf(stderr, " %s at %s\n", deed ? deed : deeds[access->kind], line);
}

static void say_problem(const char *problem) {
  tier_thread = NULL;
  fflush(stdout);
  fprintf(stderr, "tierfold: %s", problem);
  if (tier_launch.cuda) fprintf(stderr, ", in %s, launched at %s", tier_launch.cuda->name, tier_launch.cuda->site);
  fputc('\n', stderr);
}

void tier_report(const char *problem, const region *where, uintptr_t address, const access_record *first,
                 const access_record *second) {
  say_problem(problem);
  say_access(first, NULL);
  if (second) say_access(second, NULL);
  if (where)
    fprintf(stderr, "  at byte %" PRIdPTR " of %s, which has %zu bytes\n", (intptr_t)(address - where->begin),
            where->name, (size_t)where->size);
  else
    fprintf(stderr, "  at address %#zx\n", (size_t)address);
  fail();
}

static void crash(int signal_number, __attribute__((unused)) siginfo_t *information, void *context) {
  if (!tier_thread) {
    raise(signal_number); /* now with its default action */
    return;
  }
  const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
  uintptr_t code = (uintptr_t)registers->gregs[REG_RIP];
#else
  uintptr_t code = registers->pc;
#endif
  access_record access = record_of(tier_thread, READ, NULL);
  access.code = code + 1;
  say_problem(signal_number == SIGFPE ? "an integer division by zero"
                                      : "a misaligned vector, a bad index into a local array, or a full stack");
  say_access(&access, "stops");
  fail();
}

/* Only where the program has no handler of its own. */
void tier_catch_crashes(void) {
  static bool is_done;
  static char stack[64 << 10];
  if (is_done) return;
  is_done = true;
  stack_t old_stack;
  if (sigaltstack(NULL, &old_stack) == 0 && old_stack.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const int signals[] = {SIGSEGV, SIGBUS, SIGFPE};
  for (int i = 0; i < 3; i++) {
    struct sigaction old, action = {.sa_sigaction = crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL) sigaction(signals[i], &action, NULL);
  }
}
