/* How tierfold-mpirun tells a program how many ranks to be, and how the program reaches a real MPI. */
#ifndef TIERFOLD_MPI_LAUNCH_H
#define TIERFOLD_MPI_LAUNCH_H

#include <tierfold/endpoints.h>

#define RANKS_VARIABLE "TIERFOLD_MPI_RANKS"

/* module.c exports one of these as `tier_mpi_module`. start() gives the number of processes, or 0 if it failed. */
typedef struct mpi_module {
  int (*start)(tier_ep_parent *world);
  void (*finish)(void);
} mpi_module;

#endif
