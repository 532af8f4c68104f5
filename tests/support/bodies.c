/* The shared bodies. None asserts, since any may run off the test's stack. */
#include "support/test.h"

void *number(int64_t value) {
    return (void *)(intptr_t)value;
}

int64_t number_of(const void *arg) {
    return (intptr_t)arg;
}

bobbin_result return_number(void *value) {
    return bobbin_ok_int(number_of(value));
}

bobbin_result fail_with(void *status) {
    return bobbin_fail((int)number_of(status));
}

bobbin_result return_pointer(void *pointer) {
    return bobbin_ok_ptr(pointer);
}

bobbin_result return_cancelled(void *unused) {
    (void)unused;
    return bobbin_ok_int(bobbin_cancelled());
}

bobbin_result return_on_test_thread(void *unused) {
    (void)unused;
    return bobbin_ok_int(on_test_thread());
}

bobbin_result await_argument(void *task) {
    return bobbin_await(*(const bobbin_task *)task);
}

bobbin_result cancel_argument(void *task) {
    bobbin_cancel(*(const bobbin_task *)task);
    return bobbin_ok();
}

bobbin_result resolve_argument(void *task) {
    return bobbin_fail(bobbin_resolve(*(const bobbin_task *)task, bobbin_ok()));
}

bobbin_result resolve_with_seven(void *task) {
    return bobbin_fail(bobbin_resolve(*(const bobbin_task *)task, bobbin_ok_int(7)));
}

bobbin_result then_add(void *value, bobbin_result previous) {
    return previous.status ? previous : bobbin_ok_int(previous.value.i + number_of(value));
}

bobbin_result then_tell(void *word, bobbin_result previous) {
    tell_word_callback(word);
    return previous;
}

bobbin_result raise_latch(void *latch) {
    latch_raise(latch);
    return bobbin_ok();
}

void raise_latch_callback(void *latch) {
    latch_raise(latch);
}

bobbin_result count_run(void *counter) {
    atomic_fetch_add((atomic_size_t *)counter, 1);
    return bobbin_ok();
}

bobbin_result tell_word(void *word) {
    tell_word_callback(word);
    return bobbin_ok();
}

void tell_word_callback(void *word) {
    tell("%s", (const char *)word);
}

bobbin_result pass_gate(void *arg) {
    struct gate *gate = arg;
    latch_raise(&gate->entered);
    latch_wait(&gate->opened, 1);
    return return_cancelled(NULL);
}

void pass_gate_callback(void *gate) {
    pass_gate(gate);
}

bobbin_result run_until_cancelled(void *latch) {
    if (latch)
        latch_raise(latch);
    WAIT_UNTIL(bobbin_cancelled());
    return bobbin_fail(BOBBIN_CANCELLED);
}

bobbin_result wait_for_ever(void *word) {
    if (word)
        bobbin_defer(tell_word_callback, word);
    int status;
    do
        status = bobbin_wait_seconds(1e6);
    while (status == BOBBIN_OK);
    return bobbin_fail(status);
}

bobbin_result wait_for_ever_shielded(void *word) {
    bobbin_shield(true);
    return wait_for_ever(word);
}

bobbin_result yield_then_tell_frame(void *word) {
    const int status = bobbin_yield();
    tell_frame(word);
    return bobbin_fail(status);
}

static bobbin_result frame_unless(int status) {
    return status ? bobbin_fail(status) : bobbin_ok_int((int64_t)frame());
}

bobbin_result wait_frames(void *count) {
    return frame_unless(bobbin_wait_frames((uint64_t)number_of(count)));
}

bobbin_result wait_seconds(void *pointer_to_double) {
    return frame_unless(bobbin_wait_seconds(*(const double *)pointer_to_double));
}

bobbin_result wait_real_seconds(void *pointer_to_double) {
    return frame_unless(bobbin_wait_real_seconds(*(const double *)pointer_to_double));
}

bool flag_is_set(void *flag) {
    return *(const bool *)flag;
}
