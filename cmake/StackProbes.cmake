# Sets bobbin_stack_probe_flag and bobbin_stack_probe_option, the one flag that Bobbin passes on to
# the code that uses it. Without stack probes, a frame that is larger than a stack's guard pages can
# step over them into another stack. Compilers for Windows and macOS probe by default.
include(CheckCCompilerFlag)

option(BOBBIN_STACK_PROBES "Pass -fstack-clash-protection to the code that uses Bobbin" ON)

set(bobbin_stack_probe_flag "")
set(bobbin_stack_probe_option "")
if(NOT BOBBIN_STACK_PROBES OR WIN32 OR APPLE)
    return()
endif()
check_c_compiler_flag("-Werror -fstack-clash-protection" BOBBIN_HAS_STACK_PROBES)
if(NOT BOBBIN_HAS_STACK_PROBES)
    return()
endif()

# The user may have another compiler. Clang has the flag for only some processors.
set(compilers GNU)
if(CMAKE_C_COMPILER_ID STREQUAL "Clang" OR CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|i.86)$")
    set(compilers GNU,Clang)
endif()
set(has_flag "$<OR:$<COMPILE_LANG_AND_ID:C,${compilers}>,$<COMPILE_LANG_AND_ID:CXX,${compilers}>>")
set(wants_flag "$<NOT:$<BOOL:$<TARGET_PROPERTY:BOBBIN_NO_STACK_PROBES>>>")
set(bobbin_stack_probe_flag -fstack-clash-protection)
set(bobbin_stack_probe_option "$<$<AND:${has_flag},${wants_flag}>:${bobbin_stack_probe_flag}>")
