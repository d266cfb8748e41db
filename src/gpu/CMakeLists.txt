# The launcher, and the kernels as C for the lockstep executor, are part of libtierfold.
target_sources(tierfold_objects PRIVATE adjoint.c chunk.c device.c dimensions.c direct.c direct_sizes.c folding.c
               groups.c launch.c lockstep.c modules.c moves.c route.c scratch.c shape.c sizes.c staging.c walk.c
               wide_copy.c)
tierfold_instantiate(kernels gpu/kernels/built_in.h c)
tierfold_kernel_sources(kernels/shared.c)
get_property(other_kernels GLOBAL PROPERTY TIERFOLD_KERNEL_SOURCES)
add_library(tierfold_lockstep_kernels OBJECT ${other_kernels} ${kernels})
target_link_libraries(tierfold_lockstep_kernels PRIVATE tierfold_flags)
# The executor's time goes into switching lanes, so its kernels are built for size and a quick compile. Nothing
# unwinds through them, and the tables for that would be a fifth of their size.
target_compile_options(tierfold_lockstep_kernels PRIVATE -ffunction-sections
                       "$<$<CONFIG:Release>:-Os;-fno-asynchronous-unwind-tables>")
target_compile_definitions(tierfold_lockstep_kernels PRIVATE TIER_SHARES_PARTS)
tierfold_spare_operators(tierfold_lockstep_kernels ${kernels})
set(TIERFOLD_OBJECTS ${TIERFOLD_OBJECTS} $<TARGET_OBJECTS:tierfold_lockstep_kernels> PARENT_SCOPE)

if(TIERFOLD_HAVE_CUDA)
  tierfold_instantiate(cuda_kernels gpu/kernels/built_in.h cu)
  # CMake gives a file one language, so nvcc gets each of these through a file that only includes it.
  foreach(source ${other_kernels})
    cmake_path(GET source STEM stem)
    file(CONFIGURE OUTPUT ${stem}.cu CONTENT "#include \"${source}\"\n")
    list(APPEND cuda_kernels ${CMAKE_CURRENT_BINARY_DIR}/${stem}.cu)
  endforeach()
  add_library(tierfold_cuda MODULE runtime.cu ${cuda_kernels})
  target_link_libraries(tierfold_cuda PRIVATE tierfold_flags ${CMAKE_DL_LIBS})
  target_compile_options(tierfold_cuda PRIVATE -fmad=false)
  # The module has its own copy of the CUDA runtime, and must not share symbols with the program's.
  target_link_options(tierfold_cuda PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(TIERFOLD_HAVE_HIP)
  add_library(tierfold_hip MODULE)
  target_link_libraries(tierfold_hip PRIVATE tierfold_flags)
  tierfold_hip_sources(tierfold_hip runtime.cu ${other_kernels} ${kernels})
endif()
