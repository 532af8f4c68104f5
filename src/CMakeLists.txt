file(GLOB sources CONFIGURE_DEPENDS */*.c */*.S)

# The product is compiled as one unit: calls between files inline, and all but the public
# functions are static (see os/compiler.h). Nothing in it can be interposed, so position
# independence costs no indirection, and the static library can go into a plug-in too.
add_library(bobbin_objects OBJECT ${sources})
set_target_properties(bobbin_objects PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(bobbin_objects PRIVATE BOBBIN_ONE_UNIT)
target_compile_options(bobbin_objects PRIVATE $<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
# Fields that were just stored one by one must not be read back as a vector: the load would stall.
target_compile_options(bobbin_objects PRIVATE $<$<COMPILE_LANGUAGE:C>:-fno-tree-slp-vectorize>)
target_include_directories(bobbin_objects PRIVATE ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(bobbin_objects PRIVATE Threads::Threads PkgConfig::CK)

function(bobbin_add_library target kind exported_name)
    add_library(${target} ${kind} $<TARGET_OBJECTS:bobbin_objects>)
    add_library(bobbin::${exported_name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME bobbin EXPORT_NAME ${exported_name})
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${target} PUBLIC Threads::Threads PRIVATE m)
endfunction()

bobbin_add_library(bobbin STATIC bobbin)

bobbin_add_library(bobbin_shared SHARED shared)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(bobbin_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})
# Binding at load keeps the resolver, which saves every vector register, off small stacks.
target_link_options(bobbin_shared PRIVATE
    "LINKER:--version-script=${exports}" LINKER:--as-needed LINKER:-z,now)
if(NOT BOBBIN_INSTALL)
    set_target_properties(bobbin_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# The same source, file by file, with its insides visible and the hooks of base/testing.h.
if(BOBBIN_BUILD_TESTS)
    add_library(bobbin_testing STATIC ${sources})
    target_compile_definitions(bobbin_testing PUBLIC BOBBIN_TESTING
        $<$<BOOL:${BOBBIN_CHAOS}>:BOBBIN_CHAOS>)
    target_include_directories(bobbin_testing PUBLIC ${PROJECT_SOURCE_DIR}/include .)
    target_link_libraries(bobbin_testing PUBLIC Threads::Threads PkgConfig::CK m)
endif()
