bobbin_add_test_folder()
target_link_options(test_os PRIVATE
    LINKER:--wrap=sched_getaffinity,--wrap=munmap,--wrap=process_vm_readv)
