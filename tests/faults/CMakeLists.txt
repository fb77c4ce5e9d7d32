# A copy of the library whose allocation and thread calls are redirected to fault_injection.c. The
# linker's --wrap would also redirect those of the static CUDA runtime, which crashes if they fail.
set(redirections malloc calloc realloc reallocarray free mmap munmap pthread_create
                 cudaMalloc cudaFree cudaHostAlloc cudaFreeHost)
list(TRANSFORM redirections REPLACE "(.+)" "--redefine-sym=\\1=mock_\\1")
set(instrumented_library ${CMAKE_CURRENT_BINARY_DIR}/libmstool_instrumented.a)
add_custom_command(OUTPUT ${instrumented_library} DEPENDS mstool
                   COMMAND ${CMAKE_OBJCOPY} ${redirections} $<TARGET_FILE:mstool>
                           ${instrumented_library})
add_custom_target(mstool_instrumented DEPENDS ${instrumented_library})

add_library(fault_injection OBJECT fault_injection.c)
target_link_libraries(fault_injection PRIVATE test_support)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
    add_c_test(${source} $<TARGET_OBJECTS:fault_injection>)
    add_dependencies(${test} mstool_instrumented)
    # The copy precedes the library, which then contributes only its dependencies.
    target_link_libraries(${test} PRIVATE ${instrumented_library} mstool)
endforeach()
