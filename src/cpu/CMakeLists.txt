target_sources(tierfold_objects PRIVATE
  backend.c batch.c callback.c carry.c columns.c exact.c isa.c panel.c places.c range.c segment.c segments.c
  shortcut.c stage.c team.c)

# The isa_*.c files are compiled once per instruction set. isa.c tests for the same features.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(isas neon)
else()
  set(isas baseline avx2 avx512)
endif()
set(avx2_flags -mavx2 -mbmi -mbmi2 -mf16c)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)

foreach(isa ${isas})
  add_library(tierfold_${isa} OBJECT isa_convert.c isa_exact.c isa_fold.c isa_kernels.c isa_marks.c
              isa_places.c)
  target_link_libraries(tierfold_${isa} PRIVATE tierfold_flags)
  target_compile_definitions(tierfold_${isa} PRIVATE TIER_ISA=${isa})
  # The kernels unroll what should be unrolled; -O3 would only triple their size and compile time.
  target_compile_options(tierfold_${isa} PRIVATE ${${isa}_flags} -fopenmp-simd $<$<CONFIG:Release>:-O2>)
  if(TIERFOLD_SANITIZE) # These checks double the compile time of unrolled code, and add little to the one for bounds.
    target_compile_options(tierfold_${isa} PRIVATE -fno-sanitize-address-use-after-scope
                           -fno-sanitize=null,nonnull-attribute,object-size,pointer-overflow)
  endif()
  list(APPEND TIERFOLD_OBJECTS $<TARGET_OBJECTS:tierfold_${isa}>)
endforeach()
set(TIERFOLD_OBJECTS ${TIERFOLD_OBJECTS} PARENT_SCOPE)
