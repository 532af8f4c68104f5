# Tests of the bobbin command. Most run it from a shell, as its users do.
add_library(tool_test_shell STATIC shell.c)
target_compile_definitions(tool_test_shell PRIVATE
    COMMAND_FOLDER="$<TARGET_FILE_DIR:bobbin_command>")
target_link_libraries(tool_test_shell PUBLIC PkgConfig::CMOCKA)
add_dependencies(tool_test_shell bobbin_command)

foreach(name command gzip_files gzip_streams)
    bobbin_add_test(tool_${name} SOURCES ${name}_test.c LIBRARIES tool_test_shell LABELS tools)
endforeach()
target_compile_definitions(test_tool_command PRIVATE
    MANUAL_PAGE="${PROJECT_SOURCE_DIR}/tools/bobbin.1")
bobbin_add_test(tool_common SOURCES common_test.c
    LIBRARIES tool_test_shell bobbin_tool_common LABELS tools)
bobbin_add_test(tool_demo SOURCES demo_test.c LIBRARIES tool_test_shell bobbin_demo LABELS tools)
bobbin_add_test(tool_gzip_safety SOURCES gzip_safety_test.c
    LIBRARIES tool_test_shell bobbin_gzip LABELS tools)
target_link_options(test_tool_gzip_safety PRIVATE LINKER:--wrap=fsync)
bobbin_add_test(tool_gzip_format SOURCES gzip_format_test.c
    LIBRARIES tool_test_shell bobbin_gzip LABELS tools)
target_compile_definitions(test_tool_gzip_format PRIVATE
    FILE_OF_1_0="${CMAKE_CURRENT_SOURCE_DIR}/gzip_1.0.gz")

add_subdirectory(mesh)
