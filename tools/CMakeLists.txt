# The bobbin command: one static library for each subcommand, on the public headers alone.
include(GNUInstallDirs)

add_subdirectory(common)
add_subdirectory(demo)
add_subdirectory(gzip)
add_subdirectory(mesh)

add_executable(bobbin_command main.c)
set_target_properties(bobbin_command PROPERTIES
    OUTPUT_NAME bobbin RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Every object, so that a name which two subcommands define is a link error, not a silent choice.
foreach(subcommand bobbin_demo bobbin_gzip bobbin_mesh)
    target_link_libraries(bobbin_command PRIVATE $<TARGET_OBJECTS:${subcommand}> ${subcommand})
endforeach()

install(TARGETS bobbin_command)
install(FILES bobbin.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
