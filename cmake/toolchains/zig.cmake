# Cross-compiles with Zig's Clang, which has the C headers of macOS and the BSDs. BOBBIN_TARGET is
# a target of Zig's, such as aarch64-macos. What it builds cannot run here.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${BOBBIN_TARGET})
if(BOBBIN_TARGET MATCHES macos)
    set(CMAKE_SYSTEM_NAME Darwin)
    set(CMAKE_INSTALL_NAME_TOOL true) # nothing is installed
elseif(BOBBIN_TARGET MATCHES freebsd)
    set(CMAKE_SYSTEM_NAME FreeBSD)
else()
    set(CMAKE_SYSTEM_NAME NetBSD)
endif()

set(CMAKE_C_COMPILER zig cc -target ${BOBBIN_TARGET})
set(CMAKE_ASM_COMPILER zig cc -target ${BOBBIN_TARGET})
set(CMAKE_CXX_COMPILER NOTFOUND) # Zig would first spend minutes on building libc++
set(CMAKE_C_ARCHIVE_CREATE "zig ar qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
