# zlib and the header of xxHash are required. Each other library is optional, and enables one feature.
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE xxhash.h REQUIRED)
find_package(PkgConfig QUIET)

# Sets `variable` to the condition in the remaining arguments, and reports a missing `feature`.
function(check_optional variable feature package)
    if(${ARGN})
        set(${variable} 1 PARENT_SCOPE)
    else()
        set(${variable} 0 PARENT_SCOPE)
        message(STATUS "mstool: building without ${feature}; it needs ${package}")
    endif()
endfunction()

if(MSTOOL_CUDA)
    include(CheckLanguage)
    find_program(NVCC nvcc HINTS /usr/local/cuda/bin)
    if(NVCC AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
        set(ENV{CUDACXX} ${NVCC})
    endif()
    check_language(CUDA)
endif()
check_optional(have_cuda "the GPU back end" "the CUDA Toolkit's nvcc" MSTOOL_CUDA AND CMAKE_CUDA_COMPILER)
if(have_cuda)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
        # Machine code for each generation from Turing on, and PTX for future ones.
        execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE supported)
        foreach(generation 75 80 90 100 110 120)
            if(supported MATCHES "sm_${generation}")
                list(APPEND CMAKE_CUDA_ARCHITECTURES ${generation}-real)
                set(newest ${generation})
            endif()
        endforeach()
        # 90a adds Hopper's warpgroup matrix instructions, and runs on the same GPUs.
        list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^90-" "90a-")
        list(APPEND CMAKE_CUDA_ARCHITECTURES ${newest}-virtual)
        set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES} CACHE STRING "GPUs to build for")
    endif()
    enable_language(CUDA)
    # nvcc's host compiler is an older GCC, whose runtime libraries must not replace ours.
    list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/lib/gcc/")
endif()

find_path(ISAL_INCLUDE isa-l/igzip_lib.h)
find_library(ISAL_LIBRARY isal)
check_optional(have_isal "fast gzip" libisal-dev ISAL_INCLUDE AND ISAL_LIBRARY)

find_path(ARCHIVE_INCLUDE archive_entry.h)
check_optional(have_libarchive "bzip2, xz, zstd, tar and zip" libarchive-dev ARCHIVE_INCLUDE)

find_path(CAIRO_INCLUDE cairo-pdf.h PATH_SUFFIXES cairo)
check_optional(have_cairo "plots" libcairo2-dev CAIRO_INCLUDE)

if(PKG_CONFIG_FOUND)
    pkg_check_modules(IGRAPH QUIET IMPORTED_TARGET igraph>=0.10)
endif()
check_optional(have_igraph "verification" "libigraph-dev, 0.10 or later" IGRAPH_FOUND)

if(MSTOOL_PYTHON)
    find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.SABIModule)
    check_optional(have_python "the Python package" "python3-dev, 3.11 or later" Python_FOUND)
endif()

# What code needs in order to include the library's own headers.
add_library(mstool_internals INTERFACE)
target_include_directories(mstool_internals INTERFACE
                           ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(mstool_internals SYSTEM INTERFACE ${XXHASH_INCLUDE}
                           $<$<BOOL:${have_isal}>:${ISAL_INCLUDE}>
                           $<$<BOOL:${have_libarchive}>:${ARCHIVE_INCLUDE}>
                           $<$<BOOL:${have_cairo}>:${CAIRO_INCLUDE}>)
target_compile_definitions(mstool_internals INTERFACE MSTI_HAVE_CUDA=${have_cuda}
                           MSTI_HAVE_ISAL=${have_isal} MSTI_HAVE_LIBARCHIVE=${have_libarchive}
                           MSTI_HAVE_CAIRO=${have_cairo})
