bobbin_add_test_folder()
if(NOT WIN32 AND NOT BOBBIN_PORTABLE_POSIX)
    target_link_options(test_os PRIVATE
        LINKER:--wrap=sched_getaffinity,--wrap=munmap,--wrap=process_vm_readv)
endif()
