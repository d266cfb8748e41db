# The tests of <mpi.h>, tierfold-mpicc and tierfold-mpirun.
set(mpirun $<TARGET_FILE:tierfold_mpirun>)

# These are built as CMake's FindMPI builds programs: without the wrapper, and so without -fPIC.
function(mpi_program name library)
  add_executable(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE -O0)
  target_link_options(${name} PRIVATE -pie)
  target_link_libraries(${name} PRIVATE ${library} Threads::Threads)
endfunction()

find_package(Threads REQUIRED)
file(GLOB conformance CONFIGURE_DEPENDS conformance/*.c)
mpi_program(test_mpi_conformance tierfold_mpi ${conformance})
set(program $<TARGET_FILE:test_mpi_conformance>)
tierfold_test_run(mpi_conformance_alone COMMAND ${program})
foreach(ranks 2 7)
  tierfold_test_run(mpi_conformance_${ranks}_threads COMMAND ${mpirun} -n ${ranks} ${program})
endforeach()

if(TIERFOLD_SANITIZE)
  set(TIERFOLD_MPIS "") # the real MPIs leak, and MPICH reads past a buffer as it starts
endif()
foreach(mpi ${TIERFOLD_MPIS})
  tierfold_mpiexec(two_processes ${mpi} 2)
  tierfold_test_run(mpi_conformance_2x3_${mpi} COMMAND ${two_processes} ${mpirun} -n 3 ${program} LABELS mpi)
  list(JOIN two_processes " " words)
  list(APPEND mpiexecs "TIERFOLD_MPIEXEC_${mpi}=${words}")

  # The same sources on the real MPI check the tests themselves, for which one build is enough.
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    mpi_program(test_mpi_conformance_${mpi} tierfold_with_${mpi} ${conformance})
    tierfold_mpiexec(four_processes ${mpi} 4)
    tierfold_test_run(mpi_conformance_of_${mpi} COMMAND ${four_processes} $<TARGET_FILE:test_mpi_conformance_${mpi}>
                      LABELS mpi)
  endif()
endforeach()

tierfold_test(test_mpi_libc SOURCES launcher/libc.c LIBRARIES tierfold_mpi ${CMAKE_DL_LIBS})

mpi_program(test_mpi_subject tierfold_mpi launcher/subject.c launcher/state.c launcher/endings.c)
function(python_tests part)
  set(command sh -c "echo 'skipped: no python3 has pytest' && exit 77")
  if(TIERFOLD_TEST_PYTHON)
    set(command ${TIERFOLD_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                ${CMAKE_CURRENT_SOURCE_DIR}/launcher/test_${part}.py)
  endif()
  tierfold_test_run(mpi_${part} COMMAND ${command} LABELS ${ARGN}
                    ENVIRONMENT TIERFOLD_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIERFOLD_CC=${CMAKE_C_COMPILER}
                                TIERFOLD_SANITIZED=$<BOOL:${TIERFOLD_SANITIZE}> ${mpiexecs})
endfunction()
python_tests(ranks)
python_tests(libraries)
python_tests(wrapper)
python_tests(processes mpi)
