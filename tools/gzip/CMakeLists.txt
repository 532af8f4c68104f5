if(NOT TARGET PkgConfig::GZIP_CODECS)
    pkg_check_modules(GZIP_CODECS REQUIRED IMPORTED_TARGET libdeflate zlib)
endif()

add_library(bobbin_gzip STATIC
    batch.c block.c command.c compress.c decompress.c file.c inputs.c listing.c member.c names.c
    scan.c source.c splice.c transfer.c)
target_link_libraries(bobbin_gzip PUBLIC bobbin_tool_common PkgConfig::GZIP_CODECS)
