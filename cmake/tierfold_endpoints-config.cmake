# find_package(tierfold_endpoints) gives the target tierfold::tierfold_endpoints, as find_package(tierfold) does.
include(${CMAKE_CURRENT_LIST_DIR}/../tierfold/tierfold-config.cmake)
