# bobbin-bench is a driver that starts one program for each peer. See docs/performance.md.
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)

add_library(bench_catalog STATIC
    catalog/contender.c catalog/number.c catalog/workload.c catalog/workloads.c)
target_include_directories(bench_catalog PUBLIC .)

add_library(bench_harness STATIC
    harness/fixture.c harness/graphs.c harness/latency.c harness/main.c harness/measure.c
    harness/placement.c harness/support.c)
target_link_libraries(bench_harness PUBLIC bench_catalog Threads::Threads)
# The work lands at another address in each peer's program. Aligned, it runs at the same speed.
set_source_files_properties(harness/fixture.c harness/graphs.c
    PROPERTIES COMPILE_OPTIONS -falign-functions=64)

include(peers/Peers.cmake)

add_library(bench_driver STATIC
    driver/comparison.c driver/curves.c driver/format.c driver/headline.c driver/html.c
    driver/json.c driver/markdown.c driver/options.c driver/process.c driver/results.c
    driver/rounds.c driver/save.c driver/summary.c driver/table.c driver/verdict.c)
target_link_libraries(bench_driver PUBLIC bench_catalog PRIVATE bobbin::bobbin PkgConfig::YAJL m)
string(REPLACE "GNU" "GCC" compiler
    "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} ${bench_flags}")
string(REGEX REPLACE "[ \"\\;]+" " " compiler "${compiler}")
string(STRIP "${compiler}" compiler)
string(COMPARE NOTEQUAL "${BOBBIN_SANITIZE}" "" sanitized)
list(JOIN bench_programs " " programs)
list(JOIN bench_peers ", " peers)
target_compile_definitions(bench_driver PRIVATE
    BENCH_VERSION="${PROJECT_VERSION}" BENCH_COMPILER="${compiler}" BENCH_PEERS="${peers}"
    BENCH_PROGRAMS=" ${programs} " BENCH_PEERS_FOLDER="bench/peers"
    BENCH_SANITIZED=${sanitized})

add_executable(bobbin-bench driver/main.c)
target_link_libraries(bobbin-bench PRIVATE bench_driver)
set_target_properties(bobbin-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}>)
list(TRANSFORM bench_programs PREPEND bench_peer_ OUTPUT_VARIABLE peer_targets)
add_dependencies(bobbin-bench ${peer_targets})

if(BOBBIN_BUILD_TESTS)
    add_subdirectory(tests)
endif()
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/commands/CMakeLists.txt)
    add_subdirectory(commands)
endif()
