# libtierfold_endpoints: threads as MPI ranks, and the cluster calls on top of them. It links no MPI.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../cluster/*.c)
add_library(tierfold_endpoints SHARED ${sources})
target_include_directories(tierfold_endpoints PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(tierfold_endpoints PUBLIC tierfold -pthread PRIVATE $<BUILD_INTERFACE:tierfold_flags>)
target_link_options(tierfold_endpoints PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(tierfold_endpoints PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
add_library(tierfold::tierfold_endpoints ALIAS tierfold_endpoints)

# A message's path writes small structs a member at a time. A vector load of one must wait for those stores to retire.
list(FILTER sources INCLUDE REGEX "/(engine|messages|network|collectives)/[^/]*$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
