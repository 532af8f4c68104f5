include(CheckSymbolExists)
include(${PROJECT_SOURCE_DIR}/cmake/Exports.cmake)

# The files for Windows come last, so that the macros of <windows.h> reach no other file.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
file(GLOB windows_sources os/windows*.c)
list(REMOVE_ITEM sources ${windows_sources})
list(APPEND sources ${windows_sources})

if(MSVC)
    # clang-cl assembles such a file, but CMake knows no way to ask it to.
    set(assembled ${CMAKE_CURRENT_BINARY_DIR}/machine_win64.obj)
    add_custom_command(OUTPUT ${assembled} DEPENDS os/machine_win64.S VERBATIM
        COMMAND ${CMAKE_C_COMPILER} /c /I${CMAKE_CURRENT_SOURCE_DIR} /Fo${assembled}
            -- ${CMAKE_CURRENT_SOURCE_DIR}/os/machine_win64.S)
    add_custom_target(bobbin_assembly DEPENDS ${assembled})
else()
    file(GLOB assembly CONFIGURE_DEPENDS */*.S)
    list(APPEND sources ${assembly})
endif()

# The product is compiled as one unit: calls between files inline, and all but the public
# functions are static (see os/compiler.h). Nothing in it can be interposed, so position
# independence costs no indirection, and the static library can go into a plug-in too.
function(bobbin_add_objects target)
    add_library(${target} OBJECT ${sources})
    set_target_properties(${target} PROPERTIES
        UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON)
    target_compile_definitions(${target} PRIVATE BOBBIN_ONE_UNIT)
    if(NOT WIN32 AND NOT APPLE)
        target_compile_options(${target} PRIVATE
            $<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
    endif()
    # Fields that were just stored one by one must not be read back as a vector: that would stall.
    if(MSVC)
        target_compile_options(${target} PRIVATE /clang:-fno-slp-vectorize)
        add_dependencies(${target} bobbin_assembly)
    else()
        target_compile_options(${target} PRIVATE
            $<$<COMPILE_LANGUAGE:C>:-fno-tree-slp-vectorize>)
    endif()
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include .)
    target_link_libraries(${target} PRIVATE Threads::Threads bobbin_atomics)
endfunction()

function(bobbin_add_library target kind objects exported_name)
    add_library(${target} ${kind} $<TARGET_OBJECTS:${objects}> ${assembled})
    add_library(bobbin::${exported_name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME bobbin EXPORT_NAME ${exported_name})
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_compile_options(${target} INTERFACE ${bobbin_stack_probe_option})
    target_link_libraries(${target} PUBLIC Threads::Threads PRIVATE ${bobbin_system_libraries})
    set_property(GLOBAL APPEND PROPERTY bobbin_libraries ${target})
endfunction()

bobbin_add_objects(bobbin_objects)

# With the initial-exec model, a thread-local variable costs no call and spills no register. But a
# module that uses it must fit all of its thread-local data into the few bytes that glibc reserves
# for dlopen, and musl reserves none. That suits libbobbin.so, but not a plug-in that contains
# Bobbin, so libbobbin.a has the general model. libbobbin_exe.a has the fastest, local-exec, which
# works only in an executable. bobbin::bobbin chooses by the type of the target being linked.
check_symbol_exists(__GLIBC__ stdlib.h BOBBIN_HAS_GLIBC)
if(BOBBIN_HAS_GLIBC)
    target_compile_options(bobbin_objects PRIVATE $<$<COMPILE_LANGUAGE:C>:-ftls-model=initial-exec>)
    bobbin_add_objects(bobbin_exe_objects)
    set_target_properties(bobbin_exe_objects PROPERTIES
        POSITION_INDEPENDENT_CODE OFF EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(bobbin_exe_objects PRIVATE $<$<COMPILE_LANGUAGE:C>:-fPIE>)
    bobbin_add_library(bobbin_static_exe STATIC bobbin_exe_objects static_exe)
    set_target_properties(bobbin_static_exe PROPERTIES OUTPUT_NAME bobbin_exe)
    bobbin_add_objects(bobbin_general_objects)
    set_target_properties(bobbin_general_objects PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    bobbin_add_library(bobbin STATIC bobbin_general_objects static)

    add_library(bobbin_either INTERFACE)
    add_library(bobbin::bobbin ALIAS bobbin_either)
    set_target_properties(bobbin_either PROPERTIES EXPORT_NAME bobbin)
    set(is_executable "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
    target_link_libraries(bobbin_either INTERFACE
        $<${is_executable}:$<TARGET_NAME:bobbin_static_exe>>
        $<$<NOT:${is_executable}>:$<TARGET_NAME:bobbin>>)
    set_property(GLOBAL APPEND PROPERTY bobbin_libraries bobbin_either)
else()
    bobbin_add_library(bobbin STATIC bobbin_objects bobbin)
endif()
if(MSVC) # bobbin.lib is the DLL's import library
    set_target_properties(bobbin PROPERTIES OUTPUT_NAME bobbin_static)
endif()

bobbin_add_library(bobbin_shared SHARED bobbin_objects shared)
set_target_properties(bobbin_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(WIN32) # the same name from every compiler
    set_target_properties(bobbin_shared PROPERTIES PREFIX "")
endif()
bobbin_limit_exports(bobbin_shared)
if(NOT BOBBIN_INSTALL)
    # Only what the parent project links is built.
    get_property(built DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
    set_target_properties(${built} PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# The same source, file by file, with its insides visible and the hooks of base/testing.h.
if(BOBBIN_BUILD_TESTS)
    add_library(bobbin_testing STATIC ${sources} ${assembled})
    target_compile_definitions(bobbin_testing PUBLIC BOBBIN_TESTING
        $<$<BOOL:${BOBBIN_CHAOS}>:BOBBIN_CHAOS>)
    target_include_directories(bobbin_testing PUBLIC ${PROJECT_SOURCE_DIR}/include .)
    target_link_libraries(bobbin_testing PUBLIC Threads::Threads bobbin_atomics ${bobbin_system_libraries})
endif()
