# bin/bench_python starts package.py in the Python that the tests use.
if(TARGET tierfold_python)
  add_dependencies(bench_programs tierfold_python)
  set(command "'${PROJECT_SOURCE_DIR}/scripts/python.sh' '${PROJECT_BINARY_DIR}' '${CMAKE_CURRENT_SOURCE_DIR}/package.py'")
  file(GENERATE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench_python CONTENT "#!/bin/sh\nexec ${command} \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()
