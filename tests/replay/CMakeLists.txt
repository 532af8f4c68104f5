bobbin_add_test_folder()

# A stall is reported at once only where the process's threads can be counted.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_CROSSCOMPILING)
    return()
endif()
add_executable(replay_subject subject.c)
target_link_libraries(replay_subject PRIVATE bobbin::bobbin)

function(expect_output name seed scenario pattern)
    add_test(NAME replay_${name} COMMAND replay_subject ${scenario})
    set_tests_properties(replay_${name} PROPERTIES TIMEOUT 120 LABELS once
        ENVIRONMENT BOBBIN_REPLAY=${seed} PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()

expect_output(reports_a_stall 42 stuck
    "report -7: replay with seed 42: nothing can run.*promise \"forgotten\".*finished")
expect_output(waits_for_another_thread 42 late "^finished")
expect_output(goes_on_without_a_blocked_thread 42 blocked "blocked outside Bobbin.*finished")
expect_output(leaves_the_turn_with_a_thread_that_holds_up_nobody 42 alone "^finished")
expect_output(goes_on_without_it_while_another_computes 42 busy "blocked outside Bobbin.*finished")
expect_output(lets_another_thread_destroy_the_pool 42 destroyed "blocked outside Bobbin.*finished")
expect_output(refuses_too_large_a_seed 4294967296 stuck "report -4: .*BOBBIN_REPLAY must be")
expect_output(refuses_a_bad_seed 0x2A stuck "report -4: .*BOBBIN_REPLAY must be a whole number")
