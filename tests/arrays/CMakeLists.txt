# tier_reduce, tier_scan and streams, held to the model on every back end.

# array_test_program(NAME DEFAULT_DEVICE file...)
function(array_test_program name device)
  tierfold_test_program(${name} SOURCES main.c ${ARGN} LIBRARIES tierfold_test_support)
  target_compile_definitions(${name} PRIVATE DEFAULT_DEVICE="${device}")
endfunction()

array_test_program(test_reference cpu reference.c)
tierfold_test_run(reference COMMAND test_reference)

find_package(OpenMP REQUIRED COMPONENTS C)
array_test_program(test_arrays cpu callers.c cases.c chunks.c convert.c cpu_layouts.c cpu_routes.c
                   cpu_unfused.c cpu_vectors.c custom.c exact.c format1.c
                   gpu_routes.c gpu_shapes.c groups.c inlined.c layouts.c logaddexp.c maps.c permuted.c promises.c
                   refusals.c saved.c segments.c streams.c vectors.c wide_streams.c
                   $<$<BOOL:${TIERFOLD_HAVE_CUDA}>:inlined.cu>)
target_link_libraries(test_arrays PRIVATE OpenMP::OpenMP_C)
set_source_files_properties(cpu_unfused.c PROPERTIES COMPILE_OPTIONS -march=native)
# Six operators are slow to compile. cpu_unfused.c has what needs full optimisation.
set_source_files_properties(inlined.c PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(inlined.cu PROPERTIES COMPILE_OPTIONS -O0) # for the host's side alone
# inlined.cu takes the first architecture alone, with PTX for the later ones.
string(REGEX MATCH "^[0-9a-z]+" first_architecture "${CMAKE_CUDA_ARCHITECTURES}")
set_target_properties(test_arrays PROPERTIES CUDA_ARCHITECTURES "${first_architecture}")

tierfold_test_each_device(arrays)
tierfold_test_run(arrays_staged COMMAND test_arrays
                  ENVIRONMENT TIERFOLD_TEST_DEVICE=lockstep TIERFOLD_LOCKSTEP_STAGE=1 TIERFOLD_TEST_EFFORT=25)

array_test_program(test_large cpu large.c)
tierfold_test_run(large_cpu COMMAND test_large ENVIRONMENT TIERFOLD_TEST_DEVICE=cpu LABELS large)
# Each instruction set has its own way past the cache, and the sanitizers should see this one too.
tierfold_test_run(past_the_cache COMMAND test_large larger_than_the_cache
                  ENVIRONMENT TIERFOLD_TEST_DEVICE=cpu TIERFOLD_ISA=baseline)
foreach(test past_1024_tiles dense_sums)
  tierfold_test_run(lockstep_${test} COMMAND test_large ${test}
                    ENVIRONMENT TIERFOLD_TEST_DEVICE=lockstep TIERFOLD_LOCKSTEP_SEED=1 LABELS large)
endforeach()
tierfold_test_run(large_cuda COMMAND test_large ENVIRONMENT TIERFOLD_TEST_DEVICE=cuda LABELS gpu large)

# It reaches into the launcher, since no test could wait for 2^32 launches, a failed copy, or a stream of 2^50 items.
array_test_program(test_launcher lockstep failed_copies.c gpu_long_lived.c)
target_include_directories(test_launcher PRIVATE ${PROJECT_SOURCE_DIR}/src)
tierfold_test_run(launcher COMMAND test_launcher ENVIRONMENT TIERFOLD_TEST_DEVICE=lockstep TIERFOLD_LOCKSTEP_SEED=1)
tierfold_test_run(launcher_cuda COMMAND test_launcher ENVIRONMENT TIERFOLD_TEST_DEVICE=cuda LABELS gpu)

# It replaces malloc, and so does AddressSanitizer.
if(NOT TIERFOLD_SANITIZE)
  array_test_program(test_allocation cpu allocation.c)
  target_link_libraries(test_allocation PRIVATE ${CMAKE_DL_LIBS})
  tierfold_test_run(allocation COMMAND test_allocation ENVIRONMENT TIERFOLD_TEST_DEVICE=cpu)

  # Likewise pthread_create. It loads the library itself.
  add_executable(test_pool cpu_pool.c)
  target_include_directories(test_pool PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMOCKA_INCLUDE_DIR})
  target_compile_definitions(test_pool PRIVATE _GNU_SOURCE)
  target_link_libraries(test_pool PRIVATE ${CMOCKA_LIBRARIES} OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
  set_target_properties(test_pool PROPERTIES ENABLE_EXPORTS ON)
  add_dependencies(test_pool tierfold)
  tierfold_test_run(pool COMMAND test_pool $<TARGET_FILE:tierfold>)
endif()

if(TIERFOLD_HAVE_CUDA)
  array_test_program(test_cuda cuda cuda.c cuda_scratch.c)
  target_link_libraries(test_cuda PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(test_cuda tierfold_cuda)
  tierfold_test_run(cuda COMMAND test_cuda ENVIRONMENT TIERFOLD_TEST_DEVICE=cuda LABELS gpu)
  # These read how much memory the whole GPU has free.
  set_tests_properties(cuda PROPERTIES RUN_SERIAL ON TIMEOUT 300)
endif()
