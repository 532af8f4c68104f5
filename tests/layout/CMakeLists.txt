# Holds the source to its layers, and shows that each rule of that check can fail.
find_package(Python3 3.9 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
    message(STATUS "Skipping the layout tests: there is no Python")
    return()
endif()

add_test(NAME layout
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_layout.py ${PROJECT_SOURCE_DIR})
add_test(NAME layout_refuses_breaches
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_layout_test.py)
set_tests_properties(layout layout_refuses_breaches PROPERTIES TIMEOUT 120 LABELS once)
