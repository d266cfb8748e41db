/* A rank is a thread that runs its own images of the program and its libraries, and the threads that it starts. The
 * first rank of a process is the main thread, on the originals.
 *
 * This library comes before libc in a program's search order. That is how it gets in ahead of main(), and how it
 * replaces the libc functions whose state a process would have to itself. */
#ifndef TIERFOLD_MPI_RANK_H
#define TIERFOLD_MPI_RANK_H

#include <tierfold/endpoints.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* The program's own copies of libc's variables. */
typedef struct libc_variables {
  int *optind, *opterr, *optopt;
  char **optarg;
  FILE **input;
} libc_variables;

/* In each of these states, all zeros is how a process starts. */
typedef struct random_state {
  pthread_mutex_t lock;
  struct random_data data;
  int32_t table[32];
  struct drand48_data data48;
} random_state;

typedef struct option_state {
  enum { NOT_STARTED, PERMUTE, STOP_AT_OPERAND, RETURN_OPERANDS } mode;
  char *rest;                     /* of a word of short options */
  int first_skipped, end_skipped; /* the operands passed over, which move behind the options */
  int culprit;
} option_state;

typedef struct output_state {
  char *line; /* unfinished */
  size_t length, capacity;
  FILE *reopened;
  bool closed;
} output_state;

typedef struct rank {
  int index;  /* in this process */
  int number; /* in MPI_COMM_WORLD */
  tier_ep_comm world;
  char **argv;
  pthread_mutex_t constructing;         /* held, recursively, while dlopen() runs constructors */
  _Atomic(struct image *) latest_image; /* to be constructed */
  libc_variables variables;
  random_state random;
  option_state options;
  output_state outputs[2];
  char *tokens;
  _Atomic(struct exit_handler *) exit_handlers;
  atomic_bool stopped;
} rank;

extern struct job {
  rank **ranks; /* of this process */
  int count, world_size;
  int pid, argument_count;
} job;

/* The first rank, in a thread that no rank started. */
extern _Thread_local rank *this_rank __attribute__((tls_model("initial-exec")));

/* start.c: makes the calling thread a part of a rank. */
void enter_rank(rank *self);

/* Ends a process whose ranks cannot start. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(size_t bytes) __attribute__((returns_nonnull));

/* end.c: what exit() means to a rank. */
void watch_for_the_end(void);
_Noreturn void end_rank(int status);
extern _Thread_local bool exit_ends_process; /* in the thread that is ending the job */

/* Gives the other ranks a moment to stop. It returns only to the first that fails, which is to end the job. */
void prepare_to_fail(void);

/* Does that, says "rank N" and the reason, and ends the job. */
_Noreturn void fail_job(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* crash.c: names the rank of a fatal signal. Each thread's handler needs a stack to outlive an overflow of its own. */
void watch_for_crashes(void);
void add_signal_stack(void);

/* cores.c: the arguments are the values of OMP_PROC_BIND and OMP_PLACES. A rank takes its cores before any of its
 * constructors runs. */
void survey_cores(const char *bind, const char *places);
void take_own_cores(int index);

/* folder.c: gives the calling thread a working folder of its own. */
void separate_folder(void);

/* processes.c: starts and ends the real MPI, if an mpiexec started this process among others. */
tier_ep_parent join_processes(void);
void leave_processes(void);

/* output.c: puts streams that keep the ranks' lines apart in place of stdout and stderr. A signal handler may call
 * the last function. */
void share_output(void);
void flush_output(rank *self);
void spill_output(void);

/* Marks a replacement for a function of libc, and gives the function that it replaces. */
#define REPLACES_LIBC __attribute__((visibility("default")))
#define LIBC(name)                                                                                                     \
  ({                                                                                                                   \
    static _Atomic(void *) found;                                                                                      \
    (__typeof__(name) *)find_next(&found, #name);                                                                      \
  })

static inline void *find_next(_Atomic(void *) *found, const char *name) {
  if (!*found) *found = dlsym(RTLD_NEXT, name);
  return *found;
}

#endif
