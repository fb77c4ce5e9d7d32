cmake_minimum_required(VERSION 4.4)
file(STRINGS include/mstool.h version_line REGEX "define MST_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(mstool VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "Exact minimum spanning forests, on the GPU or the CPU")

option(MSTOOL_CUDA "Build the GPU back end if nvcc is found" ON)
option(MSTOOL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MSTOOL_PYTHON "Build the Python package if Python's headers are found" ${MSTOOL_TESTS})
option(MSTOOL_WERROR "Treat warnings as errors" OFF)
option(MSTOOL_FUZZ "Build the fuzzer; needs clang" OFF)
set(MSTOOL_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/flags.cmake)

# The library consists of the sources below every top-level directory, except these.
set(non_library_directories "^(include|tests|tools|build.*|dist|shared|\\..*)$")
file(GLOB top_level_entries RELATIVE ${PROJECT_SOURCE_DIR} *)
list(FILTER top_level_entries EXCLUDE REGEX ${non_library_directories})
foreach(entry ${top_level_entries})
    if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${entry} AND
       NOT EXISTS ${PROJECT_SOURCE_DIR}/${entry}/CMakeFiles) # a build directory with another name
        list(APPEND host_patterns ${entry}/*.c ${entry}/*.cpp)
        list(APPEND kernel_patterns ${entry}/*.cu)
    endif()
endforeach()

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS ${host_patterns})
add_library(mstool_objects OBJECT ${host_sources})
target_link_libraries(mstool_objects PRIVATE mstool_internals ZLIB::ZLIB Threads::Threads)
if(have_cuda)
    file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS ${kernel_patterns})
    target_sources(mstool_objects PRIVATE ${kernel_sources})
endif()
include(cmake/libraries.cmake)

# All of the command but its main, which mstool-mpi replaces.
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS tools/mstool/*.c)
list(FILTER command_sources EXCLUDE REGEX "/main\\.c$")
add_library(command_objects OBJECT ${command_sources})
target_link_libraries(command_objects PUBLIC mstool ZLIB::ZLIB m)
add_executable(mstool_command tools/mstool/main.c)
set_target_properties(mstool_command PROPERTIES OUTPUT_NAME mstool)
target_link_libraries(mstool_command PRIVATE command_objects)
# Loading the shared C++ library would add half to the time of a small run.
if(NOT MSTOOL_SANITIZE)
    target_link_options(mstool_command PRIVATE -static-libstdc++ -static-libgcc)
endif()

if(IGRAPH_FOUND)
    file(GLOB_RECURSE verifier_sources CONFIGURE_DEPENDS tools/verifier/*.c)
    add_executable(mstool-igraph ${verifier_sources})
    target_include_directories(mstool-igraph PRIVATE include)
    target_link_libraries(mstool-igraph PRIVATE PkgConfig::IGRAPH m)
    set_target_properties(mstool-igraph PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(tools/benchmark)
endif()

if(have_python)
    add_subdirectory(tools/python)
endif()

# A component of its own, so that only its Debian package depends on MPI.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME mpi)
add_subdirectory(tools/mpi)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)

include(packaging/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
    include(packaging/packages.cmake)
endif()

if(MSTOOL_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
