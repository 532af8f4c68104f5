# The DLL, as a program links it and as a plug-in host loads it.
if(NOT WIN32)
    return()
endif()

add_executable(dll_user user_windows.c)
target_link_libraries(dll_user PRIVATE bobbin::shared)
add_executable(dll_host host_windows.c)
target_include_directories(dll_host PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_dependencies(dll_user dll_host)
add_dependencies(dll_host bobbin_shared)

foreach(program dll_user dll_host)
    # Windows looks for a DLL beside the program.
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/src)
    add_test(NAME ${program} COMMAND ${program})
    set_tests_properties(${program} PROPERTIES TIMEOUT 120)
endforeach()
set_tests_properties(dll_user PROPERTIES FIXTURES_SETUP trace_at_exit
    ENVIRONMENT BOBBIN_TRACE=trace.json)
add_test(NAME dll_trace_at_exit COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/trace.cmake)
set_tests_properties(dll_trace_at_exit PROPERTIES TIMEOUT 60 FIXTURES_REQUIRED trace_at_exit)
