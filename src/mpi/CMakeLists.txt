# libtierfold_mpi: the standard's names for the endpoints library, and the ranks of a program that uses them.
file(GLOB sources CONFIGURE_DEPENDS ranks/*.c images/*.c libc/*.c)
add_library(tierfold_mpi SHARED ${sources} names/aliases.c names/integers.c names/left_out.c names/small_calls.c)
target_include_directories(tierfold_mpi PUBLIC ${PROJECT_SOURCE_DIR}/include/tierfold/mpi)
target_compile_definitions(tierfold_mpi PRIVATE _GNU_SOURCE)
target_link_libraries(tierfold_mpi PUBLIC tierfold_endpoints PRIVATE ${CMAKE_DL_LIBS})
target_link_options(tierfold_mpi PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,initfirst)
set_target_properties(tierfold_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

add_library(tierfold_mpi_names STATIC names/unprefixed.c)
target_include_directories(tierfold_mpi_names PRIVATE ${PROJECT_SOURCE_DIR}/include)

# The loader calls these files' functions before a sanitizer is ready.
set_source_files_properties(names/aliases.c names/unprefixed.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

set(modules "")
foreach(mpi ${TIERFOLD_MPIS})
  add_library(tierfold_mpi_${mpi} MODULE module.c)
  target_link_libraries(tierfold_mpi_${mpi} PRIVATE tierfold_endpoints tierfold_with_${mpi})
  list(APPEND modules tierfold_mpi_${mpi})
endforeach()

add_subdirectory(${PROJECT_SOURCE_DIR}/tools/mpicc ${PROJECT_BINARY_DIR}/tools/mpicc)
add_subdirectory(${PROJECT_SOURCE_DIR}/tools/mpirun ${PROJECT_BINARY_DIR}/tools/mpirun)

# All that an MPI program needs to be built and started.
add_custom_target(tierfold_mpi_product)
add_dependencies(tierfold_mpi_product tierfold_mpi tierfold_mpi_names tierfold_mpirun ${modules})

if(TIERFOLD_INSTALL)
  set_target_properties(tierfold_mpi ${modules} PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS tierfold_mpi tierfold_mpi_names tierfold_mpirun ${modules} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
