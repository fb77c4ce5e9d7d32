# libmstool.a and libmstool.so, from one set of objects, so that the kernels are compiled once.
add_library(mstool STATIC $<TARGET_OBJECTS:mstool_objects>)
add_library(mstool_shared SHARED $<TARGET_OBJECTS:mstool_objects>)
add_library(mstool::static ALIAS mstool)
add_library(mstool::mstool ALIAS mstool_shared)

# The CUDA runtime is named, since CMake adds it only in projects that enable CUDA themselves.
set(optional_libraries "")
if(have_cuda)
    find_library(CUDART_LIBRARY cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
    list(APPEND optional_libraries ${CUDART_LIBRARY} -lrt)
endif()
if(have_isal)
    list(APPEND optional_libraries ${ISAL_LIBRARY})
endif()
set(dependencies ${optional_libraries} ZLIB::ZLIB Threads::Threads m ${CMAKE_DL_LIBS})
foreach(library mstool mstool_shared)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${dependencies}>")
endforeach()

# The same for users of the installed libmstool.a, who may link with a C compiler.
set(static_link_flags ${optional_libraries} -lz -lstdc++ -lm -lpthread -ldl)
target_link_libraries(mstool INTERFACE "$<INSTALL_INTERFACE:${static_link_flags}>")

# Hidden visibility alone would leave the C++ templates and the CUDA launchers exported.
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(mstool_shared PRIVATE LINKER:--version-script=${exports})
set_target_properties(mstool PROPERTIES EXPORT_NAME static)
set_target_properties(mstool_shared PROPERTIES OUTPUT_NAME mstool EXPORT_NAME mstool
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LINK_DEPENDS ${exports})
