add_executable(benchmark-table write_table.c)

# Built only on request, because CUB is slow to compile. CUDA 13.0's CUB has no top-k.
if(have_cuda)
    set(MSTOOL_CCCL "" CACHE PATH "The include directory of a newer CCCL, for benchmark-sort")
    add_executable(benchmark-sort EXCLUDE_FROM_ALL sort.cu)
    target_include_directories(benchmark-sort PRIVATE ${MSTOOL_CCCL})
    target_link_libraries(benchmark-sort PRIVATE mstool)
endif()
