/* The calls that take a line or two on top of the endpoints library. */
#include <mpi.h>

#include "../ranks/rank.h"

int PMPI_Abort(MPI_Comm comm, int code) {
  prepare_to_fail();
  return tier_ep_abort(comm, code);
}

int PMPI_Pcontrol(int level, ...) {
  (void)level;
  return MPI_SUCCESS;
}

int PMPI_Comm_get_parent(MPI_Comm *parent) {
  *parent = MPI_COMM_NULL;
  return MPI_SUCCESS;
}

int PMPI_Comm_disconnect(MPI_Comm *comm) {
  int code = tier_ep_barrier(*comm);
  return code == MPI_SUCCESS ? tier_ep_comm_free(comm) : code;
}

MPI_Aint PMPI_Aint_add(MPI_Aint base, MPI_Aint disp) { return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp); }
MPI_Aint PMPI_Aint_diff(MPI_Aint addr1, MPI_Aint addr2) { return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2); }

int PMPI_Type_extent(MPI_Datatype type, MPI_Aint *extent) {
  return tier_ep_type_get_extent(type, &(MPI_Aint){0}, extent);
}

int PMPI_Type_lb(MPI_Datatype type, MPI_Aint *displacement) {
  return tier_ep_type_get_extent(type, displacement, &(MPI_Aint){0});
}

int PMPI_Type_ub(MPI_Datatype type, MPI_Aint *displacement) {
  MPI_Aint lb = 0;
  int code = tier_ep_type_get_extent(type, &lb, displacement);
  if (code == MPI_SUCCESS) *displacement += lb;
  return code;
}

int PMPI_COMM_DUP_FN(MPI_Comm comm, int keyval, void *state, void *in, void *out, int *flag) {
  (void)comm, (void)keyval, (void)state;
  *(void **)out = in;
  *flag = 1;
  return MPI_SUCCESS;
}

int PMPI_COMM_NULL_COPY_FN(MPI_Comm comm, int keyval, void *state, void *in, void *out, int *flag) {
  (void)comm, (void)keyval, (void)state, (void)in, (void)out;
  *flag = 0;
  return MPI_SUCCESS;
}

int PMPI_COMM_NULL_DELETE_FN(MPI_Comm comm, int keyval, void *value, void *state) {
  (void)comm, (void)keyval, (void)value, (void)state;
  return MPI_SUCCESS;
}

int PMPI_TYPE_DUP_FN(MPI_Datatype type, int keyval, void *state, void *in, void *out, int *flag) {
  (void)type;
  return PMPI_COMM_DUP_FN(MPI_COMM_NULL, keyval, state, in, out, flag);
}

int PMPI_TYPE_NULL_COPY_FN(MPI_Datatype type, int keyval, void *state, void *in, void *out, int *flag) {
  (void)type;
  return PMPI_COMM_NULL_COPY_FN(MPI_COMM_NULL, keyval, state, in, out, flag);
}

int PMPI_TYPE_NULL_DELETE_FN(MPI_Datatype type, int keyval, void *value, void *state) {
  (void)type, (void)keyval, (void)value, (void)state;
  return MPI_SUCCESS;
}
