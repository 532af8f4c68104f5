# Counts instructions under Callgrind, which only a native release build can do.
find_program(VALGRIND valgrind)
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
include(CheckIncludeFile)
check_include_file(valgrind/callgrind.h HAVE_CALLGRIND_H)
if(NOT VALGRIND OR NOT HAVE_CALLGRIND_H OR NOT Python3_FOUND OR CMAKE_CROSSCOMPILING OR BOBBIN_SANITIZE)
    message(STATUS "The test growth is left out: it needs Valgrind, Python and a native build")
    return()
endif()

add_executable(growth_scenarios scenarios.c)
target_include_directories(growth_scenarios PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(growth_scenarios PRIVATE bobbin::bobbin)
add_test(NAME growth COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_growth.py
    ${VALGRIND} $<TARGET_FILE:growth_scenarios>)
set_tests_properties(growth PROPERTIES TIMEOUT 300 LABELS once)
