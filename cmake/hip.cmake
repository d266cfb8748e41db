# HIP, compiled by plain clang against the runtime's headers. Sets TIERFOLD_HAVE_HIP where that works.
# CMake's own HIP language needs a whole ROCm installation; the kernels use none of its device libraries.
option(TIERFOLD_HIP "Build for AMD GPUs where clang and the HIP headers are found" ON)
set(TIERFOLD_HIP_ARCHITECTURES gfx90a gfx1030 CACHE STRING "AMD GPUs to compile for")

if(TIERFOLD_HIP AND NOT CMAKE_CROSSCOMPILING AND NOT TIERFOLD_SANITIZE)
  find_path(TIERFOLD_HIP_INCLUDE_DIR hip/hip_runtime.h PATHS /opt/rocm/include)
  find_library(TIERFOLD_HIP_LIBRARY amdhip64 PATHS /opt/rocm/lib)
  find_program(TIERFOLD_HIP_COMPILER clang++ HINTS /opt/rocm/llvm/bin)
  if(TIERFOLD_HIP_INCLUDE_DIR AND TIERFOLD_HIP_LIBRARY AND TIERFOLD_HIP_COMPILER)
    cmake_path(GET TIERFOLD_HIP_INCLUDE_DIR PARENT_PATH rocm_path)
    list(TRANSFORM TIERFOLD_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE hip_targets)
    # The kernels inline and unroll for themselves. -O2 gives code of the same size, and takes a quarter longer.
    set(TIERFOLD_HIP_COMMAND ${TIERFOLD_HIP_COMPILER} -x hip --rocm-path=${rocm_path} -nogpulib ${hip_targets}
        -std=c++17 -O1 -fPIC -fvisibility=hidden)
    # A clang may lack its linker, or be too old or too new for these headers.
    set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/hip_probe.c)
    file(WRITE ${probe} "#include <tierfold/simt.h>\n__global__ void probe(int *x) { *x = tier_lane(); }\n")
    if(NOT TIERFOLD_HIP_WORKS)
      execute_process(COMMAND ${TIERFOLD_HIP_COMMAND} -I${PROJECT_SOURCE_DIR}/include -c ${probe} -o ${probe}.o
                      RESULT_VARIABLE failed ERROR_VARIABLE reason)
      if(failed)
        message(STATUS "${TIERFOLD_HIP_COMPILER} cannot compile HIP: building without it\n${reason}")
      else()
        set(TIERFOLD_HIP_WORKS ON CACHE INTERNAL "")
      endif()
    endif()
    set(TIERFOLD_HAVE_HIP ${TIERFOLD_HIP_WORKS})
  else()
    message(STATUS "clang or the HIP runtime was not found: building without HIP")
  endif()
endif()

# tierfold_hip_sources(TARGET file...)
# Compiles the files as HIP for every architecture, with the target's include folders and definitions, adds the
# objects to the target, and links it to the HIP runtime. Call it in the folder that made the target.
function(tierfold_hip_sources target)
  set(folders "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  foreach(source ${ARGN})
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.${stem}.hip.o)
    add_custom_command(
      OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d
      COMMAND ${TIERFOLD_HIP_COMMAND} -Wall -Wextra -Wno-pass-failed $<$<BOOL:${TIERFOLD_WERROR}>:-Werror>
              -I${PROJECT_SOURCE_DIR}/include "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>"
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>" -MD -MF ${object}.d -c ${source} -o ${object}
      COMMENT "Building HIP object ${target}.${stem}.hip.o" COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE ${object})
  endforeach()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(${target} PRIVATE ${TIERFOLD_HIP_LIBRARY} stdc++)
endfunction()
