# Builds the libraries that the tests and the command need, for a target with no packages of them.
# tools/dev/test-sources unpacks their source into the folder BOBBIN_TEST_SOURCES.

function(bobbin_add_foreign_library name headers)
    add_library(foreign_${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
    add_library(PkgConfig::${name} ALIAS foreign_${name})
    target_include_directories(foreign_${name} SYSTEM PUBLIC ${headers})
    set_target_properties(foreign_${name} PROPERTIES COMPILE_OPTIONS -w C_EXTENSIONS ON)
endfunction()

bobbin_add_foreign_library(CMOCKA
    ${BOBBIN_TEST_SOURCES}/cmocka/include ${BOBBIN_TEST_SOURCES}/cmocka/src/cmocka.c)
target_compile_definitions(foreign_CMOCKA PRIVATE
    HAVE_INTTYPES_H HAVE_SIGNAL_H HAVE_STRINGS_H HAVE_GCC_THREAD_LOCAL_STORAGE)

file(GLOB yajl_sources ${BOBBIN_TEST_SOURCES}/yajl/src/*.c)
list(FILTER yajl_sources EXCLUDE REGEX "version.c$")
bobbin_add_foreign_library(YAJL ${BOBBIN_TEST_SOURCES}/yajl/include ${yajl_sources})

if(BOBBIN_BUILD_TOOLS)
    set(deflate ${BOBBIN_TEST_SOURCES}/libdeflate)
    set(zlib ${BOBBIN_TEST_SOURCES}/zlib)
    file(GLOB codec_sources ${deflate}/lib/*.c ${deflate}/lib/*/*.c ${zlib}/*.c)
    list(FILTER codec_sources EXCLUDE REGEX "/zlib/gz[a-z]*.c$")
    bobbin_add_foreign_library(GZIP_CODECS "${deflate};${zlib}" ${codec_sources})
    # zlib 1.2 takes macOS for the classic Mac OS, and defines fdopen away unless it is a macro.
    target_compile_definitions(foreign_GZIP_CODECS PRIVATE fdopen=fdopen)
endif()
