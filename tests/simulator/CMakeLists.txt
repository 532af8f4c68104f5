# The library's source on simulated CPUs; see docs/performance.md. It needs GCC's instrumentation.
if(NOT CMAKE_C_COMPILER_ID STREQUAL "GNU" OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux"
        OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR CMAKE_CROSSCOMPILING
        OR NOT CMAKE_BUILD_TYPE STREQUAL "Release" OR BOBBIN_SANITIZE)
    return()
endif()

add_library(simulator_settings INTERFACE)
target_include_directories(simulator_settings INTERFACE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulator_settings INTERFACE Threads::Threads m)
target_compile_definitions(simulator_settings INTERFACE BOBBIN_COMPILER_ATOMICS)

set(prelude -Wno-attributes
    "$<$<COMPILE_LANGUAGE:C>:SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/prelude.h>")

# The OS layer is compiled apart, so that the linker can redirect calls to it.
file(GLOB library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*/*.c ${PROJECT_SOURCE_DIR}/src/*/*.S)
set(system ${library})
list(FILTER system INCLUDE REGEX "/src/os/[^/]*$|[.]S$")
list(REMOVE_ITEM library ${system})
add_library(simulated_library OBJECT ${library})
target_link_libraries(simulated_library PRIVATE simulator_settings)
set_target_properties(simulated_library PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(simulated_library PRIVATE -O2 -g1 -fsanitize=thread -U__SANITIZE_THREAD__
    --param=tsan-instrument-func-entry-exit=0 -Wno-tsan ${prelude})
add_library(simulated_system OBJECT ${system})
target_link_libraries(simulated_system PRIVATE simulator_settings)
target_compile_options(simulated_system PRIVATE ${prelude})
set_target_properties(simulated_system PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)

add_executable(simulate workloads.c cpus.c caches.c)
target_link_libraries(simulate PRIVATE simulator_settings simulated_library simulated_system)
target_compile_options(simulate PRIVATE -Wno-attributes)
# The header's inline code would not be instrumented.
target_compile_definitions(simulate PRIVATE BOBBIN_NO_INLINE_JOIN)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cpus.c)
file(STRINGS cpus.c wrapped REGEX "^WRAP\\(")
string(REGEX MATCHALL "os_[a-z_]+" wrapped "${wrapped}")
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(simulate PRIVATE ${wrapped})

add_executable(simulate-real EXCLUDE_FROM_ALL workloads.c real.c)
target_link_libraries(simulate-real PRIVATE simulator_settings bobbin::bobbin)
add_executable(simulate-costs EXCLUDE_FROM_ALL costs.c)
target_link_libraries(simulate-costs PRIVATE simulator_settings bobbin_testing)

add_test(NAME simulate COMMAND simulate --check)
set_tests_properties(simulate PROPERTIES TIMEOUT 300 LABELS once)
