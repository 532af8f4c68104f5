bobbin_add_test_folder()
target_include_directories(test_watch PRIVATE ${PROJECT_SOURCE_DIR}/examples)
