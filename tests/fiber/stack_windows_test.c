/* Windows grows a stack on demand, and dispatches exceptions by the thread block's record of it. */
#include "fiber/stack.h"
#include "fiber/stack_kinds.h"
#include "os/windows_api.h"
#include "support/test.h"

enum { STACK_BYTES = 256 * 1024, DEEP = 200 * 1024 };

static char *recorded_limit(void) {
    return ((NT_TIB *)NtCurrentTeb())->StackLimit;
}

static char *committed_limit(void) {
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    return os_stack_find_limit((char *)low);
}

static size_t committed_bytes(void) {
    return (size_t)((char *)((NT_TIB *)NtCurrentTeb())->StackBase - committed_limit());
}

/* The compiler probes each page of a frame this large. */
static OUT_OF_LINE int go_deep(void) {
    volatile char frame[DEEP];
    frame[0] = 1;
    return frame[0];
}

static bobbin_result tell_growth(void *unused) {
    (void)unused;
    tell(committed_bytes() <= 32768 ? "small" : "large");
    go_deep();
    tell(committed_bytes() >= DEEP && committed_bytes() < STACK_BYTES ? "grown" : "wrong");
    return bobbin_ok();
}

TEST(a_stack_commits_its_pages_as_it_grows) {
    assert_ends(bobbin_start(world.loop, tell_growth, NULL, WITH(.stack_size = STACK_BYTES)),
                BOBBIN_OK);
    assert_story("small grown");
}

static bobbin_result give_whether_limit_is_right(void *unused) {
    (void)unused;
    return bobbin_ok_int(committed_bytes() >= DEEP && recorded_limit() == committed_limit());
}

static bobbin_result go_deep_then_wait(void *unused) {
    go_deep();
    return wait_for_ever(unused);
}

static bobbin_result go_deep_then_wait_in_a_generator(void *generator) {
    go_deep();
    return bobbin_ok_int(bobbin_generator_next(generator, NULL));
}

TEST(a_stack_that_is_used_again_has_the_limit_that_it_grew_to) {
    bobbin_generator *generator = bobbin_generator_create(go_deep_then_wait, NULL, STACK_BYTES);
    const bobbin_task task = start(go_deep_then_wait_in_a_generator, generator);
    bobbin_cancel(task);
    assert_status(finish(task).status, BOBBIN_CANCELLED);
    bobbin_generator_destroy(generator);

    for (int use = 0; use < 2; use++) {
        assert_gives(start(give_whether_limit_is_right, NULL), true);
        generator = bobbin_generator_create(give_whether_limit_is_right, NULL, STACK_BYTES);
        assert_false(bobbin_generator_next(generator, NULL));
        assert_value(bobbin_generator_destroy(generator), true);
    }
}

TEST(a_lent_stack_commits_its_pages_as_it_grows) {
    assert_ok(run_on_stack(LENT_TO_WAITER, tell_growth, NULL).status);
    assert_story("small grown");
}

static struct crash {
    enum stack_kind kind;
    bobbin_fn body;
    struct latch happened;
    DWORD code;
    const char *first_frame, *address;
} crash;

/* It needs stack, as a real crash reporter does. The thread cannot go on, and stays here until the
 * program ends. */
static LONG WINAPI report_crash(EXCEPTION_POINTERS *exception) {
    volatile char report[16 * 1024];
    report[0] = 1;
    crash.code = exception->ExceptionRecord->ExceptionCode;
    crash.address = (const char *)exception->ContextRecord->Rsp;
    atomic_store(&crash.happened.count, (unsigned)report[0]);
    Sleep(INFINITE);
    return EXCEPTION_CONTINUE_SEARCH;
}

static DWORD WINAPI run_until_crash(void *unused) {
    (void)unused;
    run_on_stack(crash.kind, crash.body, &crash.first_frame);
    return 0;
}

static void crash_on_stack(enum stack_kind kind, bobbin_fn body) {
    crash = (struct crash){.kind = kind, .body = body};
    SetUnhandledExceptionFilter(report_crash);
    CloseHandle(CreateThread(NULL, 0, run_until_crash, NULL, 0, NULL));
    WAIT_UNTIL(latch_count(&crash.happened));
}

static bobbin_result raise_an_exception(void *unused) {
    (void)unused;
    RaiseException(0xE0001234, 0, 0, NULL);
    return bobbin_ok();
}

TEST(an_unhandled_exception_reaches_the_programs_crash_reporter) {
    for (enum stack_kind kind = 0; kind < STACK_KINDS; kind++) {
        crash_on_stack(kind, raise_an_exception);
        assert_int_equal(crash.code, 0xE0001234);
    }
}

TEST(an_overflow_is_raised_once_the_whole_stack_is_used_and_leaves_room_to_report_it) {
    for (enum stack_kind kind = 0; kind < STACK_KINDS; kind++) {
        crash_on_stack(kind, note_frame_and_overflow);
        assert_int_equal(crash.code, (DWORD)EXCEPTION_STACK_OVERFLOW);
        assert_in_range(crash.first_frame - crash.address, STACK_OF_ANY_KIND,
                        STACK_OF_ANY_KIND + OS_STACK_GUARD_BYTES / 2);
    }
}

static void skip_half(void *unused) {
    (void)unused;
}

static OUT_OF_LINE void join_without_end(void *pool) {
    bobbin_join(pool, join_without_end, pool, skip_half, NULL);
    crash.first_frame = NULL; /* so that the join is no tail call */
}

static DWORD WINAPI run_endless_joins(void *pool) {
    join_without_end(pool);
    return 0;
}

TEST(joins_that_overflow_a_thread_of_the_programs_own_leave_room_to_report_it) {
    bobbin_pool *never_destroyed = make_pool((bobbin_pool_options){.workers = 1});
    crash = (struct crash){0};
    SetUnhandledExceptionFilter(report_crash);
    CloseHandle(CreateThread(NULL, 0, run_endless_joins, never_destroyed, 0, NULL));
    WAIT_UNTIL(latch_count(&crash.happened));
    assert_int_equal(crash.code, (DWORD)EXCEPTION_STACK_OVERFLOW);
}
