# Installs the headers, the libraries, the CMake package and bobbin.pc. The tree may be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bobbin)

get_property(libraries GLOBAL PROPERTY bobbin_libraries)
install(TARGETS ${libraries} EXPORT bobbin INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE FILES_MATCHING PATTERN "*.h" PATTERN "*.hpp")
install(FILES LICENSE TYPE DOC)
install(FILES tools/gdb/bobbin-gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/bobbin)

install(EXPORT bobbin NAMESPACE bobbin:: FILE bobbin-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(bobbin-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/bobbin-config.cmake ${PROJECT_BINARY_DIR}/bobbin-config-version.cmake
    DESTINATION ${package_folder})

# bobbin.pc finds the prefix from its own place, since --prefix may change it after this has run.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
    OUTPUT_VARIABLE pc_to_prefix)
cmake_path(APPEND pc_libdir "\${prefix}" ${CMAKE_INSTALL_LIBDIR})
cmake_path(APPEND pc_includedir "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
list(TRANSFORM bobbin_system_libraries PREPEND -l OUTPUT_VARIABLE pc_private_libraries)
if(NOT WIN32)
    list(PREPEND pc_private_libraries -pthread)
endif()
list(JOIN pc_private_libraries " " pc_private_libraries)
configure_file(cmake/bobbin.pc.in bobbin.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/bobbin.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
