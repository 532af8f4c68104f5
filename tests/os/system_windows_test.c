/* What only the Windows back end has: wide text, thread names and released pages. */
#include "os/windows_api.h"
#include "support/test.h"

TEST(a_trace_file_named_in_the_environment_may_have_any_characters) {
    const char *folder = make_temporary_folder();
    char path[MAX_PATH];
    snprintf(path, sizeof path, "%s\\ü糸🧵.json", folder);
    set_environment("BOBBIN_TRACE", path);
    use_workers(1);
    set_environment("BOBBIN_TRACE", NULL);
    destroy_pool();

    wchar_t wide[MAX_PATH];
    swprintf(wide, MAX_PATH, L"%s\\ü糸🧵.json", folder);
    assert_true(DeleteFileW(wide));
    assert_true(RemoveDirectoryA(folder));
}

static bobbin_result tell_own_name_after_setting(void *name) {
    char read_back[OS_THREAD_NAME_SIZE];
    name_this_thread(name);
    os_thread_name(read_back);
    tell("%s", read_back);
    return bobbin_ok();
}

TEST(a_long_thread_name_is_cut_between_characters) {
    assert_ends(launch(AS_THREAD, tell_own_name_after_setting, "a🧵🧵🧵🧵"), BOBBIN_OK);
    assert_story("a🧵🧵🧵");
}

TEST(a_loop_has_no_descriptor) {
    assert_true(bobbin_loop_fd(world.loop) < 0);
    assert_report(ANY_STATUS, "bobbin_loop_fd");
}

/* On POSIX systems, the stress tests count what is mapped and unmapped. */
TEST(released_pages_are_no_longer_reserved) {
    const size_t size = os_page_size();
    destroy_pool();
    settle(); /* a thread that is starting could get the address */
    char *page = os_pages_reserve(size);
    assert_true(page && os_pages_commit(page, size));
    assert_int_not_equal(state_of_page(page), PAGE_UNMAPPED);
    os_pages_release(page, size);
    assert_int_equal(state_of_page(page), PAGE_UNMAPPED);
}
