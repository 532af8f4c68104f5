if(WIN32)
    include(CheckLanguage)
    check_language(CXX)
    if(NOT CMAKE_CXX_COMPILER)
        message(STATUS "Skipping the tests of inspection: on Windows they need a C++ compiler")
        return()
    endif()
    enable_language(CXX)
    bobbin_add_test_folder(cycles.c dumping.c matches_windows.cpp)
else()
    bobbin_add_test_folder(cycles.c dumping.c matches_posix.c)
endif()
target_link_options(test_inspect PRIVATE LINKER:--wrap=peek_bytes)

# Traces are read back by a JSON parser that is not ours.
if(NOT CMAKE_CROSSCOMPILING)
    pkg_check_modules(YAJL QUIET IMPORTED_TARGET yajl)
endif()
if(TARGET PkgConfig::YAJL)
    bobbin_add_test(trace SOURCES trace/reader.c trace/content_test.c trace/session_test.c
        trace/profiling_test.c
        LIBRARIES test_support PkgConfig::YAJL LABELS library TIMEOUT 600)
    target_compile_options(test_trace PRIVATE -O0)
    if(WIN32 AND CMAKE_C_COMPILER_ID STREQUAL "Clang")
        message(STATUS "Leaving out the test of a failing fclose: LLD cannot wrap a DLL's function")
    else()
        target_compile_definitions(test_trace PRIVATE WRAPS_FCLOSE)
        target_link_options(test_trace PRIVATE LINKER:--wrap=fclose)
    endif()
else()
    message(STATUS "The test trace is left out: yajl was not found for this target")
endif()

# A user's program on the real library, looked at from outside.
find_program(BOBBIN_gdb gdb)
find_program(BOBBIN_python3 python3)
if(BOBBIN_SANITIZE OR CMAKE_CROSSCOMPILING OR NOT BOBBIN_gdb OR NOT BOBBIN_python3)
    return()
endif()
add_executable(inspect_subject subject.c)
target_link_libraries(inspect_subject PRIVATE bobbin::bobbin)
target_compile_options(inspect_subject PRIVATE -O0 -g)
add_test(NAME inspect_from_outside COMMAND ${BOBBIN_python3}
    ${CMAKE_CURRENT_SOURCE_DIR}/from_outside.py ${BOBBIN_gdb} $<TARGET_FILE:inspect_subject>)
set_tests_properties(inspect_from_outside PROPERTIES TIMEOUT 120 LABELS once)

if(NOT BOBBIN_UCONTEXT AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
    add_executable(inspect_gdb_subject gdb_subject.c)
    target_link_libraries(inspect_gdb_subject PRIVATE bobbin::shared)
    target_compile_options(inspect_gdb_subject PRIVATE -O0 -g)
    add_test(NAME inspect_gdb_script COMMAND ${BOBBIN_python3}
        ${CMAKE_CURRENT_SOURCE_DIR}/gdb_script.py ${BOBBIN_gdb} ${CMAKE_STRIP}
        ${PROJECT_SOURCE_DIR}/tools/gdb/bobbin-gdb.py $<TARGET_SONAME_FILE:bobbin_shared>
        $<TARGET_FILE:inspect_gdb_subject>)
    set_tests_properties(inspect_gdb_script PROPERTIES TIMEOUT 240 LABELS once)
endif()
