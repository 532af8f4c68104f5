#include "support/scenes.h"

#include "support/test.h"

enum { MOST_HOARDED = 16384 };

static bobbin_task records[MOST_HOARDED], cell_holder;
static size_t record_count;

void use_up_records(size_t spared) {
    for (size_t made = 0; made <= spared; made++)
        records[record_count++] = promise();
    forbid_allocation();
    while (!bobbin_done(records[record_count] = promise()))
        assert_true(++record_count < MOST_HOARDED);
    assert_report(BOBBIN_NO_MEMORY, "bobbin_promise");
    while (spared-- > 0)
        bobbin_release(records[--record_count]);
}

static void do_nothing(void *unused) {
    (void)unused;
}

void use_up_cells(size_t spared) {
    cell_holder = promise();
    for (size_t made = 0; made < spared; made++)
        assert_ok(bobbin_on_cancel(cell_holder, do_nothing, NULL));
    forbid_allocation();
    while (bobbin_on_cancel(cell_holder, do_nothing, NULL) == BOBBIN_OK) {
    }
    assert_report(BOBBIN_NO_MEMORY, "bobbin_on_cancel");
    while (spared-- > 0)
        assert_ok(bobbin_off_cancel(cell_holder, do_nothing, NULL));
}

void restore_memory(void) {
    testing_fail(FAULT_ALLOCATION, 0, false);
    testing_fail(FAULT_MAPPING, 0, false);
    while (record_count > 0)
        bobbin_release(records[--record_count]);
    bobbin_release(cell_holder);
    cell_holder = NO_TASK;
}

static void set_snag(struct hold_up *hold, bobbin_task subject, bobbin_task snag) {
    *hold = (struct hold_up){.subject = subject, .snag = snag};
    assert_ok(bobbin_on_cancel(snag, pass_gate_callback, &hold->gate));
}

static void run_into_snag(struct hold_up *hold, bobbin_fn call) {
    hold->thread = launch(AS_THREAD, call, &hold->subject);
    latch_wait(&hold->gate.entered, 1);
}

/* Waiters are woken in order, and a race cancels its loser as it is woken. */
void prepare_late_wake(struct hold_up *hold) {
    set_snag(hold, promise(), promise());
    bobbin_release(bobbin_race((const bobbin_task[]){hold->subject, hold->snag}, 2));
}

void begin_late_wake(struct hold_up *hold) {
    run_into_snag(hold, resolve_with_seven);
}

/* A cancel takes the newest member first. */
void begin_slow_cancel(struct hold_up *hold, bobbin_task group) {
    set_snag(hold, bobbin_retain(group), bobbin_promise(world.pool, WITH(.group = group)));
    run_into_snag(hold, cancel_argument);
}

void end_hold_up(struct hold_up *hold) {
    latch_raise(&hold->gate.opened);
    assert_ok(await_unaided(hold->thread).status);
    bobbin_release(hold->snag);
    bobbin_release(hold->subject);
}
