/* bobbin_dump is safe whatever the names, and whatever other threads do or hold. */
#include "inspect/dumping.h"
#include "inspect/snapshot.h"
#include "task/complete.h"

TEST(a_name_cannot_send_control_characters_through_the_dump) {
    bobbin_task task = bobbin_promise(
        world.pool, WITH(.name = "é\x1b[2J\n\"\xc2\x9b\x9b\xe2\x80\xae\xe2\x80\xac"));
    assert_non_null(strstr(dump(), "\"é\\u001b[2J\\u000a\\\"\\u009b\\ufffd\\u202e\\u202c\""));
    bobbin_release(task);
}

TEST(a_name_is_read_up_to_the_end_of_its_page_and_a_long_one_is_cut) {
    const size_t page = os_page_size();
    char *pages = os_pages_reserve(3 * page);
    assert_true(os_pages_commit(pages, 2 * page));
    memset(pages, 'x', 2 * page - 1);
    assert_true(
        os_pages_guard(pages + 2 * page, page, &(enum os_guard_method){OS_GUARD_BY_PROTECTION}));
    bobbin_task across = bobbin_promise(world.pool, WITH(.name = pages + page - 5));
    bobbin_task last = bobbin_promise(world.pool, WITH(.name = pages + 2 * page - 4));
    assert_dump("\"x{63}\"");
    assert_dump("\"xxx\"");
    bobbin_release(across);
    bobbin_release(last);
    wait_for_no_tasks();
    os_pages_release(pages, 3 * page);
}

TEST(the_dump_of_a_deep_tree_neither_recurses_nor_runs_off_the_page) {
    const size_t depth = 100 + scaled(50000);
    bobbin_task *groups = calloc(depth + 1, sizeof *groups);
    for (size_t index = 1; index <= depth; index++)
        groups[index] = bobbin_group(world.pool, WITH(.group = groups[index - 1]));
    char last_line[100];
    snprintf(last_line, sizeof last_line, "\n%64s#%zu group", "", depth);
    assert_non_null(strstr(dump(), last_line));
    for (size_t index = 1; index <= depth; index++)
        bobbin_release(groups[index]);
    free(groups);
}

TEST(the_dump_needs_no_lock_and_no_heap_and_changes_nothing) {
    bobbin_task task = bobbin_promise(world.pool, WITH(.name = "locked"));
    const uint64_t locked = task_lock(task, IF_LIVE, 0);
    struct os_mutex *locks[] = {&world.pool->blocking.lock, &world.pool->timers.lock,
                                &world.pool->scheduler.threads.lock};
    for (size_t index = 0; index < COUNT_OF(locks); index++)
        os_mutex_lock(locks[index]);
    testing_fail(FAULT_ALLOCATION, 1, true);

    assert_dump("\"locked\"");
    assert_int_equal(testing_failures(FAULT_ALLOCATION), 0);
    assert_int_equal(load_relaxed(&task_of(task)->state), locked);
    for (size_t index = 0; index < COUNT_OF(locks); index++)
        os_mutex_unlock(locks[index]);
    task_unlock(task_of(task), locked);
    bobbin_release(task);
}

TEST(the_dump_says_why_it_could_not_write) {
    FILE *full = open_unwritable_stream();
    assert_misuse(bobbin_dump(world.pool, full), BOBBIN_CLOSED);
    testing_fail(FAULT_MAPPING, 1, false);
    assert_misuse(bobbin_dump(world.pool, full), BOBBIN_NO_MEMORY);
    assert_misuse_on_stderr(bobbin_dump(NULL, full) == BOBBIN_INVALID);
    fclose(full);
}

/* Each name is freed as soon as the library may no longer use it. */
static bobbin_result churn(void *stop) {
    while (!latch_count(stop)) {
        char *name = strdup("churn");
        bobbin_task owner = bobbin_group(world.pool, WITH(.name = name));
        bobbin_task input = bobbin_promise(world.pool, WITH(.name = name, .group = owner));
        bobbin_task job = bobbin_submit(world.pool, return_number, NULL,
                                        WITH(.name = name, .group = owner, AFTER(input)));
        bobbin_spawn(owner, return_number, NULL);
        bobbin_resolve(input, bobbin_ok());
        bobbin_release(input);
        bobbin_await(job);
        bobbin_await(owner);
        memset(name, '!', 5);
        free(name);
    }
    return bobbin_ok();
}

TEST(the_dump_shows_no_freed_name_while_tasks_come_and_go) {
    struct latch stop = {0};
    bobbin_task churners[] = {launch(AS_THREAD, churn, &stop), launch(AS_JOB, churn, &stop)};
    for (size_t entries = 0; entries < 5 + scaled(1000);) {
        const char *text = dump();
        for (const char *at = text; (at = strchr(at, '"')); at += 7, entries++)
            assert_memory_equal(at, "\"churn\"", 7);
    }
    latch_raise(&stop);
    for (size_t index = 0; index < COUNT_OF(churners); index++)
        assert_ok(await_unaided(churners[index]).status);
}

TEST(records_that_were_copied_as_each_others_parents_still_get_one_line_each) {
    const bobbin_task outer = group();
    const bobbin_task inner = bobbin_group(world.pool, WITH(.group = outer));
    struct snapshot snapshot;
    assert_true(snapshot_take(&snapshot, world.pool));
    store_relaxed(&snapshot_find(&snapshot, outer.record)->copy.parent, inner.record);
    snapshot_arrange(&snapshot);
    assert_int_equal(snapshot.lines, 2);
    assert_null(snapshot.first_line->next_line->next_line);
    snapshot_destroy(&snapshot);
    bobbin_release(inner);
    bobbin_release(outer);
}
