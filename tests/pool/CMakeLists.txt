bobbin_add_test_folder()

add_executable(outside_main outside_main.c)
target_link_libraries(outside_main PRIVATE bobbin::bobbin)
add_test(NAME outside_main COMMAND outside_main)
set_tests_properties(outside_main PROPERTIES TIMEOUT 60 LABELS library)
