/* What only the Windows back end has: job limits, affinity, wide text and thread names. */
#include "os/windows_api.h"
#include "support/test.h"

static unsigned cpus_of_64_under(uint32_t flags, uint32_t rate) {
    return windows_job_cpu_limit((struct windows_job_rate){flags, rate}, 64);
}

/* Wine has no rate control, so the job's answer is supplied. */
TEST(a_jobs_cap_is_a_share_of_the_machine_rounded_up) {
    enum { ENABLED = 1, BY_WEIGHT = 2, HARD_CAP = 4, RANGE = 0x10 };
    assert_int_equal(cpus_of_64_under(ENABLED | HARD_CAP, 2500), 16);
    assert_int_equal(cpus_of_64_under(ENABLED | HARD_CAP, 2501), 17);
    assert_int_equal(cpus_of_64_under(ENABLED | HARD_CAP, 1), 1);
    assert_int_equal(cpus_of_64_under(ENABLED | RANGE, 5000U << 16 | 100), 32);
    assert_int_equal(cpus_of_64_under(ENABLED | BY_WEIGHT, 5), 64);
    assert_int_equal(cpus_of_64_under(HARD_CAP, 2500), 64);
}

TEST(the_cpu_count_follows_the_affinity_of_the_process) {
    DWORD_PTR own, system;
    assert_true(GetProcessAffinityMask(GetCurrentProcess(), &own, &system));
    assert_true(SetProcessAffinityMask(GetCurrentProcess(), own & (0 - own)));
    const unsigned confined = bobbin_cpu_count();
    assert_true(SetProcessAffinityMask(GetCurrentProcess(), own));
    assert_int_equal(confined, 1);
    assert_true(bobbin_cpu_count() >= (unsigned)__builtin_popcountll(own));
}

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
