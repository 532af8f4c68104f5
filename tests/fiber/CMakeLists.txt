bobbin_add_test_folder(kernel.c stack_kinds.c $<$<NOT:$<BOOL:${WIN32}>>:overflow.c>)
target_link_options(test_fiber PRIVATE LINKER:--wrap=madvise,--wrap=os_page_size)
# Only optimised code keeps its values in the callee-saved registers.
set_source_files_properties(context_test.c PROPERTIES COMPILE_OPTIONS "-O2;-funwind-tables")

# A user's program on the real library, for the tools that look at it from outside.
if(BOBBIN_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()
add_executable(fiber_subject subject.c)
target_link_libraries(fiber_subject PRIVATE bobbin::bobbin)
target_compile_options(fiber_subject PRIVATE -O0 -g)

function(add_tool_test name tool)
    find_program(BOBBIN_${tool} ${tool})
    add_test(NAME ${name} COMMAND ${BOBBIN_${tool}} ${ARGN} $<TARGET_FILE:fiber_subject>)
    set_tests_properties(${name} PROPERTIES TIMEOUT 120)
    if(NOT BOBBIN_${tool})
        message(STATUS "The test ${name} is disabled: ${tool} was not found")
        set_tests_properties(${name} PROPERTIES DISABLED ON)
    endif()
endfunction()

add_tool_test(fiber_valgrind valgrind --error-exitcode=1 --leak-check=full --show-leak-kinds=all
    --errors-for-leak-kinds=all)
set_tests_properties(fiber_valgrind PROPERTIES FAIL_REGULAR_EXPRESSION "switching stacks")
# How a backtrace ends on ucontext is the C library's affair.
if(NOT BOBBIN_UCONTEXT AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
    add_tool_test(fiber_gdb gdb -nx -batch -x ${CMAKE_CURRENT_SOURCE_DIR}/backtraces.py)
endif()
