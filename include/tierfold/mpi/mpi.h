/* MPI 3.1 with threads as ranks. docs/mpi.md is the manual. Only tierfold-mpicc puts this folder on the include path.
 *
 * The linker knows MPI_Send as tier_MPI_Send, and so on, so a real MPI can live in the same process. */
#ifndef TIERFOLD_MPI_H
#define TIERFOLD_MPI_H

/* Programs count on a real <mpi.h> to bring these. */
#include <stddef.h>
#include <stdint.h>

#include "../endpoints.h"
#include "../detail/mpi_constants.h"

#define TIERFOLD_MPI 1
#define MPI_VERSION 3
#define MPI_SUBVERSION 1

#ifdef __cplusplus
extern "C" {
#endif

typedef tier_ep_comm MPI_Comm;
typedef tier_ep_group MPI_Group;
typedef tier_ep_datatype MPI_Datatype;
typedef tier_ep_op MPI_Op;
typedef tier_ep_request MPI_Request;
typedef tier_ep_message MPI_Message;
typedef tier_ep_info MPI_Info;
typedef tier_ep_errhandler MPI_Errhandler;
typedef tier_ep_status MPI_Status;
typedef tier_ep_aint MPI_Aint;
typedef tier_ep_offset MPI_Offset;
typedef tier_ep_count MPI_Count;
typedef int MPI_Fint;

typedef tier_ep_user_function MPI_User_function;
typedef tier_ep_comm_errhandler_function MPI_Comm_errhandler_function, MPI_Comm_errhandler_fn, MPI_Handler_function;
typedef tier_ep_comm_copy_attr_function MPI_Comm_copy_attr_function, MPI_Copy_function;
typedef tier_ep_comm_delete_attr_function MPI_Comm_delete_attr_function, MPI_Delete_function;
typedef tier_ep_type_copy_attr_function MPI_Type_copy_attr_function;
typedef tier_ep_type_delete_attr_function MPI_Type_delete_attr_function;

#define MPI_DUP_FN MPI_COMM_DUP_FN
#define MPI_NULL_COPY_FN MPI_COMM_NULL_COPY_FN
#define MPI_NULL_DELETE_FN MPI_COMM_NULL_DELETE_FN

#include "../detail/mpi_left_out_types.h"

#define TIER_MPI_DECLARE(type, name) extern TIER_API type name __asm__("tier_" #name);
#define TIER_MPI_NATIVE(Name, name)                                                                                    \
  TIER_MPI_DECLARE(__typeof__(tier_ep_##name), MPI_##Name) TIER_MPI_DECLARE(__typeof__(tier_ep_##name), PMPI_##Name)
#define TIER_MPI_OWN(result, Name, parameters)                                                                         \
  extern TIER_API result MPI_##Name parameters __asm__("tier_MPI_" #Name);                                             \
  extern TIER_API result PMPI_##Name parameters __asm__("tier_PMPI_" #Name);
#define TIER_MPI_WARNS __attribute__((__deprecated__("tierfold leaves this call out, so it fails when it runs")))
#define TIER_MPI_LEFT_OUT(Name, comm, parameters) TIER_MPI_OWN(TIER_MPI_WARNS int, Name, parameters)

#include "../detail/mpi_native_calls.h"
#include "../detail/mpi_own_calls.h"
#include "../detail/mpi_left_out_calls.h"

#undef TIER_MPI_DECLARE
#undef TIER_MPI_NATIVE
#undef TIER_MPI_OWN
#undef TIER_MPI_LEFT_OUT
#undef TIER_MPI_WARNS

#ifdef __cplusplus
}
#endif

#endif
