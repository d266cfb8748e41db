/* Scenes in which ranks end in other ways than by returning from main(). Mostly the last one does, while the others
 * wait for it. */
#include "subject.h"

#include <err.h>
#include <pthread.h>
#include <signal.h>

static int status(void) { return (int)strtol(arguments[1], NULL, 10); }

static void leave_it_to_the_last(void) {
  printf("[%d]", rank);
  meet();
  if (rank != size - 1) MPI_Recv(NULL, 0, MPI_INT, size - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

SCENE(exit) {
  leave_it_to_the_last();
  exit(status());
}

SCENE(abort) {
  leave_it_to_the_last();
  MPI_Abort(MPI_COMM_WORLD, status());
}

SCENE(errx) {
  leave_it_to_the_last();
  errx(status(), "gone");
}

SCENE(signal) {
  leave_it_to_the_last();
  raise(status());
}

SCENE(bad_rank) {
  leave_it_to_the_last();
  MPI_Send(NULL, 0, MPI_INT, size, 0, MPI_COMM_WORLD);
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
SCENE(window) {
  MPI_Win window;
  MPI_Comm lenient;
  MPI_Comm_dup(MPI_COMM_WORLD, &lenient);
  MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
  if (MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, lenient, &window) != MPI_ERR_UNSUPPORTED_OPERATION) abort();
  leave_it_to_the_last();
  MPI_Win_fence(0, MPI_WIN_NULL);
}

SCENE(deadlock) { MPI_Recv(NULL, 0, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }

SCENE(fail_during_read) {
  FILE *log = rank == 1 ? fopen(arguments[1], "w") : NULL;
  if (!log) exit(getchar());
  fputs("kept", log);
  usleep(20000);
  MPI_Send(NULL, -1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

SCENE(slow_reason) {
  if (rank == 0) {
    usleep(10000);
    puts("the reason");
  }
  exit(3);
}

static void first_registered(void) { printf("%d: first\n", rank); }

static void last_registered(void) {
  printf("%d: last\n", rank);
  MPI_Finalize();
}

SCENE(handlers) {
  if (atexit(first_registered) || atexit(last_registered)) abort();
  exit(0);
}

/* The last rank fails after MPI_Finalize, and the others take their time. */
SCENE(late) {
  MPI_Finalize();
  if (rank == size - 1) exit(status());
  usleep(300000);
  printf("%d: done\n", rank);
  if (rank % 2) pthread_exit(NULL);
  exit(0);
}
