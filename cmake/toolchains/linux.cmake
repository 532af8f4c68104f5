# Cross-compiles with Debian's GCC for the triple BOBBIN_TARGET, such as arm-linux-gnueabihf.
# Programs for another processor run under qemu-user.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
set(CMAKE_SYSTEM_NAME Linux)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${BOBBIN_TARGET})
set(CMAKE_C_COMPILER ${BOBBIN_TARGET}-gcc)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
    set(CMAKE_CROSSCOMPILING_EMULATOR env)
else()
    string(REPLACE i686 i386 processor ${CMAKE_SYSTEM_PROCESSOR})
    set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${processor} -L /usr/${BOBBIN_TARGET})
endif()
