# libtierfold, shared and static, from one set of objects. Each folder adds its own sources.
find_package(Threads REQUIRED)

# Calls run with float traps off, and saying so lets loops with conditions vectorise.
set(float_flags -fno-fast-math -ffp-contract=off -fno-trapping-math -fno-math-errno)
add_library(tierfold_flags INTERFACE)
target_include_directories(tierfold_flags INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(tierfold_flags INTERFACE "$<$<COMPILE_LANGUAGE:C>:${float_flags}>")
target_compile_definitions(tierfold_flags INTERFACE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE> TIER_STRICT_FLOAT_FLAGS
                           TIER_VERSION="${PROJECT_VERSION}")
math(EXPR release "10000 * ${PROJECT_VERSION_MAJOR} + 100 * ${PROJECT_VERSION_MINOR} + ${PROJECT_VERSION_PATCH}")
set_source_files_properties(core/names.c PROPERTIES COMPILE_DEFINITIONS TIER_PROJECT_RELEASE=${release})

add_library(tierfold_objects OBJECT)
target_link_libraries(tierfold_objects PUBLIC tierfold_flags)
set(TIERFOLD_OBJECTS $<TARGET_OBJECTS:tierfold_objects>)

# tierfold_kernel_sources(file...)
# GPU kernels, which are compiled as C for the lockstep executor, as CUDA and as HIP. Their stems must differ.
function(tierfold_kernel_sources)
  foreach(source ${ARGN})
    cmake_path(ABSOLUTE_PATH source)
    set_property(GLOBAL APPEND PROPERTY TIERFOLD_KERNEL_SOURCES ${source})
  endforeach()
endfunction()

# tierfold_isa_sources(file...)
# Loops that are compiled once per instruction set. cpu/simd/vector.h gives them their names and vectors.
function(tierfold_isa_sources)
  foreach(source ${ARGN})
    cmake_path(ABSOLUTE_PATH source)
    set_property(GLOBAL APPEND PROPERTY TIERFOLD_ISA_SOURCES ${source})
  endforeach()
endfunction()

add_subdirectory(ops)
add_subdirectory(core)
add_subdirectory(functions)
add_subdirectory(matmul)
add_subdirectory(cpu)
add_subdirectory(gpu)
add_subdirectory(lockstep)

add_library(tierfold SHARED ${TIERFOLD_OBJECTS})
add_library(tierfold_static STATIC ${TIERFOLD_OBJECTS})
target_link_options(tierfold PRIVATE LINKER:-Bsymbolic-functions) # its own calls skip the PLT
target_link_options(tierfold PRIVATE LINKER:--gc-sections)         # for the copies of each TIER_DEVICE_PART
# The names of static functions would be a twelfth of the library. To profile, build RelWithDebInfo.
target_link_options(tierfold PRIVATE $<$<CONFIG:Release>:LINKER:--discard-all>)
set_target_properties(tierfold PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(tierfold_static PROPERTIES OUTPUT_NAME tierfold)
foreach(library tierfold tierfold_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE m Threads::Threads ${CMAKE_DL_LIBS})
  add_library(tierfold::${library} ALIAS ${library})
endforeach()

add_subdirectory(endpoints)
add_subdirectory(mpi)
# Its programs cannot hold AddressSanitizer too.
if(NOT TIERFOLD_SANITIZE)
  add_subdirectory(cudacc)
endif()
