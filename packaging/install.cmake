# The rules for `cmake --install`. No installed file contains the prefix, so it is relocatable.
include(CMakePackageConfigHelpers)
set(generated_dir ${PROJECT_BINARY_DIR}/packaging)

install(TARGETS mstool_command)
if(IGRAPH_FOUND)
    install(TARGETS mstool-igraph)
    install(FILES packaging/NOTICE TYPE DOC)
endif()
install(TARGETS mstool mstool_shared EXPORT mstool INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/mstool)
install(EXPORT mstool NAMESPACE mstool:: FILE mstoolConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${generated_dir}/mstoolConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${generated_dir}/mstoolConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH relative_include_dir
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_link_flags " " private_libraries)
configure_file(packaging/mstool.pc.in ${generated_dir}/mstool.pc @ONLY)
install(FILES ${generated_dir}/mstool.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES packaging/completion.bash RENAME mstool
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# Generating the man page runs the command, which is not possible when cross-compiling.
if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT ${generated_dir}/mstool.1
                       COMMAND ${CMAKE_COMMAND} -DMSTOOL=$<TARGET_FILE:mstool_command>
                               -DVERSION=${PROJECT_VERSION} -DPAGE=${generated_dir}/mstool.1
                               -P ${CMAKE_CURRENT_LIST_DIR}/manual.cmake
                       DEPENDS mstool_command packaging/manual.cmake packaging/mstool.1.in VERBATIM)
    add_custom_target(mstool_manual ALL DEPENDS ${generated_dir}/mstool.1)
    install(FILES ${generated_dir}/mstool.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
