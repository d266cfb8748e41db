# A user's project. check.sh builds it against an installed prefix, and configures it with FetchContent.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES C)

if(DEFINED FETCH_FROM)
  include(FetchContent)
  FetchContent_Declare(tierfold SOURCE_DIR ${FETCH_FROM})
  FetchContent_MakeAvailable(tierfold)
else()
  find_package(tierfold 0.1 REQUIRED)
endif()

foreach(library tierfold tierfold_static)
  add_executable(with_${library} consumer.c)
  target_link_libraries(with_${library} PRIVATE tierfold::${library})
endforeach()
