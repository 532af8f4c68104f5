file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(bobbin_mesh STATIC ${sources})
target_link_libraries(bobbin_mesh PUBLIC bobbin_tool_common m PRIVATE bobbin_gzip
    $<$<PLATFORM_ID:Darwin>:iconv>)
# Fused multiply-adds would make results differ between machines, and errno makes sqrt a call.
target_compile_options(bobbin_mesh PRIVATE -ffp-contract=off -fno-math-errno)
