# What the library needs: the system's threads, and atomics. It uses only the inline parts of
# Concurrency Kit, so a program that links Bobbin needs neither its headers nor its library.
find_package(Threads REQUIRED)
# Without pkg-config, this still defines pkg_check_modules, which then finds nothing.
find_package(PkgConfig QUIET)
if(NOT MSVC)
    enable_language(ASM)
endif()

if(WIN32)
    set(bobbin_system_libraries ws2_32)
else()
    set(bobbin_system_libraries m)
endif()

# src/base/atomic_choice.h decides whether Concurrency Kit is right for the target. This only says
# where to look for it, and reports the choice.
add_library(bobbin_atomics INTERFACE)
set(uses_ck FALSE)
if(NOT BOBBIN_COMPILER_ATOMICS)
    pkg_check_modules(CK QUIET ck)
    # A cross-compiler must not be given the host's own headers.
    list(REMOVE_ITEM CK_INCLUDE_DIRS /usr/include)
    file(CONFIGURE OUTPUT atomics.c CONTENT [[
#include "base/atomic.h"
#ifndef ATOMICS_FROM_CK
#error "Concurrency Kit is missing, or was configured for another processor."
#endif
int main(void) { return 0; }
]])
    try_compile(BOBBIN_CK_FITS ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR}/atomics.c
        CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/src;${CK_INCLUDE_DIRS}")
    set(uses_ck ${BOBBIN_CK_FITS})
endif()
if(BOBBIN_SANITIZE)
    message(STATUS "Bobbin's atomics: the compiler's, which the sanitizers can follow")
elseif(uses_ck)
    message(STATUS "Bobbin's atomics: Concurrency Kit")
elseif(BOBBIN_COMPILER_ATOMICS)
    message(STATUS "Bobbin's atomics: the compiler's, as BOBBIN_COMPILER_ATOMICS asks")
else()
    message(STATUS "Bobbin's atomics: the compiler's, as no Concurrency Kit fits this target")
endif()
if(uses_ck)
    target_include_directories(bobbin_atomics SYSTEM INTERFACE ${CK_INCLUDE_DIRS})
else()
    target_compile_definitions(bobbin_atomics INTERFACE BOBBIN_COMPILER_ATOMICS)
endif()
