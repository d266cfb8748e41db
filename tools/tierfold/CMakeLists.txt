# The tierfold command. It uses the library through its public headers alone.
option(TIERFOLD_LIBCSV "Read quoted cells through libcsv, where it is found" ON)
if(TIERFOLD_LIBCSV)
  find_path(LIBCSV_INCLUDE_DIR csv.h)
  find_library(LIBCSV_LIBRARY csv)
endif()

add_library(tierfold_command_objects OBJECT
            main.c allocate.c message.c names.c number_format.c number_parse.c output_file.c progress.c
            info.c fold_command.c request.c job.c fold_memory.c fold_stream.c results.c
            input.c rows.c spool.c npy.c npy_header.c matrix_market.c
            text.c records.c sample.c layout.c columns.c keys.c trace.c trace_kernels.c)
target_compile_definitions(tierfold_command_objects PUBLIC _GNU_SOURCE)
set_source_files_properties(trace_kernels.c PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/tools
                            COMPILE_OPTIONS -O1)
target_compile_options(tierfold_command_objects PRIVATE -fno-fast-math)
target_link_libraries(tierfold_command_objects PUBLIC tierfold m)

# What `tierfold info` says of the optional parts.
set(threads "left out: built without OpenMP")
if(OpenMP_C_FOUND)
  set(threads OpenMP)
endif()
list(JOIN TIERFOLD_MPIS " and " mpi)
if(SKBUILD)
  set(mpi "left out: the Python package has no endpoints, which `make install` gives")
elseif(NOT mpi)
  set(mpi "left out: built without MPI, so the package files have no flags for one")
endif()
file(CONFIGURE OUTPUT parts.h CONTENT "#define THREADS_PART \"@threads@\"\n#define MPI_PART \"@mpi@\"\n" @ONLY)
set_source_files_properties(info.c PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_executable(tierfold_command)
target_link_libraries(tierfold_command PRIVATE tierfold_command_objects)
set_target_properties(tierfold_command PROPERTIES OUTPUT_NAME tierfold)
if(TIERFOLD_LIBCSV AND LIBCSV_INCLUDE_DIR AND LIBCSV_LIBRARY)
  target_sources(tierfold_command PRIVATE cells_libcsv.c)
  target_include_directories(tierfold_command SYSTEM PRIVATE ${LIBCSV_INCLUDE_DIR})
  target_link_libraries(tierfold_command PRIVATE ${LIBCSV_LIBRARY})
else()
  message(STATUS "Building without libcsv (Debian: libcsv-dev): the command will refuse quoted cells")
  target_sources(tierfold_command PRIVATE cells_unquoted.c)
endif()
