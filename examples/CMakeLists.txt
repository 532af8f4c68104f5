# Each example checks its own result, so CTest only has to run it.

# bobbin_add_example(SOURCE [ARGUMENT...]) builds examples/<name> in the build folder.
function(bobbin_add_example source)
    cmake_path(GET source STEM name)
    add_executable(example_${name} ${source})
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(example_${name} PRIVATE bobbin::bobbin Threads::Threads)
    if(BOBBIN_BUILD_TESTS)
        add_test(NAME example_${name} COMMAND example_${name} ${ARGN})
        set_tests_properties(example_${name} PROPERTIES LABELS examples TIMEOUT 60)
    endif()
endfunction()

foreach(name hello chain scale_mesh shared_number frame_graph producer
        fade countdown level_loader generator parallel pathfinding find_a_race blur game_frame downloads pipeline
        profile)
    bobbin_add_example(${name}.c)
endforeach()
if(WIN32)
    bobbin_add_example(message_loop.c)
else()
    bobbin_add_example(read_timeout.c)
endif()
if(BOBBIN_BUILD_TESTS)
    # It has no room for a check of its own.
    set_tests_properties(example_hello PROPERTIES PASS_REGULAR_EXPRESSION "^12 squared is 144\n$")
endif()

# For examples that depend on no thread of their own and no real clock, so each seed must pass.
function(bobbin_test_with_seeds)
    if(NOT BOBBIN_BUILD_TESTS OR CMAKE_CROSSCOMPILING)
        return()
    endif()
    foreach(name IN LISTS ARGN)
        add_test(NAME seeds_${name} COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:example_${name}>
            -P ${CMAKE_CURRENT_SOURCE_DIR}/with_seeds.cmake)
        set_tests_properties(seeds_${name} PROPERTIES LABELS "examples;once" TIMEOUT 300)
    endforeach()
endfunction()

bobbin_test_with_seeds(hello chain scale_mesh shared_number frame_graph producer fade countdown
    level_loader generator parallel pathfinding blur game_frame pipeline)

pkg_check_modules(YAJL QUIET IMPORTED_TARGET yajl)
if(YAJL_FOUND)
    bobbin_add_example(json_hitch.c 20000)
    target_link_libraries(example_json_hitch PRIVATE PkgConfig::YAJL)
else()
    message(STATUS "Skipping the json_hitch example: pkg-config does not find yajl")
endif()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    bobbin_add_example(hello_cxx.cpp)
    bobbin_add_example(cxx_tour.cpp)
    bobbin_test_with_seeds(hello_cxx cxx_tour)
    if(BOBBIN_BUILD_TESTS)
        set_tests_properties(example_hello_cxx PROPERTIES
            PASS_REGULAR_EXPRESSION "^12 squared is 144\n$")
    endif()
    pkg_check_modules(STB QUIET IMPORTED_TARGET stb)
endif()
if(STB_FOUND)
    bobbin_add_example(streamer.cpp)
    target_link_libraries(example_streamer PRIVATE PkgConfig::STB)
else()
    message(STATUS "Skipping the streamer example: it needs a C++ compiler and stb")
endif()

# The rest bring in run-time libraries that are neither instrumented nor built for another machine.
if(BOBBIN_SANITIZE OR CMAKE_CROSSCOMPILING OR NOT PKG_CONFIG_FOUND)
    return()
endif()

add_subdirectory(hosts)
