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
add_cxx_test(cxx 17 SOURCES ${sources})
add_cxx_test(cxx17_without_exceptions 17 SOURCES every_build_test.cpp
    OPTIONS -fno-exceptions -fno-rtti)

# These find what a compiler says, which no sanitizer or other machine changes.
if(BOBBIN_SANITIZE OR BOBBIN_CHAOS OR BOBBIN_UCONTEXT OR CMAKE_CROSSCOMPILING)
    return()
endif()
add_cxx_test(cxx20 20 SOURCES every_build_test.cpp OPTIONS -O2 -Wpedantic)
add_cxx_test(cxx20_without_exceptions 20 SOURCES every_build_test.cpp
    OPTIONS -fno-exceptions -fno-rtti)
