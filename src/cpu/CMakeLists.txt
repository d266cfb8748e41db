tierfold_instantiate(kernels cpu/export_kernels.h c)
target_sources(tierfold_objects PRIVATE
  device.c exact.c fold.c plain.c pool.c route.c segment.c stage.c starts.c transfer.c transposed.c in_turns.c
  simd/choose.c ${kernels} schedules/columns.c schedules/conversion.c schedules/groups.c
  schedules/long_vector.c schedules/ragged.c schedules/rows.c)
# The kernels unroll what should be unrolled; -O3 would only add to their size and compile time.
set(kernel_flags $<$<CONFIG:Release>:-O2>)
# Sanitizers would make them ten times as dear to compile. The tests guard the ends of the arrays that they touch.
# They call nothing that could throw, and tables to unwind them would take 90 KiB. With -g a debugger has its own.
set_source_files_properties(${kernels} TARGET_DIRECTORY tierfold_objects PROPERTIES
                            COMPILE_OPTIONS "${kernel_flags};-fno-sanitize=all;-fno-asynchronous-unwind-tables;-fno-unwind-tables")
tierfold_spare_operators(tierfold_objects ${kernels})

# The loops of simd/ are compiled once per instruction set. simd/choose.c tests for the same features.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(isas neon)
else()
  set(isas baseline avx2 avx512)
endif()
set(avx2_flags -mavx2 -mbmi -mbmi2 -mf16c -mfma)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)

tierfold_isa_sources(simd/casts.c simd/copies.c simd/exact.c simd/folds.c simd/isa.c simd/maps.c simd/marks.c)
get_property(loops GLOBAL PROPERTY TIERFOLD_ISA_SOURCES)
foreach(isa ${isas})
  add_library(tierfold_${isa} OBJECT ${loops})
  target_link_libraries(tierfold_${isa} PRIVATE tierfold_flags)
  target_compile_definitions(tierfold_${isa} PRIVATE TIER_ISA=${isa})
  target_compile_options(tierfold_${isa} PRIVATE ${${isa}_flags} -fopenmp-simd ${kernel_flags})
  list(APPEND TIERFOLD_OBJECTS $<TARGET_OBJECTS:tierfold_${isa}>)
endforeach()
set(TIERFOLD_OBJECTS ${TIERFOLD_OBJECTS} PARENT_SCOPE)
