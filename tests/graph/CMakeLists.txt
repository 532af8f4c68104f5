bobbin_add_test_folder()
