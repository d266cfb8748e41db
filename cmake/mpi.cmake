# Finds real MPIs: at most one Open MPI and one of MPICH's family. The endpoints library links neither. They are for
# the programs that ride on one, and tierfold-mpirun starts several programs through the first.
#
#   TIERFOLD_MPIS               the names of those found: openmpi, mpich
#   tierfold_with_NAME          a target that compiles and links against one
#   TIERFOLD_FORTRAN_MPIS, tierfold_fortran_with_NAME   the same, for those that have Fortran
#   TIERFOLD_MPI_COMPILE_NAME, TIERFOLD_MPI_LINK_NAME, TIERFOLD_MPIEXEC_NAME
option(TIERFOLD_MPI "Look for MPI" ON)
set(TIERFOLD_MPICC "" CACHE STRING "The MPI compiler wrappers to use; by default those on PATH and from scripts/mpi.sh")

set(TIERFOLD_MPIS "")
set(TIERFOLD_FORTRAN_MPIS "")
set(wrappers ${TIERFOLD_MPICC})
if(NOT TIERFOLD_MPI OR CMAKE_CROSSCOMPILING)
  set(wrappers "")
elseif(NOT wrappers)
  find_program(mpicc_on_path mpicc NO_CACHE)
  file(GLOB from_setup $ENV{HOME}/.cache/tierfold/*/bin/mpicc)
  list(REVERSE from_setup) # Open MPI first
  set(wrappers ${mpicc_on_path} ${from_setup})
endif()

# Makes a target of the command that a wrapper has shown, and leaves its flags in `includes` and `links`.
macro(tierfold_mpi_target target shown)
  separate_arguments(words UNIX_COMMAND "${shown}")
  set(includes "")
  set(links "")
  foreach(word ${words})
    if(word MATCHES "^-I(.+)")
      list(APPEND includes ${CMAKE_MATCH_1})
    elseif(word MATCHES "^-L(.+)")
      list(APPEND links ${word} -Wl,-rpath,${CMAKE_MATCH_1})
    elseif(word MATCHES "^(-l.+|-Wl,--allow-shlib-undefined)$")
      list(APPEND links ${word})
    endif()
  endforeach()
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${includes})
  target_link_libraries(${target} INTERFACE ${links})
endmacro()

foreach(wrapper ${wrappers})
  if(NOT wrapper)
    continue()
  endif()
  execute_process(COMMAND ${wrapper} -show OUTPUT_VARIABLE shown RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(WARNING "`${wrapper} -show` failed, so that MPI is left out")
    continue()
  endif()
  execute_process(COMMAND ${wrapper} --showme:version OUTPUT_VARIABLE version ERROR_VARIABLE version)
  set(name mpich)
  if(version MATCHES "Open MPI")
    set(name openmpi)
  endif()
  if(name IN_LIST TIERFOLD_MPIS)
    continue()
  endif()
  list(APPEND TIERFOLD_MPIS ${name})
  string(REGEX REPLACE "mpicc([^/]*)$" "mpiexec\\1" TIERFOLD_MPIEXEC_${name} ${wrapper})

  tierfold_mpi_target(tierfold_with_${name} "${shown}")
  list(TRANSFORM includes PREPEND -I OUTPUT_VARIABLE TIERFOLD_MPI_COMPILE_${name})
  set(TIERFOLD_MPI_LINK_${name} ${links})

  string(REGEX REPLACE "mpicc([^/]*)$" "mpifort\\1" fortran_wrapper ${wrapper})
  execute_process(COMMAND ${fortran_wrapper} -show OUTPUT_VARIABLE shown RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed)
    list(APPEND TIERFOLD_FORTRAN_MPIS ${name})
    tierfold_mpi_target(tierfold_fortran_with_${name} "${shown}")
  endif()
endforeach()
message(STATUS "MPIs found: ${TIERFOLD_MPIS}")

# tierfold_mpiexec(VARIABLE NAME PROCESSES) gives the words that start a job on this machine, over shared memory and
# loopback only, however few cores it has.
function(tierfold_mpiexec variable name processes)
  if(name STREQUAL openmpi)
    set(flags --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl ^tcp,ofi,openib,uct,usnic
              --mca mpi_yield_when_idle 1)
  else()
    set(flags -genv FI_PROVIDER tcp -genv FI_TCP_IFACE lo -genv UCX_NET_DEVICES lo)
  endif()
  set(${variable} ${TIERFOLD_MPIEXEC_${name}} ${flags} -n ${processes} PARENT_SCOPE)
endfunction()
