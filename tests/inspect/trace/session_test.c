/* Starting and stopping traces, their bounds and failures, and BOBBIN_TRACE. */
#include "base/trace.h"
#include "inspect/trace/reader.h"

#include <dirent.h>
#include <sched.h>
#include <unistd.h>

enum { PATH_SIZE = 512 };

TEST(a_trace_holds_only_what_ran_between_its_start_and_its_stop) {
    run_job("before");
    assert_ok(bobbin_trace_start(world.pool));
    run_job("discarded");
    assert_ok(bobbin_trace_stop(world.pool, NULL));
    run_job("between");
    assert_ok(bobbin_trace_start(world.pool));
    run_job("inside");
    const struct trace trace = stop_trace();
    assert_int_equal(count_slices(trace, "inside"), 1);
    assert_int_equal(trace.count, 1 + count_slices(trace, "submit"));
    assert_int_equal(trace.dropped, 0);
}

TEST(a_job_that_spans_two_traces_ends_with_the_first_and_is_not_in_the_second) {
    struct gate gate = {0};
    assert_ok(bobbin_trace_start(world.pool));
    bobbin_task job = submit(pass_gate, &gate);
    latch_wait(&gate.entered, 1);
    assert_int_equal(count_slices(stop_trace(), "job"), 1);
    assert_ok(bobbin_trace_start(world.pool));
    latch_raise(&gate.opened);
    assert_ends(job, BOBBIN_OK);
    assert_int_equal(stop_trace().count, 0);
}

static bobbin_result run_jobs_while_allowed(void *allowance) {
    for (int left; (left = atomic_load((atomic_int *)allowance)) >= 0;)
        if (!left)
            sched_yield();
        else if (atomic_compare_exchange_strong((atomic_int *)allowance, &left, left - 1))
            bobbin_await(bobbin_submit(world.pool, return_number, NULL, WITH(.name = "busy")));
    return bobbin_ok();
}

TEST(traces_start_and_stop_while_threads_record) {
    atomic_int allowance = 0;
    bobbin_task recorders[] = {launch(AS_THREAD, run_jobs_while_allowed, &allowance),
                               launch(AS_JOB, run_jobs_while_allowed, &allowance)};
    for (size_t with_jobs = 0; with_jobs < 10 + scaled(30);) {
        atomic_store(&allowance, 300);
        assert_ok(bobbin_trace_start(world.pool));
        while (atomic_load(&allowance) > 250)
            sched_yield();
        const struct trace trace = stop_trace();
        with_jobs += count_slices(trace, "busy") > 0;
        assert_int_equal(trace.count, count_slices(trace, "busy") + count_slices(trace, "job") +
                                          count_slices(trace, "submit"));
    }
    atomic_store(&allowance, -1);
    for (size_t index = 0; index < COUNT_OF(recorders); index++)
        assert_ok(await_unaided(recorders[index]).status);
}

/* Records until an event is dropped, and then two more. Returns the bytes that were kept. */
static size_t fill(struct trace_session *session, struct trace_buffer *buffer) {
    static const char name[] = "a name that takes up all four of the slots that one may have";
    size_t recorded = 0;
    for (; !trace_read(session, buffer).dropped; recorded++)
        trace_record(session, buffer, TRACE_JOB_BEGIN, 0, name);
    trace_record(session, buffer, TRACE_JOB_END, 0, NULL);
    trace_record(session, buffer, TRACE_JOB_END, 0, NULL);
    const struct trace_track track = trace_read(session, buffer);
    size_t kept = 0;
    for (const struct trace_event *at = track.begin; at != track.end; at = trace_event_after(at))
        kept += at->kind != TRACE_THREAD;
    assert_int_equal(track.dropped, 3);
    assert_int_equal(kept, recorded - 1);
    return (size_t)(track.end - track.begin) * sizeof *track.begin;
}

TEST(a_buffer_and_a_whole_trace_are_bounded_and_every_dropped_event_is_counted) {
    struct trace_session session = {0};
    struct trace_buffer buffer = {0};
    trace_begin(&session);
    assert_in_range(fill(&session, &buffer), TRACE_BUFFER_SIZE - 256, TRACE_BUFFER_SIZE);
    trace_begin(&session);
    store_relaxed(&session.bytes_granted, TRACE_SESSION_SIZE - (1 << 20));
    assert_in_range(fill(&session, &buffer), (1 << 20) - 256, 1 << 20);
    trace_buffer_destroy(&session, &buffer);
}

TEST(with_no_memory_for_a_buffer_events_are_dropped_and_counted) {
    assert_ok(bobbin_trace_start(world.pool));
    testing_fail(FAULT_MAPPING, 1, true);
    ticks(3);
    assert_int_equal(stop_trace().dropped, 6);
}

TEST(a_stop_with_no_memory_writes_nothing_and_keeps_the_events_for_another_try) {
    assert_ok(bobbin_trace_start(world.pool));
    tick();
    FILE *out = open_temporary_file();
    for (uint64_t nth = 1; nth <= 4; nth++) {
        testing_fail(FAULT_ALLOCATION, nth, false);
        assert_misuse(bobbin_trace_stop(world.pool, out), BOBBIN_NO_MEMORY);
    }
    assert_int_equal(ftell(out), 0);
    fclose(out);
    assert_int_equal(stop_trace().count, 1);
}

TEST(a_trace_call_out_of_turn_or_on_a_full_disk_is_reported) {
    FILE *full = open_unwritable_stream();
    assert_misuse(bobbin_trace_stop(world.pool, full), BOBBIN_INVALID);
    assert_ok(bobbin_trace_start(world.pool));
    assert_misuse(bobbin_trace_start(world.pool), BOBBIN_INVALID);
    assert_misuse(bobbin_trace_stop(world.pool, full), BOBBIN_CLOSED);
    assert_misuse_on_stderr(bobbin_trace_start(NULL) == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_trace_stop(NULL, full) == BOBBIN_INVALID);
    fclose(full);
}

TEST(the_environment_traces_each_pool_for_its_whole_life_into_a_file_of_its_own) {
    const char *folder = make_temporary_folder();
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/run.json", folder);
    set_environment("BOBBIN_TRACE", path);
    use_workers(1);
    run_job("first");
    use_workers(1);
    run_job("early");
    assert_ok(bobbin_trace_start(world.pool));
    assert_int_equal(count_slices(stop_trace(), "early"), 1);
    run_job("late");
    destroy_pool();

    assert_int_equal(count_slices(read_trace_file(path), "first"), 1);
    assert_int_equal(unlink(path), 0);
    snprintf(path, sizeof path, "%s/run.2.json", folder);
    const struct trace second = read_trace_file(path);
    assert_int_equal(count_slices(second, "early") + count_slices(second, "late"), 2);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0);

    use_workers(1);
    set_environment("BOBBIN_TRACE", NULL);
    assert_report(BOBBIN_INVALID, "run.3.json: No such file");
    run_job("untraced");
}

static const char *trace_pools_into_a_folder(void) {
    const char *folder = make_temporary_folder();
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/run", folder);
    set_environment("BOBBIN_TRACE", path);
    return folder;
}

struct trace_files {
    size_t count;
    char paths[2][PATH_SIZE];
};

static struct trace_files list_traces(const char *folder) {
    struct trace_files files = {0};
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        assert_true(files.count < COUNT_OF(files.paths));
        snprintf(files.paths[files.count++], PATH_SIZE, "%s/%s", folder, entry->d_name);
    }
    closedir(listing);
    qsort(files.paths, files.count, PATH_SIZE, (int (*)(const void *, const void *))strcmp);
    return files;
}

static void remove_traces(const char *folder, struct trace_files files) {
    for (size_t index = 0; index < files.count; index++)
        assert_int_equal(unlink(files.paths[index]), 0);
    assert_int_equal(rmdir(folder), 0);
}

TEST(of_two_traced_pools_the_older_may_end_first_and_each_gets_its_own_file) {
    const char *folder = trace_pools_into_a_folder();
    use_workers(1);
    bobbin_pool *newer = make_pool((bobbin_pool_options){.workers = 1});
    set_environment("BOBBIN_TRACE", NULL);
    run_job("older");
    destroy_pool();
    assert_ends(bobbin_submit(newer, return_number, NULL, WITH(.name = "newer")), BOBBIN_OK);
    bobbin_pool_destroy(newer);

    const struct trace_files files = list_traces(folder);
    assert_int_equal(files.count, 2);
    for (size_t index = 0; index < 2; index++) {
        const struct trace trace = read_trace_file(files.paths[index]);
        assert_int_equal(count_slices(trace, "older"), index == 0);
        assert_int_equal(count_slices(trace, "newer"), index == 1);
    }
    remove_traces(folder, files);
}

#ifdef WRAPS_FCLOSE
/* As on a network disk, which may find that it is full only now. The linker sends the call here. */
static _Thread_local bool closing_fails;

int __real_fclose(FILE *stream);
int __wrap_fclose(FILE *stream);

int __wrap_fclose(FILE *stream) {
    const int outcome = __real_fclose(stream);
    if (closing_fails)
        errno = ENOSPC;
    return closing_fails ? EOF : outcome;
}

TEST(a_trace_file_that_fails_only_as_it_is_closed_is_reported) {
    const char *folder = trace_pools_into_a_folder();
    use_workers(1);
    set_environment("BOBBIN_TRACE", NULL);
    closing_fails = true;
    destroy_pool();
    closing_fails = false;
    assert_report(BOBBIN_CLOSED, strerror(ENOSPC));
    remove_traces(folder, list_traces(folder));
}
#endif
