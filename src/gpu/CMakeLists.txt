# The launcher, and the kernels as C for the lockstep executor, are part of libtierfold.
set(kernels kernels.c shared_kernels.c)
target_sources(tierfold_objects PRIVATE device.c launch.c launch_chunk.c launch_direct.c launch_quick.c
               lockstep.c modules.c scratch.c staging.c)
add_library(tierfold_lockstep_kernels OBJECT ${kernels})
target_link_libraries(tierfold_lockstep_kernels PRIVATE tierfold_flags)
# The executor's time goes into switching lanes, so its kernels are built for size and a quick compile.
target_compile_options(tierfold_lockstep_kernels PRIVATE $<$<CONFIG:Release>:-O1>)
set(TIERFOLD_OBJECTS ${TIERFOLD_OBJECTS} $<TARGET_OBJECTS:tierfold_lockstep_kernels> PARENT_SCOPE)

if(TIERFOLD_HAVE_CUDA)
  # CMake gives a file one language, so nvcc gets each through a file that only includes it.
  set(wrappers "")
  foreach(source ${kernels})
    file(CONFIGURE OUTPUT ${source}u CONTENT "#include \"gpu/${source}\"\n")
    list(APPEND wrappers ${CMAKE_CURRENT_BINARY_DIR}/${source}u)
  endforeach()
  add_library(tierfold_cuda MODULE runtime.cu ${wrappers})
  target_link_libraries(tierfold_cuda PRIVATE tierfold_flags)
  target_compile_options(tierfold_cuda PRIVATE -fmad=false)
  # The module has its own copy of the CUDA runtime, and must not share symbols with the program's.
  target_link_options(tierfold_cuda PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(TIERFOLD_HAVE_HIP)
  add_library(tierfold_hip MODULE)
  target_link_libraries(tierfold_hip PRIVATE tierfold_flags)
  tierfold_hip_sources(tierfold_hip runtime.cu ${kernels})
endif()
