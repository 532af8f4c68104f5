# Holds the manual's snippets, links and names to the tree, and shows that the check can fail.
find_package(Python3 3.8 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
    message(STATUS "Skipping the manual's tests: there is no Python")
    return()
endif()

# The manual's programs are built with plain flags, so they need a plain library for this machine.
set(library "")
if(NOT BOBBIN_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    set(library $<TARGET_FILE:bobbin_shared>)
endif()

function(add_docs_test name script)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}
        ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER} ${library})
    set_tests_properties(${name} PROPERTIES TIMEOUT 120 LABELS once)
endfunction()

add_docs_test(docs check_docs.py)
add_docs_test(docs_refuses_false_pages check_docs_test.py)
