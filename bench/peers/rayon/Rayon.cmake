# Rayon, built offline from the crates that Debian's librust-rayon-dev installs.
set(BOBBIN_BENCH_CRATES /usr/share/cargo/registry CACHE PATH "A folder of crates that has Rayon")
find_program(BOBBIN_BENCH_CARGO cargo)
file(GLOB rayon_crate ${BOBBIN_BENCH_CRATES}/rayon-1.*)
if(NOT rayon_crate OR NOT BOBBIN_BENCH_CARGO OR rayon IN_LIST BOBBIN_BENCH_WITHOUT)
    return()
endif()
execute_process(COMMAND ${BOBBIN_BENCH_CARGO} --version
    OUTPUT_VARIABLE cargo_version RESULT_VARIABLE failed ERROR_QUIET)
if(NOT failed STREQUAL 0)
    return()
endif()
string(REGEX MATCH "[0-9]+\\.[0-9]+" cargo_version "${cargo_version}")
string(REGEX MATCH "[0-9.]+$" rayon_version "${rayon_crate}")

# Cargo writes beside the manifest, so it gets a copy. Its home is there too, so that the user's
# settings do not change the flags.
set(crate ${CMAKE_CURRENT_BINARY_DIR}/rayon)
set(rayon_library ${crate}/release/libbench_rayon.a)
foreach(file Cargo.toml lib.rs recursion.rs)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/${file} ${crate}/${file} COPYONLY)
endforeach()
file(CONFIGURE OUTPUT ${crate}/config.toml CONTENT [[
source.crates-io.replace-with = "installed"
source.installed.directory = "@BOBBIN_BENCH_CRATES@"
]] @ONLY)
add_custom_command(OUTPUT ${rayon_library}
    COMMAND ${CMAKE_COMMAND} -E env CARGO_HOME=${crate}
        ${BOBBIN_BENCH_CARGO} build --quiet --offline --release --target-dir ${crate}
    DEPENDS ${crate}/Cargo.toml ${crate}/lib.rs ${crate}/recursion.rs
    WORKING_DIRECTORY ${crate} VERBATIM)

bench_add_peer(rayon SOURCES peers/rayon/entries.c ${rayon_library}
    LIBRARIES ${rayon_library} ${CMAKE_DL_LIBS} m
    AS "Rayon ${rayon_version} (Cargo ${cargo_version})")
