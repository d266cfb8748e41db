/* MPI_Init and the rest under those very symbols, for code that declares them itself, as configure scripts do.
 * They are linked statically and hidden, so a real MPI in the same process never sees them. */
#define ALIAS(name)                                                                                                    \
  void tier_##name(void);                                                                                              \
  __attribute__((used)) static void (*resolve_##name(void))(void) { return tier_##name; }                              \
  __attribute__((visibility("hidden"), ifunc("resolve_" #name))) void name(void);

#define TIER_MPI_NATIVE(Name, name) ALIAS(MPI_##Name) ALIAS(PMPI_##Name)
#define TIER_MPI_OWN(result, Name, parameters) TIER_MPI_NATIVE(Name, )
#define TIER_MPI_LEFT_OUT(Name, comm, parameters) TIER_MPI_NATIVE(Name, )

#include <tierfold/detail/mpi_native_calls.h>
#include <tierfold/detail/mpi_own_calls.h>
#include <tierfold/detail/mpi_left_out_calls.h>
