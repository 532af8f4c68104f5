# Cross-compiles with Debian's GCC for the triple BOBBIN_TARGET, such as arm-linux-gnueabihf.
# Programs for another processor run under qemu-user.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
set(CMAKE_SYSTEM_NAME Linux)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${BOBBIN_TARGET})
set(CMAKE_C_COMPILER ${BOBBIN_TARGET}-gcc)
find_program(CMAKE_CXX_COMPILER ${BOBBIN_TARGET}-g++)
if(NOT CMAKE_CXX_COMPILER)
    set(CMAKE_CXX_COMPILER NOTFOUND) # or CMake would take the host's
endif()
# The tests have atomics of one byte, for which GCC 12 calls a library on RISC-V.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "riscv64")
    set(CMAKE_C_STANDARD_LIBRARIES -latomic)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
    set(CMAKE_CROSSCOMPILING_EMULATOR env)
else()
    # Under qemu-user, the loader would also find the host's own 32-bit C library.
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "i686")
        set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
    endif()
    string(REPLACE i686 i386 processor ${CMAKE_SYSTEM_PROCESSOR})
    set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${processor} -L /usr/${BOBBIN_TARGET})
endif()
