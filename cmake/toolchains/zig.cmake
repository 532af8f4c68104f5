# Cross-compiles with Zig's Clang, which has the C headers of macOS and the BSDs. BOBBIN_TARGET is
# a target of Zig's, such as aarch64-macos. What it builds cannot run here.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${BOBBIN_TARGET})
if(BOBBIN_TARGET MATCHES macos)
    set(CMAKE_SYSTEM_NAME Darwin)
    set(CMAKE_INSTALL_NAME_TOOL true) # nothing is installed
    # Every macOS has libiconv. Zig has its header, but nothing that describes it to the linker.
    file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/libiconv.tbd CONTENT [[
--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '/usr/lib/libiconv.2.dylib'
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ _iconv, _iconv_close, _iconv_open ]
...
]])
    set(CMAKE_EXE_LINKER_FLAGS_INIT -L${CMAKE_BINARY_DIR})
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
