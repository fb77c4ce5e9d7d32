foreach(language C CXX)
    if(CMAKE_${language}_COMPILER_ID STREQUAL GNU AND
       CMAKE_${language}_COMPILER_VERSION VERSION_LESS 13)
        message(FATAL_ERROR "mstool needs GCC 13 or later, but ${CMAKE_${language}_COMPILER} is "
                            "${CMAKE_${language}_COMPILER_VERSION}; set CC and CXX")
    endif()
    set(CMAKE_${language}_STANDARD 23)
    set(CMAKE_${language}_STANDARD_REQUIRED ON)
endforeach()
set(CMAKE_CUDA_STANDARD 20) # the newest that nvcc supports
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # there are none, and Ninja would scan for them
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(is_host_language "$<COMPILE_LANGUAGE:C,CXX>")
add_compile_definitions(_GNU_SOURCE)
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--threads=0>) # the architectures in parallel
# Distances between points must be the same on every processor, and on the GPU.
add_compile_options($<${is_host_language}:-ffp-contract=off>)
# Callbacks have fixed signatures, so unused parameters are normal.
add_compile_options("$<${is_host_language}:-Wall;-Wextra;-Wshadow;-Wno-unused-parameter>")
if(MSTOOL_WERROR)
    add_compile_options("$<${is_host_language}:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(MSTOOL_SANITIZE)
    add_compile_options("$<${is_host_language}:-fsanitize=${MSTOOL_SANITIZE};-fno-sanitize-recover=all>")
    add_link_options(-fsanitize=${MSTOOL_SANITIZE})
endif()
if(MSTOOL_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()
