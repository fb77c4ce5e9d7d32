# `cpack` in the build directory creates a .deb and a .tar.gz, and a second .deb for mstool-mpi.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT
    "Mstool maintainers <maintainers@users.noreply.mstool.example>")
set(CPACK_PACKAGE_DESCRIPTION "The mstool command, and the C library with its header.")
if(IGRAPH_FOUND)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/NOTICE notice)
    string(STRIP "${notice}" notice)
    string(APPEND CPACK_PACKAGE_DESCRIPTION "\n\n${notice}")
endif()

get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
list(REMOVE_ITEM CPACK_COMPONENTS_ALL python) # installed by pip
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME mstool)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
set(CPACK_DEBIAN_MPI_DESCRIPTION "The mstool-mpi command, which splits a file across MPI ranks.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded with dlopen or executed at run time, so dpkg-shlibdeps cannot detect them.
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS "curl, libarchive13, libcairo2, fonts-dejavu-core, libopenblas0")
include(CPack)
