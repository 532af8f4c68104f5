# Compiler flags for Bobbin's own targets. None of these reaches a project that uses Bobbin.
option(BOBBIN_WERROR "Treat warnings as errors" OFF)
option(BOBBIN_UCONTEXT "Switch stacks with ucontext, even where there is assembly" OFF)
option(BOBBIN_PORTABLE_POSIX "On Linux, use the back end of macOS and the BSDs" OFF)
option(BOBBIN_COMPILER_ATOMICS "Use the compiler's atomics, even where Concurrency Kit fits" OFF)
option(BOBBIN_CHAOS "Disturb threads between atomic steps, in the tests' library" OFF)
set(BOBBIN_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=: thread, or address,undefined")

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

if(CMAKE_C_COMPILER_ID STREQUAL "MSVC")
    message(FATAL_ERROR "Build Bobbin with the clang-cl that comes with Visual Studio "
        "(cmake -T ClangCL). Microsoft's compiler can then use the library.")
endif()

if(WIN32)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
    add_compile_definitions(_GNU_SOURCE)
endif()
if(CMAKE_SIZEOF_VOID_P EQUAL 4) # or a file could not pass 2 GiB
    add_compile_definitions(_FILE_OFFSET_BITS=64)
endif()
# To clang-cl, -Wall means every warning that there is.
add_compile_options($<IF:$<BOOL:${MSVC}>,/W4,-Wall> -Wextra -Wconversion -Wshadow
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
    # Recent versions apply a rule of C++20 to C, where enumerators are plain integer constants.
    add_compile_options(-Wno-enum-enum-conversion -Wno-enum-float-conversion)
endif()
if(MSVC)
    # In Microsoft's ABI every enumeration is signed.
    add_compile_options(-Wno-sign-compare -Wno-sign-conversion)
endif()
if(WIN32)
    # MinGW's isnan and isfinite convert their argument to float, in a branch that is not taken.
    add_compile_options(-Wno-float-conversion)
endif()
foreach(choice BOBBIN_UCONTEXT BOBBIN_PORTABLE_POSIX)
    if(${choice})
        add_compile_definitions(${choice})
    endif()
endforeach()
if(BOBBIN_WERROR)
    add_compile_options(-Werror)
endif()
if(BOBBIN_SANITIZE)
    add_compile_options(-fsanitize=${BOBBIN_SANITIZE} -fno-sanitize-recover=all
        -fno-omit-frame-pointer -g)
    add_link_options(-fsanitize=${BOBBIN_SANITIZE})
endif()
