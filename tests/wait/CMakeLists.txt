bobbin_add_test_folder()
target_sources(test_wait PRIVATE calls.c)
