/* Binds the standard's names to the functions that do the work. Each is a GNU indirect function, which the dynamic
 * linker resolves to its target, so a call by the standard name is the native call. */
#include <mpi.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* the calls that are left out */

/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarations */
#define RESOLVER(Name, target)                                                                                         \
  __attribute__((used)) static __typeof__(target) *resolve_##Name(void) { return target; }
#define ALIAS(name, Name) __typeof__(name) name __attribute__((ifunc("resolve_" #Name)));
/* NOLINTEND(bugprone-macro-parentheses) */

#define TIER_MPI_NATIVE(Name, name) RESOLVER(Name, tier_ep_##name) ALIAS(MPI_##Name, Name) ALIAS(PMPI_##Name, Name)
#define TIER_MPI_OWN(result, Name, parameters) RESOLVER(Name, PMPI_##Name) ALIAS(MPI_##Name, Name)
#define TIER_MPI_LEFT_OUT(Name, comm, parameters) TIER_MPI_OWN(int, Name, parameters)

#include <tierfold/detail/mpi_native_calls.h>
#include <tierfold/detail/mpi_own_calls.h>
#include <tierfold/detail/mpi_left_out_calls.h>
