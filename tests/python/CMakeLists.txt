set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python)
# The interpreter is not built with AddressSanitizer, and does not free its memory at exit.
if(MSTOOL_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
                    OUTPUT_VARIABLE asan_library OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND environment LD_PRELOAD=${asan_library}:libstdc++.so.6 ASAN_OPTIONS=detect_leaks=0)
endif()
add_pytest(python ${environment})
