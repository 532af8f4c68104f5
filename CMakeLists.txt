cmake_minimum_required(VERSION 3.21)

# The header is the one place that states the version.
file(STRINGS include/bobbin/version.h version REGEX "define BOBBIN_VERSION_STRING")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(bobbin VERSION ${version} LANGUAGES C
    DESCRIPTION "A work-stealing job pool, and coroutines that await it from a frame loop")

option(BOBBIN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(BOBBIN_BUILD_TOOLS "Build the bobbin command" ${PROJECT_IS_TOP_LEVEL}
    "NOT WIN32" OFF)
option(BOBBIN_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(BOBBIN_BUILD_BENCH "Build bobbin-bench" OFF)
option(BOBBIN_INSTALL "Add the library's install rules" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)
if(BOBBIN_TEST_SOURCES)
    include(cmake/TestSources.cmake)
endif()

if(BOBBIN_BUILD_TESTS)
    enable_testing()
    include(cmake/Testing.cmake)
endif()

include(cmake/StackProbes.cmake)
add_subdirectory(src)
foreach(part tools examples bench tests)
    string(TOUPPER ${part} name)
    if(BOBBIN_BUILD_${name} AND EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
        add_subdirectory(${part})
    endif()
endforeach()

if(BOBBIN_INSTALL)
    include(cmake/Install.cmake)
    if(PROJECT_IS_TOP_LEVEL)
        include(cmake/Packages.cmake)
    endif()
endif()
