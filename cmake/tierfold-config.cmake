# find_package(tierfold) gives the targets tierfold::tierfold and tierfold::tierfold_static.

# Only the static library needs this, and CMake finds it only for a project that has C enabled.
get_property(_tierfold_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if("C" IN_LIST _tierfold_languages)
  find_package(Threads QUIET)
endif()
unset(_tierfold_languages)

include(${CMAKE_CURRENT_LIST_DIR}/tierfold-targets.cmake)
