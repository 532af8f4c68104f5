include(${PROJECT_SOURCE_DIR}/cmake/Exports.cmake)

# The files for Windows come last, so that the macros of <windows.h> reach no other file.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
file(GLOB windows_sources os/windows*.c)
list(REMOVE_ITEM sources ${windows_sources})
list(APPEND sources ${windows_sources})

if(MSVC)
    # clang-cl assembles such a file, but CMake knows no way to ask it to.
    set(assembled ${CMAKE_CURRENT_BINARY_DIR}/machine_win64.obj)
    add_custom_command(OUTPUT ${assembled} DEPENDS fiber/machine_win64.S VERBATIM
        COMMAND ${CMAKE_C_COMPILER} /c /I${CMAKE_CURRENT_SOURCE_DIR} /Fo${assembled}
            -- ${CMAKE_CURRENT_SOURCE_DIR}/fiber/machine_win64.S)
    add_custom_target(bobbin_assembly DEPENDS ${assembled})
else()
    file(GLOB assembly CONFIGURE_DEPENDS */*.S)
    list(APPEND sources ${assembly})
endif()

# The product is compiled as one unit: calls between files inline, and all but the public
# functions are static (see os/compiler.h). Nothing in it can be interposed, so position
# independence costs no indirection, and the static library can go into a plug-in too.
add_library(bobbin_objects OBJECT ${sources})
set_target_properties(bobbin_objects PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(bobbin_objects PRIVATE BOBBIN_ONE_UNIT)
if(NOT WIN32 AND NOT APPLE)
    target_compile_options(bobbin_objects PRIVATE
        $<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
endif()
# Fields that were just stored one by one must not be read back as a vector: the load would stall.
if(MSVC)
    target_compile_options(bobbin_objects PRIVATE /clang:-fno-slp-vectorize)
    add_dependencies(bobbin_objects bobbin_assembly)
else()
    target_compile_options(bobbin_objects PRIVATE $<$<COMPILE_LANGUAGE:C>:-fno-tree-slp-vectorize>)
endif()
target_include_directories(bobbin_objects PRIVATE ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(bobbin_objects PRIVATE Threads::Threads bobbin_atomics)

function(bobbin_add_library target kind exported_name)
    add_library(${target} ${kind} $<TARGET_OBJECTS:bobbin_objects> ${assembled})
    add_library(bobbin::${exported_name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME bobbin EXPORT_NAME ${exported_name})
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${target} PUBLIC Threads::Threads PRIVATE ${bobbin_system_libraries})
endfunction()

bobbin_add_library(bobbin STATIC bobbin)
if(MSVC) # bobbin.lib is the DLL's import library
    set_target_properties(bobbin PROPERTIES OUTPUT_NAME bobbin_static)
endif()

bobbin_add_library(bobbin_shared SHARED shared)
set_target_properties(bobbin_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(WIN32) # the same name from every compiler
    set_target_properties(bobbin_shared PROPERTIES PREFIX "")
endif()
bobbin_limit_exports(bobbin_shared)
if(NOT BOBBIN_INSTALL)
    set_target_properties(bobbin_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# The same source, file by file, with its insides visible and the hooks of base/testing.h.
if(BOBBIN_BUILD_TESTS)
    add_library(bobbin_testing STATIC ${sources} ${assembled})
    target_compile_definitions(bobbin_testing PUBLIC BOBBIN_TESTING
        $<$<BOOL:${BOBBIN_CHAOS}>:BOBBIN_CHAOS>)
    target_include_directories(bobbin_testing PUBLIC ${PROJECT_SOURCE_DIR}/include .)
    target_link_libraries(bobbin_testing PUBLIC Threads::Threads bobbin_atomics ${bobbin_system_libraries})
endif()
