/* What tierfold-mpirun tells a program, and how the program reaches a real MPI. */
#ifndef TIERFOLD_MPI_LAUNCH_H
#define TIERFOLD_MPI_LAUNCH_H

#include <tierfold/endpoints.h>

#define RANKS_VARIABLE "TIERFOLD_MPI_RANKS"
#define SHARED_VARIABLE "TIERFOLD_MPI_SHARED" /* the names of libraries, with colons between them */

/* The further ranks repeat the bindings that the loader has made for the first, so it must make them all at once. The
 * value tells this request from the user's own. */
#define BIND_VARIABLE "LD_BIND_NOW"
#define BIND_VALUE "for tierfold-mpirun"

/* module.c exports one of these as `tier_mpi_module`. */
typedef struct mpi_module {
  /* Starts MPI, which is then ours alone. Gives NULL, or the reason for a failure. */
  const char *(*start)(tier_ep_parent *world, int *rank, int *size);
  void (*finish)(void);
  /* For a program that has started MPI itself: tier_ep_from_mpi() of a Fortran handle. */
  tier_ep_comm (*from_fortran)(int comm);
} mpi_module;

#endif
