/* The checks and small helpers of check.h. */
#include "check.h"

MPI_Request started;

int finish(int code) { return code == MPI_SUCCESS ? MPI_Wait(&started, MPI_STATUS_IGNORE) : code; }

void return_errors(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN); /* where MPI 4 raises those with no communicator */
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
}

int class_of(int code) {
  int error_class = UNTOUCHED;
  MPI_Error_class(code, &error_class);
  return error_class;
}

int *ints(int count) { return memory((size_t)count * sizeof(int)); }

int *counting(int first, int count) {
  int *values = ints(count);
  for (int i = 0; i < count; i++) values[i] = first + i;
  return values;
}

bool counts_from(const int *values, int first, int count) {
  for (int i = 0; i < count; i++)
    if (values[i] != first + i) return false;
  return true;
}

bool untouched(const int *values, int count) {
  for (int i = 0; i < count; i++)
    if (values[i] != UNTOUCHED) return false;
  return true;
}

int count_of(const MPI_Status *status, MPI_Datatype type) {
  int count = UNTOUCHED;
  MPI_Get_count(status, type, &count);
  return count;
}
