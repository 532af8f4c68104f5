# bobbin_limit_exports(TARGET) makes a shared library export the public functions and nothing else.

# A DLL needs them listed. The list is read from the public headers, where each such declaration
# starts a line, so the headers need no mark that only some compilers know.
function(bobbin_write_module_definition path)
    file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/bobbin/*.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
    set(text "EXPORTS\n")
    foreach(header IN LISTS headers)
        file(READ ${header} source)
        string(REGEX MATCHALL "\n[a-z][a-z0-9_ *]*[ *]bobbin_[a-z0-9_]+\\(" declarations "${source}")
        list(FILTER declarations EXCLUDE REGEX "^\n(static|typedef) ")
        list(TRANSFORM declarations REPLACE "^.*[ *](bobbin_[a-z0-9_]+)\\($" "    \\1\n")
        string(APPEND text ${declarations})
    endforeach()
    file(CONFIGURE OUTPUT ${path} CONTENT "${text}")
endfunction()

function(bobbin_limit_exports target)
    if(WIN32)
        bobbin_write_module_definition(${CMAKE_CURRENT_BINARY_DIR}/bobbin.def)
        target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/bobbin.def)
    elseif(NOT APPLE) # there, every other symbol is static or hidden, and that is enough
        set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
        set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
        # Binding at load keeps the resolver, which saves every vector register, off small stacks.
        target_link_options(${target} PRIVATE
            "LINKER:--version-script,${exports}" LINKER:-z,now
            $<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)
    endif()
endfunction()
