# The tierfold command. It uses the library through its public headers alone.
find_path(LIBCSV_INCLUDE_DIR csv.h)
find_library(LIBCSV_LIBRARY csv)
if(NOT LIBCSV_INCLUDE_DIR OR NOT LIBCSV_LIBRARY)
  message(STATUS "libcsv was not found (Debian: libcsv-dev), so the tierfold command is left out")
  return()
endif()

add_executable(tierfold_command
               main.c allocate.c message.c names.c number_format.c number_parse.c output_file.c progress.c
               info.c fold_command.c request.c job.c fold_memory.c fold_stream.c results.c
               input.c rows.c npy.c npy_header.c matrix_market.c
               text.c records.c sample.c layout.c columns.c keys.c trace.c trace_kernels.c)
target_compile_definitions(tierfold_command PRIVATE _GNU_SOURCE)
set_source_files_properties(trace_kernels.c PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/tools
                            COMPILE_OPTIONS -O1)
target_compile_options(tierfold_command PRIVATE -fno-fast-math)
target_include_directories(tierfold_command SYSTEM PRIVATE ${LIBCSV_INCLUDE_DIR})
target_link_libraries(tierfold_command PRIVATE tierfold ${LIBCSV_LIBRARY} m)
set_target_properties(tierfold_command PROPERTIES OUTPUT_NAME tierfold)
