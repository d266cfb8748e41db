# find_package(tierfold) gives the targets tierfold::tierfold and tierfold::tierfold_static.

# Only the static library needs these, and CMake finds them only for a project that has C enabled.
get_property(_tierfold_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if("C" IN_LIST _tierfold_languages)
  find_package(Threads QUIET)
  find_package(OpenMP QUIET COMPONENTS C)
endif()
unset(_tierfold_languages)

include(${CMAKE_CURRENT_LIST_DIR}/tierfold-targets.cmake)
