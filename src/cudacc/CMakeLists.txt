# libtierfold_cudacc: CUDA's runtime on the lockstep executor, and the checks on kernels' accesses.
file(GLOB sources CONFIGURE_DEPENDS checks/*.c runtime/*.c)
add_library(tierfold_cudacc SHARED ${sources})
target_include_directories(tierfold_cudacc PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tools/cudacc/include)
target_compile_definitions(tierfold_cudacc PRIVATE _GNU_SOURCE)
target_link_libraries(tierfold_cudacc PRIVATE tierfold Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(tierfold_cudacc PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(tierfold_cudacc PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})

add_subdirectory(${PROJECT_SOURCE_DIR}/tools/cudacc ${PROJECT_BINARY_DIR}/tools/cudacc)

if(TIERFOLD_INSTALL)
  set_target_properties(tierfold_cudacc PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS tierfold_cudacc)
endif()
