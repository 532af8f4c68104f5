/* Small bodies and callbacks that many tests share. */
#ifndef TESTS_SUPPORT_BODIES_H
#define TESTS_SUPPORT_BODIES_H

#include "support/latch.h"

#include <bobbin.h>

/* An integer as a body's argument, and back. */
void *number(int64_t value);
int64_t number_of(const void *arg);

bobbin_result return_number(void *value);
bobbin_result fail_with(void *status);
bobbin_result return_pointer(void *pointer);
/* Gives 1 if bobbin_cancelled(). */
bobbin_result return_cancelled(void *unused);
/* Gives 1 on the test's own thread. */
bobbin_result return_on_test_thread(void *unused);
/* Takes the reference in *task, and gives its result. */
bobbin_result await_argument(void *task);
bobbin_result cancel_argument(void *task);
/* Both resolve the promise in *task with a success: the first has no value. */
bobbin_result resolve_argument(void *task);
bobbin_result resolve_with_seven(void *task);
/* Adds the number to a success, and passes a failure on. */
bobbin_result then_add(void *value, bobbin_result previous);
/* Tells the word, and passes the result on. */
bobbin_result then_tell(void *word, bobbin_result previous);

bobbin_result raise_latch(void *latch);
void raise_latch_callback(void *latch);
/* Adds one to an atomic_size_t, with no system call. */
bobbin_result count_run(void *counter);

bobbin_result tell_word(void *word);
void tell_word_callback(void *word);

/* pass_gate holds its thread until the test opens the gate; it gives 1 if cancelled by then. */
struct gate {
    struct latch entered, opened;
};
bobbin_result pass_gate(void *arg);
void pass_gate_callback(void *gate);
/* A job that raises the latch, if there is one, and fails as cancelled once it has been. */
bobbin_result run_until_cancelled(void *latch);

/* Coroutines. The first two tell their word, if they have one, from a clean-up. */
bobbin_result wait_for_ever(void *word);
bobbin_result wait_for_ever_shielded(void *word);
bobbin_result yield_then_tell_frame(void *word);
/* Each waits that long, and gives the frame on which it woke. */
bobbin_result wait_frames(void *count);
bobbin_result wait_seconds(void *pointer_to_double);
bobbin_result wait_real_seconds(void *pointer_to_double);
/* Reads a bool. */
bool flag_is_set(void *flag);

#endif
