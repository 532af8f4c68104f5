# The C++ interface. Most tests are built as C++17. every_build_test.cpp uses each header, and is
# also built as C++20 and without exceptions.
include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
    message(STATUS "Skipping the tests of the C++ interface: there is no C++ compiler")
    return()
endif()
enable_language(CXX)

# add_cxx_test(NAME STANDARD SOURCES files... [OPTIONS flags...])
function(add_cxx_test name standard)
    cmake_parse_arguments(PARSE_ARGV 2 TEST "" "" "SOURCES;OPTIONS")
    bobbin_add_test(${name} SOURCES ${TEST_SOURCES} LIBRARIES test_support LABELS library)
    # One unit parses the headers once.
    set_target_properties(test_${name} PROPERTIES
        CXX_STANDARD ${standard} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(test_${name} PRIVATE -O0 ${TEST_OPTIONS})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
bobbin_keep_tests_for_this_system(sources)
add_cxx_test(cxx 17 SOURCES ${sources})
add_cxx_test(cxx17_without_exceptions 17 SOURCES every_build_test.cpp
    OPTIONS -fno-exceptions -fno-rtti)

# Never built. It puts each file in compile_commands.json, which a unity build does not.
add_library(cxx_for_lint OBJECT EXCLUDE_FROM_ALL ${sources} no_new.cpp)
target_link_libraries(cxx_for_lint PRIVATE test_support)

add_executable(cxx_terminates terminates.cpp)
target_link_libraries(cxx_terminates PRIVATE bobbin::bobbin)
target_compile_options(cxx_terminates PRIVATE -O0)
function(expect_termination case report)
    add_test(NAME cxx_terminates_on_${case} COMMAND cxx_terminates ${case})
    set_tests_properties(cxx_terminates_on_${case} PROPERTIES
        TIMEOUT 60 LABELS library PASS_REGULAR_EXPRESSION "${report}.*terminated")
endfunction()
expect_termination(stop_under_noexcept "")
expect_termination(refused_wait "its destructor cannot wait for the task")
expect_termination(foreign_yield "its body yielded for another generator")

# These find what a compiler says, which no sanitizer or other machine changes.
if(BOBBIN_SANITIZE OR BOBBIN_CHAOS OR BOBBIN_UCONTEXT OR CMAKE_CROSSCOMPILING)
    return()
endif()
add_cxx_test(cxx20 20 SOURCES every_build_test.cpp no_new.cpp OPTIONS -O2 -Wpedantic)
add_cxx_test(cxx20_without_exceptions 20 SOURCES every_build_test.cpp
    OPTIONS -fno-exceptions -fno-rtti)

# Clang's build runs the main tests on libc++, where that is installed. The others use libstdc++.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    include(CheckCXXSourceCompiles)
    set(CMAKE_REQUIRED_FLAGS -stdlib=libc++)
    check_cxx_source_compiles("#include <optional>\nint main() {}" BOBBIN_HAS_LIBCXX)
    if(BOBBIN_HAS_LIBCXX)
        target_compile_options(test_cxx PRIVATE -stdlib=libc++)
        target_link_options(test_cxx PRIVATE -stdlib=libc++)
    else()
        message(STATUS "Not testing with libc++: it is not installed")
    endif()
endif()
