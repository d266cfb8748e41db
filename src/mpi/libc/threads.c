/* A new thread belongs to the rank that starts it. OpenMP's threads come this way too. */
#include "../ranks/rank.h"

#include <errno.h>
#include <threads.h>

typedef struct thread_start {
  rank *owner;
  void *(*run)(void *);
  thrd_start_t run_c11;
  void *argument;
} thread_start;

static void *run_in_rank(void *boxed) {
  thread_start start = *(thread_start *)boxed;
  free(boxed);
  enter_rank(start.owner);
  if (start.run) return start.run(start.argument);
  intptr_t result = start.run_c11(start.argument);
  return (void *)result; /* NOLINT(performance-no-int-to-ptr): as thrd_join() expects */
}

static int start_thread(pthread_t *thread, const pthread_attr_t *attributes, thread_start start) {
  thread_start *boxed = malloc(sizeof *boxed);
  if (!boxed) return EAGAIN;
  *boxed = start;
  int error = LIBC(pthread_create)(thread, attributes, run_in_rank, boxed);
  if (error) free(boxed);
  return error;
}

REPLACES_LIBC int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                                 void *argument) {
  return start_thread(thread, attributes, (thread_start){this_rank, .run = run, .argument = argument});
}

REPLACES_LIBC int thrd_create(thrd_t *thread, thrd_start_t run, void *argument) {
  int error = start_thread(thread, NULL, (thread_start){this_rank, .run_c11 = run, .argument = argument});
  return error ? thrd_error : thrd_success;
}
