# The record parser against Python's csv module. This needs no libFuzzer.
add_executable(dump_records dump_records.c)
target_link_libraries(dump_records PRIVATE test_support)
add_pytest(records DUMP_RECORDS=$<TARGET_FILE:dump_records>)

# A fuzzer for each input format, fuzz_any for containers and format detection, and fuzz_gzip:
#
#   CC=clang-22 CXX=clang++-22 cmake -B build-fuzz -DMSTOOL_FUZZ=ON -DMSTOOL_CUDA=OFF \
#       -DMSTOOL_SANITIZE=address,undefined
#   cmake --build build-fuzz --target fuzzers
#   ctest --test-dir build-fuzz -L fuzz    # a short seeded run of each
#   build-fuzz/tests/fuzz/fuzz_edge_list -max_total_time=600 -dict=tests/fuzz/tokens.dict \
#       "$(mktemp -d)" tests/cases
if(NOT MSTOOL_FUZZ)
    return()
endif()

set(MSTOOL_FUZZ_RUNS 5000 CACHE STRING "The number of inputs in each seeded fuzzer test")
set(registry ${PROJECT_SOURCE_DIR}/io/formats/format.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${registry})
file(READ ${registry} registry_text)
string(REGEX MATCHALL " X\\([a-z0-9_]+" formats "${registry_text}")
list(TRANSFORM formats REPLACE " X\\(" "")
list(REMOVE_ITEM formats graphml gml pajek) # igraph parses these

# libFuzzer writes new inputs to a corpus directory, so the cases are passed as seed files instead.
file(GLOB seed_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/cases/*)
list(JOIN seed_files "," seed_list)

add_custom_target(fuzzers)
foreach(format ${formats} any gzip)
    if(format STREQUAL "gzip")
        add_executable(fuzz_gzip fuzz_gzip.c)
    else()
        add_executable(fuzz_${format} fuzz_reader.c)
    endif()
    if(format IN_LIST formats)
        target_compile_definitions(fuzz_${format} PRIVATE FORMAT_NAME=msti_${format}_format.name)
    endif()
    target_link_libraries(fuzz_${format} PRIVATE test_support)
    target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${format})
    add_test(NAME fuzz_${format}
             COMMAND fuzz_${format} -seed=1 -runs=${MSTOOL_FUZZ_RUNS} -seed_inputs=${seed_list}
                     -dict=${CMAKE_CURRENT_SOURCE_DIR}/tokens.dict)
    set_tests_properties(fuzz_${format} PROPERTIES LABELS fuzz)
endforeach()
