add_library(test_support STATIC
    bodies.c counting_allocator.c held_lock.c latch.c random.c reports.c runner.c scale.c scenes.c
    story.c watchdog.c world.c system.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support PUBLIC bobbin_testing PkgConfig::CMOCKA m)
if(WIN32)
    target_sources(test_support PRIVATE system_windows.c)
    # The tests' own threads come from MinGW's pthreads. The library does not use those.
    target_link_libraries(test_support PUBLIC ntdll pthread)
else()
    target_sources(test_support PRIVATE system_posix.c)
endif()
if(BOBBIN_SANITIZE OR BOBBIN_CHAOS OR CMAKE_CROSSCOMPILING)
    set_property(SOURCE scale.c APPEND PROPERTY COMPILE_DEFINITIONS SLOW_BUILD)
endif()
if(BOBBIN_SANITIZE MATCHES thread OR CMAKE_CROSSCOMPILING)
    set_property(SOURCE scale.c APPEND PROPERTY COMPILE_DEFINITIONS NO_THREADS_AFTER_FORK)
endif()

add_library(large_pages MODULE EXCLUDE_FROM_ALL large_pages.c)
if(BOBBIN_PORTABLE_POSIX)
    set_target_properties(large_pages PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()

# Removes from a list of files the tests that are about another kind of system, and names them.
function(bobbin_keep_tests_for_this_system variable)
    if(WIN32)
        set(others "posix|linux")
    elseif(BOBBIN_PORTABLE_POSIX OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
        set(others "windows|linux")
    else()
        set(others "windows")
    endif()
    foreach(file IN LISTS ${variable})
        if(file MATCHES "_(${others})_test\\.c(pp)?$")
            list(REMOVE_ITEM ${variable} ${file})
            cmake_path(ABSOLUTE_PATH file)
            cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
            message(STATUS "Leaving out ${file}, which is about another system")
        endif()
    endforeach()
    set(${variable} ${${variable}} PARENT_SCOPE)
endfunction()

# Builds the calling folder's *_test.c files into one program, test_<folder>.
function(bobbin_add_test_folder)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    file(GLOB sources CONFIGURE_DEPENDS *_test.c)
    bobbin_keep_tests_for_this_system(sources)
    bobbin_add_test(${folder} SOURCES ${sources} ${ARGN} LIBRARIES test_support LABELS library
        TIMEOUT 600)
    # Optimising the tests themselves would double their build time and prove nothing.
    target_compile_options(test_${folder} PRIVATE -O0)
endfunction()
