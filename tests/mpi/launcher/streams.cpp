// What C++ adds to a rank's state: static and thread-local objects, inline functions' statics, exceptions, and stream
// formats.
#include <mpi.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <stdexcept>

static int rank = -1;
static thread_local std::ofstream log_file;

struct witness {
  int calls = 0;
  ~witness() { std::cout << rank << ": ends after " << std::dec << calls << '\n'; }
};

inline witness &only_witness() {
  static witness one;
  return one;
}

static int constructed = ++only_witness().calls;

int main(int argc, char **argv) {
  std::ios::sync_with_stdio(false);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  only_witness().calls += std::max(MPI_UNDEFINED, rank);
  log_file.open("log" + std::to_string(rank));
  log_file << "kept";
  if (rank == 1) std::cout << std::hex;
  try {
    std::cout << rank << ": ";
    MPI_Barrier(MPI_COMM_WORLD);
    throw std::runtime_error("caught ");
  } catch (const std::exception &error) {
    std::cout << error.what() << 16 * constructed << std::endl;
  }
  return MPI_Finalize();
}
