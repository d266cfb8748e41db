# The Python package. pip builds it through scikit-build-core, which sets SKBUILD and installs the component `python`.
# Any other build leaves a package that the tests and benchmarks import, in BUILD/python.
if(SKBUILD)
  set(needed REQUIRED)
endif()
find_package(Python 3.11 ${needed} COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(STATUS "Python 3.11 or its headers were not found: building without the Python package")
  return()
endif()

# The stable ABI lets one build serve Python 3.11 and all later versions.
add_library(tierfold_python MODULE extension/adjoint.c extension/apply.c extension/convert.c extension/device.c
            extension/matmul.c extension/module.c extension/operand.c extension/run.c extension/shortcut.c
            extension/stream.c extension/view.c)
target_include_directories(tierfold_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(tierfold_python SYSTEM PRIVATE third_party)
target_compile_definitions(tierfold_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(tierfold_python PRIVATE tierfold Python::Module)
set_target_properties(tierfold_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tierfold)

# The cluster calls have a module of their own, so that only tierfold.cluster loads the endpoints. It links no MPI.
add_library(tierfold_python_cluster MODULE cluster/bridge.c cluster/module.c extension/device.c extension/view.c)
target_include_directories(tierfold_python_cluster SYSTEM PRIVATE third_party)
target_include_directories(tierfold_python_cluster PRIVATE cluster ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(tierfold_python_cluster PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(tierfold_python_cluster PRIVATE tierfold_endpoints Python::Module ${CMAKE_DL_LIBS})
set_target_properties(tierfold_python_cluster PROPERTIES PREFIX "" OUTPUT_NAME _cluster SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tierfold)
add_dependencies(tierfold_python tierfold_python_cluster)

if(NOT SKBUILD)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tierfold/*)
  list(FILTER sources EXCLUDE REGEX "__pycache__")
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tierfold)
  foreach(source ${sources})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
  endforeach()
  return()
endif()

# A wheel cannot hold links, so each library has one name there.
set_property(TARGET tierfold tierfold_endpoints PROPERTY VERSION)
set_property(TARGET tierfold tierfold_endpoints PROPERTY SOVERSION)
set_target_properties(tierfold_python tierfold_python_cluster PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
install(TARGETS tierfold_python tierfold_python_cluster DESTINATION tierfold COMPONENT python)
install(FILES _tierfold_command.py DESTINATION . COMPONENT python)
foreach(part tierfold tierfold_endpoints tierfold_cuda tierfold_hip tierfold_command)
  if(TARGET ${part})
    add_dependencies(tierfold_python ${part})
    set_target_properties(${part} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
    install(TARGETS ${part} RUNTIME DESTINATION tierfold/bin COMPONENT python
            LIBRARY DESTINATION tierfold/lib COMPONENT python)
  endif()
endforeach()
