if(TARGET tierfold_python)
  add_dependencies(bench_programs tierfold_python)
  file(GENERATE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench_python FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
       CONTENT "#!/bin/sh\nexec '${PROJECT_SOURCE_DIR}/scripts/python.sh' '${PROJECT_BINARY_DIR}' \
'${CMAKE_CURRENT_SOURCE_DIR}/package.py' \"$@\"\n")
endif()
