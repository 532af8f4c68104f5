if(BOBBIN_SANITIZE)
    add_compile_definitions(IS_SANITIZED=1)
else()
    add_compile_definitions(IS_SANITIZED=0)
endif()

include_directories(${PROJECT_SOURCE_DIR}/examples) # for sockets.h

# The soak runs the library as it ships, but for the chaos build.
add_library(soak_scenarios OBJECT profiler.c soak_graph.c soak_profiling.c soak_shared.c
    soak_tasks.c)
target_include_directories(soak_scenarios PUBLIC
    ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/include)
add_executable(soak soak.c)
target_link_libraries(soak PRIVATE soak_scenarios
    $<IF:$<BOOL:${BOBBIN_CHAOS}>,bobbin_testing,bobbin::bobbin>)
if(WIN32)
    target_link_libraries(soak PRIVATE pthread)
endif()
add_test(NAME soak COMMAND soak 2)
set_tests_properties(soak PROPERTIES TIMEOUT 150 LABELS stress)

set(sources false_report_test.c fork_posix_test.c limits_test.c wrap_test.c)
bobbin_keep_tests_for_this_system(sources)
bobbin_add_test(stress SOURCES ${sources} LIBRARIES test_support soak_scenarios
    LABELS library TIMEOUT 600)

# A target in every build, so that clang-tidy has their compile commands.
add_library(chaos_tests OBJECT EXCLUDE_FROM_ALL frozen_test.c interleave_test.c)
target_link_libraries(chaos_tests PRIVATE test_support)
if(BOBBIN_CHAOS)
    target_link_libraries(test_stress PRIVATE chaos_tests)
endif()

if(NOT WIN32)
    bobbin_add_test(first_pool SOURCES first_pool_posix_test.c LIBRARIES bobbin_testing
        LABELS stress)
endif()

# The rest use Linux's seccomp filters, resource limits and fork.
# An emulator passes on neither filters nor limits, and starts no thread after a fork.
if(CMAKE_CROSSCOMPILING OR WIN32)
    return()
endif()

add_library(confinement OBJECT confinement.c)
target_include_directories(confinement PUBLIC ${PROJECT_SOURCE_DIR}/tests)

bobbin_add_test(late_filter SOURCES late_filter_test.c LIBRARIES test_support confinement
    LABELS stress)

bobbin_add_test(scarcity SOURCES scarcity_test.c holdings.c profiler.c tour.c tour_shared.c
    tour_tasks.c ../support/counting_allocator.c ../support/scale.c
    LIBRARIES bobbin_testing confinement LABELS stress TIMEOUT 600)
foreach(call malloc calloc aligned_alloc realloc free mmap munmap)
    target_link_options(test_scarcity PRIVATE LINKER:--wrap=${call})
endforeach()

if(BOBBIN_SANITIZE)
    return()
endif()

set_property(TEST scarcity APPEND PROPERTY LABELS once)

add_executable(confine confine.c)
target_link_libraries(confine PRIVATE confinement)
foreach(world old-kernel ulimits)
    foreach(folder loop parallel pool sched sync task)
        add_test(NAME ${world}-${folder} COMMAND confine ${world} $<TARGET_FILE:test_${folder}>)
        set_tests_properties(${world}-${folder} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
            LABELS "stress;once" ENVIRONMENT BOBBIN_TEST_SCALE=100)
    endforeach()
endforeach()
