# Bobbin inside other libraries. Each example is built only where its host is installed.
find_package(PkgConfig REQUIRED)

function(bobbin_add_host name)
    cmake_parse_arguments(PARSE_ARGV 1 HOST "" "" "PACKAGES;SOURCES;LIBRARIES;TEST")
    pkg_check_modules(HOST_${name} QUIET IMPORTED_TARGET ${HOST_PACKAGES})
    if(NOT HOST_${name}_FOUND)
        message(STATUS "Skipping the ${name} example: pkg-config does not find ${HOST_PACKAGES}")
        return()
    endif()
    add_executable(host_${name} ${HOST_SOURCES})
    target_link_libraries(host_${name} PRIVATE
        bobbin::bobbin ${HOST_LIBRARIES} PkgConfig::HOST_${name} m)
    if(BOBBIN_BUILD_TESTS)
        add_test(NAME host_${name} COMMAND ${HOST_TEST})
        set_tests_properties(host_${name} PROPERTIES
            LABELS hosts TIMEOUT 120 ENVIRONMENT "SDL_VIDEODRIVER=dummy;SDL_RENDER_DRIVER=software")
    endif()
endfunction()

bobbin_add_host(sdl2 PACKAGES sdl2>=2.0.18
    SOURCES sdl2/blob.c sdl2/check.c sdl2/draw.c sdl2/game.c sdl2/main.c
    TEST host_sdl2 --check)

# Its own executable is a file of several chunks that is sure to exist.
bobbin_add_host(libuv PACKAGES libuv SOURCES libuv.c libuv_driver.c
    TEST sh -c [[test "$("$0" "$0")" = "$(wc -l < "$0")" &&
                 counted=$("$0" --cancel "$0") && test -z "$counted"]]
         $<TARGET_FILE:host_libuv>)

bobbin_add_host(libjxl PACKAGES libjxl libjxl_threads SOURCES libjxl.c libjxl_runner.c contest.c
    TEST host_libjxl)

bobbin_add_host(fftw PACKAGES fftw3>=3.3.9 SOURCES fftw.c fftw_loop.c contest.c
    LIBRARIES fftw3_threads TEST host_fftw)
