set(mesh_folder ${PROJECT_SOURCE_DIR}/../shared/meshes)

add_library(mesh_checks STATIC harness.c checks.c)
target_link_libraries(mesh_checks PUBLIC bobbin_mesh PkgConfig::CMOCKA)
target_compile_options(mesh_checks INTERFACE -O0) # optimising the tests would only take time
if(BOBBIN_SANITIZE OR CMAKE_CROSSCOMPILING)
    target_compile_definitions(mesh_checks INTERFACE SLOW_BUILD)
endif()

foreach(name number detect obj stl ply geometry flaws carry shading check glb robustness public_files)
    bobbin_add_test(mesh_${name} SOURCES ${name}_test.c LIBRARIES mesh_checks LABELS tools mesh)
endforeach()
target_compile_definitions(test_mesh_public_files PRIVATE MESH_FOLDER="${mesh_folder}")
target_link_options(test_mesh_robustness PRIVATE LINKER:--wrap=reallocate_items)
foreach(name command materials)
    bobbin_add_test(mesh_${name} SOURCES ${name}_test.c LIBRARIES tool_test_shell LABELS tools mesh)
endforeach()

# A locale with a decimal comma. localedef complains of the parts that are missing, and goes on.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/comma.txt
    "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n")
execute_process(COMMAND localedef -c -i comma.txt ./comma
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} OUTPUT_QUIET ERROR_QUIET)
set_tests_properties(mesh_number PROPERTIES ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

foreach(peer assimp admesh)
    add_test(NAME mesh_${peer} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${peer}_test.sh
        $<TARGET_FILE:bobbin_command> ${mesh_folder})
    set_tests_properties(mesh_${peer} PROPERTIES
        LABELS "tools;mesh;once" SKIP_RETURN_CODE 77 TIMEOUT 120)
endforeach()

option(BOBBIN_FUZZ "Build the mesh readers' libFuzzer targets (needs Clang)" OFF)
if(NOT BOBBIN_FUZZ)
    # Compiled all the same, so that it cannot rot and the linter knows its flags.
    add_library(mesh_fuzz_source OBJECT fuzz.c)
    target_compile_definitions(mesh_fuzz_source PRIVATE FUZZED_FORMAT=FORMAT_OBJ)
    target_link_libraries(mesh_fuzz_source PRIVATE bobbin_mesh)
    return()
endif()
if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "BOBBIN_FUZZ needs Clang: configure with -DCMAKE_C_COMPILER=clang")
endif()

target_compile_options(bobbin_mesh PRIVATE -fsanitize=fuzzer-no-link)
target_link_options(bobbin_mesh INTERFACE -fsanitize=fuzzer-no-link)
add_custom_target(fuzzers)
foreach(format obj stl ply)
    string(TOUPPER ${format} upper)
    add_executable(fuzz_${format} fuzz.c harness.c)
    target_compile_definitions(fuzz_${format} PRIVATE FUZZED_FORMAT=FORMAT_${upper})
    target_link_libraries(fuzz_${format} PRIVATE bobbin_mesh)
    target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${format})

    # The same inputs every time: the seeds in a fixed order, no corpus from earlier runs, and
    # neither hints from comparisons, which see addresses, nor reruns in search of a leak, which
    # depend on timing. Leaks are still reported at exit. tools/dev/fuzz is the random run.
    file(GLOB seeds CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} seeds/${format}/*)
    list(JOIN seeds , seeds)
    add_test(NAME fuzz_${format} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND fuzz_${format} -seed=1 -runs=20000 -seed_inputs=${seeds} -use_cmp=0 -detect_leaks=0
            -max_len=2048 -timeout=20 -malloc_limit_mb=64 -dict=seeds/words.dict
            -artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/)
    set_tests_properties(fuzz_${format} PROPERTIES LABELS fuzz TIMEOUT 300)
endforeach()
