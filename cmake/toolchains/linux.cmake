# Cross-compiles with Debian's GCC for the triple BOBBIN_TARGET, such as arm-linux-gnueabihf.
# Programs that this machine cannot run are run under qemu-user.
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
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "i686")
    # An x86-64 kernel runs these itself. Under QEMU 7.2, a thread that returns from a signal
    # handler gets the newest thread's thread-local variables.
    set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
    set(CMAKE_CROSSCOMPILING_EMULATOR env)
else()
    set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${BOBBIN_TARGET})
endif()
