# Builds examples and tests for GPUs. Those compilers are slow, so the programs are made only by the target
# `gpu_programs`. ctest runs them under the label "gpu", and they skip if they are not built or there is no GPU.
include_guard(GLOBAL)
add_custom_target(gpu_programs)

function(tierfold_gpu_program program)
  add_dependencies(gpu_programs ${program})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${program} PRIVATE ${ARGN} m)
  set_target_properties(${program} PROPERTIES BUILD_RPATH [[$ORIGIN/../lib]]) # where bundle.sh puts cmocka
  add_test(NAME ${program} COMMAND sh -c [[test -x "$0" && exec "$0"; echo 'skipped: build gpu_programs first'; exit 77]]
                                   $<TARGET_FILE:${program}>)
  set_tests_properties(${program} PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
endfunction()

# tierfold_cuda_program(NAME SOURCE [library...]) builds bin/NAME_cuda, where nvcc is present.
function(tierfold_cuda_program name source)
  if(NOT TIERFOLD_HAVE_CUDA)
    return()
  endif()
  # CMake gives a file one language, so nvcc gets a file that includes it.
  cmake_path(ABSOLUTE_PATH source)
  file(CONFIGURE OUTPUT ${name}.cu CONTENT "#include \"${source}\"\n")
  add_executable(${name}_cuda EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
  # Only PTX for the first architecture, which the driver compiles for the card at hand.
  list(GET CMAKE_CUDA_ARCHITECTURES 0 first)
  string(REGEX REPLACE "^([0-9]+[a-z]?)(-real|-virtual)?$" "\\1-virtual" first ${first})
  set_target_properties(${name}_cuda PROPERTIES CUDA_ARCHITECTURES ${first})
  tierfold_gpu_program(${name}_cuda ${ARGN})
endfunction()

# The same, and also bin/NAME_hip, where HIP is present.
function(tierfold_gpu_programs name source)
  tierfold_cuda_program(${name} ${source} ${ARGN})
  if(TIERFOLD_HAVE_HIP)
    add_executable(${name}_hip EXCLUDE_FROM_ALL)
    tierfold_hip_sources(${name}_hip ${source})
    tierfold_gpu_program(${name}_hip ${ARGN})
  endif()
endfunction()
