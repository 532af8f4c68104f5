add_library(test_support STATIC
    bodies.c counting_allocator.c latch.c random.c reports.c runner.c scale.c scenes.c story.c
    watchdog.c world.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support PUBLIC bobbin_testing PkgConfig::CMOCKA m)
if(BOBBIN_SANITIZE OR BOBBIN_CHAOS OR CMAKE_CROSSCOMPILING)
    set_property(SOURCE scale.c APPEND PROPERTY COMPILE_DEFINITIONS SLOW_BUILD)
endif()
if(BOBBIN_SANITIZE MATCHES thread OR CMAKE_CROSSCOMPILING)
    set_property(SOURCE scale.c APPEND PROPERTY COMPILE_DEFINITIONS NO_THREADS_AFTER_FORK)
endif()

# Builds the calling folder's *_test.c files into one program, test_<folder>.
function(bobbin_add_test_folder)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    file(GLOB sources CONFIGURE_DEPENDS *_test.c)
    bobbin_add_test(${folder} SOURCES ${sources} ${ARGN} LIBRARIES test_support LABELS library
        TIMEOUT 600)
    # Optimising the tests themselves would double their build time and prove nothing.
    target_compile_options(test_${folder} PRIVATE -O0)
endfunction()
