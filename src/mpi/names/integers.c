/* Handles and statuses as integers, as Fortran holds them. */
#include <mpi.h>

#include <string.h>

MPI_Fint PMPI_Comm_c2f(MPI_Comm handle) { return tier_ep_handle_to_int(handle); }
MPI_Fint PMPI_Errhandler_c2f(MPI_Errhandler handle) { return tier_ep_handle_to_int(handle); }
MPI_Fint PMPI_File_c2f(MPI_File handle) { return tier_ep_handle_to_int(handle); }
MPI_Fint PMPI_Group_c2f(MPI_Group handle) { return tier_ep_handle_to_int(handle); }
MPI_Fint PMPI_Info_c2f(MPI_Info handle) { return tier_ep_handle_to_int(handle); }
MPI_Fint PMPI_Message_c2f(MPI_Message handle) { return tier_ep_handle_to_int(handle); }
MPI_Fint PMPI_Op_c2f(MPI_Op handle) { return tier_ep_handle_to_int(handle); }
MPI_Fint PMPI_Request_c2f(MPI_Request handle) { return tier_ep_handle_to_int(handle); }
MPI_Fint PMPI_Type_c2f(MPI_Datatype handle) { return tier_ep_handle_to_int(handle); }
MPI_Fint PMPI_Win_c2f(MPI_Win handle) { return tier_ep_handle_to_int(handle); }

MPI_Comm PMPI_Comm_f2c(MPI_Fint number) { return tier_ep_handle_from_int(number); }
MPI_Errhandler PMPI_Errhandler_f2c(MPI_Fint number) { return tier_ep_handle_from_int(number); }
MPI_File PMPI_File_f2c(MPI_Fint number) { return tier_ep_handle_from_int(number); }
MPI_Group PMPI_Group_f2c(MPI_Fint number) { return tier_ep_handle_from_int(number); }
MPI_Info PMPI_Info_f2c(MPI_Fint number) { return tier_ep_handle_from_int(number); }
MPI_Message PMPI_Message_f2c(MPI_Fint number) { return tier_ep_handle_from_int(number); }
MPI_Op PMPI_Op_f2c(MPI_Fint number) { return tier_ep_handle_from_int(number); }
MPI_Request PMPI_Request_f2c(MPI_Fint number) { return tier_ep_handle_from_int(number); }
MPI_Datatype PMPI_Type_f2c(MPI_Fint number) { return tier_ep_handle_from_int(number); }
MPI_Win PMPI_Win_f2c(MPI_Fint number) { return tier_ep_handle_from_int(number); }

int PMPI_Status_c2f(const MPI_Status *status, MPI_Fint *numbers) {
  if (!status || !numbers) return MPI_ERR_ARG;
  memcpy(numbers, status, sizeof *status);
  return MPI_SUCCESS;
}

int PMPI_Status_f2c(const MPI_Fint *numbers, MPI_Status *status) {
  if (!status || !numbers) return MPI_ERR_ARG;
  memcpy(status, numbers, sizeof *status);
  return MPI_SUCCESS;
}
