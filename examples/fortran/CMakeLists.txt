# tests/fortran runs the solver on several numbers of ranks.
if(NOT TARGET tierfold_fortran)
  return()
endif()
foreach(mpi ${TIERFOLD_FORTRAN_MPIS})
  add_executable(example_solver_${mpi} solver.f90)
  # A compiler fuses a multiplication and an addition in some turns of a loop and not in others, by the block's size.
  target_compile_options(example_solver_${mpi} PRIVATE -ffp-contract=off -Wno-unused-parameter)
  target_link_libraries(example_solver_${mpi} PRIVATE tierfold_fortran tierfold_fortran_with_${mpi})
endforeach()
