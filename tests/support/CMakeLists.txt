# What tests and benchmarks hold the library to. It needs no test framework, so it cross-compiles.
add_library(tierfold_definition STATIC definition.c)
target_include_directories(tierfold_definition PUBLIC ${PROJECT_SOURCE_DIR}/tests)
