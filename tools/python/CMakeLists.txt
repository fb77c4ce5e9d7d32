# Builds the Python package into python/ of the build directory, from where it can be imported.
file(GLOB extension_sources CONFIGURE_DEPENDS extension/*.c)
set(package_directory ${PROJECT_BINARY_DIR}/python/mstool)
set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/extension/exports.map)
if(Python_FREE_THREADED) # these builds cannot load an abi3 module
    find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
    Python_add_library(mstool_python MODULE WITH_SOABI ${extension_sources})
else()
    Python_add_library(mstool_python MODULE USE_SABI 3.11 WITH_SOABI ${extension_sources})
endif()
target_link_libraries(mstool_python PRIVATE mstool)
# Hides the static CUDA runtime, whose symbols would conflict with those of PyTorch and CuPy.
target_link_options(mstool_python PRIVATE LINKER:--version-script=${version_script})
set_target_properties(mstool_python PROPERTIES OUTPUT_NAME _core LINK_DEPENDS ${version_script}
                      LIBRARY_OUTPUT_DIRECTORY ${package_directory})
install(TARGETS mstool_python DESTINATION mstool COMPONENT python EXCLUDE_FROM_ALL)
if(IGRAPH_FOUND) # the library looks for the program beside the extension
    add_dependencies(mstool_python mstool-igraph)
    install(TARGETS mstool-igraph DESTINATION mstool COMPONENT python EXCLUDE_FROM_ALL)
    install(FILES ${PROJECT_SOURCE_DIR}/packaging/NOTICE
            DESTINATION mstool COMPONENT python EXCLUDE_FROM_ALL)
endif()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     */*.py mstool/*.pyi mstool/py.typed)
foreach(module ${modules})
    configure_file(${module} ${PROJECT_BINARY_DIR}/python/${module} COPYONLY)
endforeach()

# The entry points of pyproject.toml, through which NetworkX finds the backend in that directory.
set(pyproject ${PROJECT_SOURCE_DIR}/pyproject.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pyproject})
file(READ ${pyproject} text)
string(REGEX MATCH "\\[project.entry-points.*get_backend_info" text "${text}")
string(REGEX REPLACE "project.entry-points.|\"" "" text "${text}")
set(metadata_directory ${package_directory}-${PROJECT_VERSION}.dist-info)
file(WRITE ${metadata_directory}/entry_points.txt "${text}\n")
file(WRITE ${metadata_directory}/METADATA
     "Metadata-Version: 2.1\nName: mstool\nVersion: ${PROJECT_VERSION}\n")
