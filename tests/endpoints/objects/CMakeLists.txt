# The calls of the endpoints library that do not communicate, each held to a plain model.
tierfold_test(test_endpoint_objects
              SOURCES main.c datatypes.c float_values.c groups.c lifetimes.c operations.c refusals.c type_map.c
              LIBRARIES tierfold_endpoints)
target_compile_options(test_endpoint_objects PRIVATE -ffp-contract=off)
target_include_directories(test_endpoint_objects PRIVATE ${PROJECT_SOURCE_DIR}/src) # for the float mode
