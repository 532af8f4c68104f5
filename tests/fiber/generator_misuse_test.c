/* Each misuse of a generator has its own message, and leaves the generator as it was. */
#include "support/test.h"

static bobbin_generator *subject;

#define assert_said(lines) assert_string_equal(stderr_captured(), lines)
#define NEXT "bobbin: bobbin_generator_next: "
#define DESTROY "bobbin: bobbin_generator_destroy: "

static bobbin_result try_next_and_destroy(void *unused) {
    (void)unused;
    tell(bobbin_generator_next(subject, NULL) ? "true" : "false");
    tell_status(bobbin_generator_destroy(subject).status);
    return bobbin_ok_int(1);
}

static void assert_subject_finishes(void) {
    assert_false(bobbin_generator_next(subject, NULL));
    assert_value(bobbin_generator_destroy(subject), 1);
}

TEST(another_thread_is_refused) {
    subject = bobbin_generator_create(return_number, number(1), 0);
    stderr_capture();
    finish(launch(AS_THREAD, try_next_and_destroy, NULL));
    assert_said(NEXT "the generator belongs to another thread\n" DESTROY
                     "the generator belongs to another thread\n");
    assert_story("false wrong-thread");
    assert_subject_finishes();
}

static bobbin_result try_from_a_nested_generator(void *unused) {
    bobbin_generator *nested = bobbin_generator_create(try_next_and_destroy, unused, 0);
    bobbin_generator_next(nested, NULL);
    return bobbin_generator_destroy(nested);
}

TEST(a_generator_cannot_be_entered_or_destroyed_from_inside) {
    const bobbin_fn bodies[] = {try_next_and_destroy, try_from_a_nested_generator};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        subject = bobbin_generator_create(bodies[i], NULL, 0);
        stderr_capture();
        assert_subject_finishes();
        assert_said(NEXT "called from inside the generator\n" DESTROY
                         "called from inside the generator\n");
        assert_story("false invalid");
    }
}

static bobbin_result call_next(void *unused) {
    (void)unused;
    return bobbin_ok_int(bobbin_generator_next(subject, NULL));
}

TEST(a_generator_in_which_a_coroutine_waits_is_in_use) {
    subject = bobbin_generator_create(wait_frames, number(1), 0);
    const bobbin_task coroutine = start(call_next, NULL);
    stderr_capture();
    try_next_and_destroy(NULL);
    assert_said(NEXT "the generator is in use by a caller that is waiting\n" DESTROY
                     "the generator is in use by a caller that is waiting\n");
    assert_story("false invalid");
    assert_value(finish(coroutine), false);
    assert_subject_finishes();
}

static void misbehave(void *unused) {
    tell_status(bobbin_generator_yield((bobbin_value){0}));
    try_next_and_destroy(unused);
}

static bobbin_result defer_and_yield(void *clean_up) {
    bobbin_defer(*(const bobbin_callback *)clean_up, NULL);
    return bobbin_fail(bobbin_generator_yield((bobbin_value){0}));
}

static bobbin_result drop_early(void *clean_up) {
    subject = bobbin_generator_create(defer_and_yield, clean_up, 0);
    bobbin_generator_next(subject, NULL);
    return bobbin_ok_int(bobbin_generator_destroy(subject).status);
}

TEST(a_clean_up_can_neither_yield_nor_use_its_generator) {
    bobbin_callback clean_up = misbehave;
    stderr_capture();
    assert_value(drop_early(&clean_up), BOBBIN_CANCELLED);
    assert_said("bobbin: bobbin_generator_yield: called from a clean-up\n" NEXT
                "called from the generator's own clean-up\n" DESTROY
                "called from the generator's own clean-up\n");
    assert_story("invalid false invalid");
}

static void try_to_wait(void *unused) {
    (void)unused;
    tell(bobbin_yield() == BOBBIN_OK ? "waited" : "refused");
}

TEST(a_generators_clean_up_cannot_suspend_the_coroutine_that_destroys_it) {
    bobbin_callback clean_up = try_to_wait;
    assert_value(finish(start(drop_early, &clean_up)), BOBBIN_CANCELLED);
    assert_story("refused");
    assert_report(BOBBIN_WRONG_THREAD, "bobbin_yield: a clean-up");
}

static bobbin_result try_to_yield(void *unused) {
    (void)unused;
    return bobbin_ok_int(bobbin_generator_yield((bobbin_value){0}));
}

static bobbin_result await_a_job_and_a_coroutine(void *unused) {
    tell_status((int)bobbin_await(submit(try_to_yield, unused)).value.i);
    tell_status((int)bobbin_await(start(try_to_yield, unused)).value.i);
    return bobbin_ok_int(1);
}

#define OUTSIDE "bobbin: bobbin_generator_yield: called outside a generator\n"

TEST(only_the_body_itself_can_yield) {
    subject = bobbin_generator_create(await_a_job_and_a_coroutine, NULL, 0);
    stderr_capture();
    assert_value(try_to_yield(NULL), BOBBIN_WRONG_THREAD);
    assert_subject_finishes();
    assert_said(OUTSIDE OUTSIDE OUTSIDE);
    assert_story("wrong-thread wrong-thread");
}

static void assert_not_created(bobbin_fn fn, size_t stack_size, int error, const char *cause) {
    stderr_capture();
    assert_null(bobbin_generator_create(fn, NULL, stack_size));
    assert_int_equal(errno, error);
    assert_non_null(strstr(stderr_captured(), cause));
}

TEST(a_failed_create_gives_null_errno_and_the_cause) {
    assert_not_created(NULL, 0, EINVAL, "bobbin_generator_create: the body is NULL");
    assert_not_created(return_number, SIZE_MAX, ENOMEM, "larger than");
    settle();
    testing_fail(FAULT_ALLOCATION, 1, false);
    assert_not_created(return_number, 0, ENOMEM, "out of memory");
    testing_fail(FAULT_MAPPING, 1, false);
    assert_not_created(return_number, (size_t)1 << 24, ENOMEM, "cannot map a stack");
    assert_misuse_on_stderr(bobbin_generator_next(NULL, NULL) == false);
}
