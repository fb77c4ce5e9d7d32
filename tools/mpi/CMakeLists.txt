# mstool-mpi is the command with a different main. It is built if MPI is found.
find_package(MPI QUIET COMPONENTS C)
check_optional(have_mpi "mstool-mpi" "MPI, such as libopenmpi-dev" MPI_C_FOUND)
if(NOT have_mpi)
    return()
endif()

file(GLOB mpi_sources CONFIGURE_DEPENDS *.c)
add_executable(mstool-mpi ${mpi_sources})
target_link_libraries(mstool-mpi PRIVATE command_objects MPI::MPI_C ${CMAKE_DL_LIBS})
# --verify looks for mstool-igraph in the same directory. MPI is seldom on a cluster's loader path.
set_target_properties(mstool-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS mstool-mpi)
# bash loads a completion by the command's name.
install(FILES ${PROJECT_SOURCE_DIR}/packaging/completion.bash RENAME mstool-mpi
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
