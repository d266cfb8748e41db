/* The program that the launcher's tests run. Its first argument names a scene, which runs after MPI_Init. */
#ifndef TIERFOLD_TESTS_MPI_SUBJECT_H
#define TIERFOLD_TESTS_MPI_SUBJECT_H

#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern int rank, size, argument_count;
extern char **arguments; /* from the scene's name on */

void add_scene(const char *name, void (*play)(void));
#define SCENE(name)                                                                                                    \
  static void play_##name(void);                                                                                       \
  __attribute__((constructor)) static void add_##name(void) { add_scene(#name, play_##name); }                         \
  static void play_##name(void)

/* A barrier, so that each rank has had its chance to disturb the others. */
static inline void meet(void) { MPI_Barrier(MPI_COMM_WORLD); }

#endif
