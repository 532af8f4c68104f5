bobbin_add_test(bench_verdict SOURCES verdict_test.c LIBRARIES bench_driver LABELS bench)
bobbin_add_test(bench_tables SOURCES tables_test.c LIBRARIES bench_driver LABELS bench)

# A peer that gets every answer wrong, to show that the checks can fail.
add_executable(bench_wrong_peer wrong_peer.c)
target_link_libraries(bench_wrong_peer PRIVATE bench_harness)

add_test(NAME bench_smoke COMMAND ${CMAKE_COMMAND}
    -DBENCH=$<TARGET_FILE:bobbin-bench> -DWRONG_PEER=$<TARGET_FILE:bench_wrong_peer>
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/smoke -P ${CMAKE_CURRENT_SOURCE_DIR}/smoke.cmake)
add_test(NAME bench_compatibility COMMAND ${CMAKE_COMMAND} -DBENCH=$<TARGET_FILE:bobbin-bench>
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/compatibility
    -P ${CMAKE_CURRENT_SOURCE_DIR}/compatibility.cmake)
set_tests_properties(bench_smoke bench_compatibility PROPERTIES TIMEOUT 300 LABELS bench)
