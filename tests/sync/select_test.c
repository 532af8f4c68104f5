/* bobbin_select: exactly one case happens, or none. */
#include "support/test.h"

enum { MOST_CASES = 40 };

static bobbin_channel *channels[MOST_CASES];
static size_t channel_count;

static void make_channels(size_t count) {
    channel_count = count;
    for (size_t i = 0; i < count; i++)
        channels[i] = bobbin_channel_create(world.pool, sizeof(int), 1);
}

static void destroy_channels(void) {
    for (size_t i = 0; i < channel_count; i++)
        bobbin_channel_destroy(channels[i]);
}

static bobbin_case receiving(size_t channel, int *item) {
    return (bobbin_case){
        .kind = BOBBIN_CASE_RECEIVE, .channel = channels[channel], .item = item, .status = 99};
}

static bobbin_case sending(size_t channel, int *item) {
    bobbin_case option = receiving(channel, item);
    option.kind = BOBBIN_CASE_SEND;
    return option;
}

static void send_to(size_t channel, int item) {
    assert_ok(bobbin_try_send(channels[channel], &item));
}

static void assert_holds(size_t channel, int expected) {
    int item;
    assert_ok(bobbin_try_receive(channels[channel], &item));
    assert_int_equal(item, expected);
}

/* Gives 1000 times the index of the channel, plus its item. `seconds` points to a double, or is
 * NULL. */
static bobbin_result receive_from_any(void *seconds) {
    bobbin_case cases[MOST_CASES];
    int item = 0;
    for (size_t i = 0; i < channel_count; i++)
        cases[i] = receiving(i, &item);
    const int index = bobbin_select(cases, channel_count, seconds ? *(double *)seconds : INFINITY);
    const int status = index < 0 ? index : cases[index].status;
    return status ? bobbin_fail(status) : bobbin_ok_int(1000 * index + item);
}

TEST(a_select_carries_out_only_the_case_that_it_returns) {
    make_channels(3);
    int received = 0, sent = 5;
    send_to(1, 7);
    send_to(2, 8);
    bobbin_case cases[] = {receiving(0, &received), sending(1, &sent), receiving(2, &received)};

    assert_int_equal(bobbin_select(cases, 3, 0), 2);
    assert_int_equal(received, 8);
    assert_ok(cases[2].status);
    assert_int_equal(cases[0].status, 99);
    assert_status(bobbin_select(cases, 3, 0), BOBBIN_TIMED_OUT);
    assert_holds(1, 7);
    assert_int_equal(bobbin_select(cases, 3, INFINITY), 1);
    assert_holds(1, 5);
    destroy_channels();
}

TEST(every_kind_of_caller_waits_for_few_or_many_channels) {
    for (size_t count = 2; count <= MOST_CASES; count += MOST_CASES - 2) {
        make_channels(count);
        FOR_EACH_CALLER(caller) {
            const bobbin_task selector = launch(caller, receive_from_any, NULL);
            settle();
            send_to(count - 1, 7);
            assert_value(finish(selector), 1000 * ((int64_t)count - 1) + 7);
        }
        const bobbin_task selector = start(receive_from_any, NULL);
        bobbin_channel_close(channels[1]);
        assert_status(finish(selector).status, BOBBIN_CLOSED);
        destroy_channels();
    }
}

static bobbin_result receive_or_await(void *task) {
    bobbin_case cases[] = {receiving(0, &(int){0}),
                           {.kind = BOBBIN_CASE_TASK, .task = *(bobbin_task *)task}};
    return bobbin_ok_int(bobbin_select(cases, 2, INFINITY));
}

TEST(a_task_case_is_ready_once_the_task_has_ended_and_only_borrows_it) {
    make_channels(1);
    FOR_EACH_CALLER(caller) {
        bobbin_task awaited = promise();
        bobbin_task selector = launch(caller, receive_or_await, &awaited);
        settle();
        send_to(0, 1);
        assert_value(finish(selector), 0);

        selector = launch(caller, receive_or_await, &awaited);
        settle();
        bobbin_resolve(awaited, bobbin_fail(3));
        assert_value(finish(selector), 1);
        assert_ends(awaited, 3);
    }
    assert_value(receive_or_await(&NO_TASK), 1);
    destroy_channels();
}

TEST(no_ready_case_starves) {
    make_channels(4);
    unsigned chosen[4] = {0};
    for (int round = 0; round < 1000; round++) {
        for (size_t i = 0; i < 4; i++)
            bobbin_try_send(channels[i], &(int){0});
        chosen[receive_from_any(NULL).value.i / 1000]++;
    }
    for (size_t i = 0; i < 4; i++)
        assert_in_range(chosen[i], 150, 350);
    destroy_channels();
}

TEST(a_threads_select_times_out) {
    make_channels(2);
    for (enum caller caller = AS_THREAD; caller < AS_COROUTINE; caller++)
        assert_status(finish(launch(caller, receive_from_any, &(double){1e-3})).status,
                      BOBBIN_TIMED_OUT);
    destroy_channels();
}

TEST(a_coroutine_keeps_its_deadline_when_others_take_the_items_that_woke_it) {
    testing_clock_freeze();
    make_channels(2);
    double seconds = 10 * DT;
    const bobbin_task selector = start(receive_from_any, &seconds);
    for (int frames = 0; frames < 10; frames++) {
        assert_pending(selector);
        send_to(0, 1);
        assert_holds(0, 1);
        tick();
    }
    assert_ends(selector, BOBBIN_TIMED_OUT);
    destroy_channels();
}

TEST(a_cancel_ends_a_select_and_leaves_the_channels_usable) {
    make_channels(MOST_CASES);
    for (enum caller caller = AS_JOB; caller < CALLER_KINDS; caller++) {
        const bobbin_task selector = launch(caller, receive_from_any, NULL);
        settle();
        bobbin_cancel(selector);
        assert_ends(selector, BOBBIN_CANCELLED);
        send_to(3, 7);
        assert_holds(3, 7);
    }
    destroy_channels();
}

static bobbin_result receive_from(void *channel) {
    int item;
    const int status = bobbin_receive(channel, &item);
    return status ? bobbin_fail(status) : bobbin_ok_int(item);
}

TEST(a_select_that_is_woken_and_then_stopped_leaves_the_item_to_the_next_waiter) {
    make_channels(2);
    const bobbin_task selector = start(receive_from_any, NULL),
                      next = start(receive_from, channels[1]);
    send_to(1, 7);
    bobbin_cancel(selector);
    assert_ends(selector, BOBBIN_CANCELLED);
    assert_value(finish(next), 7);
    destroy_channels();
}

TEST(a_select_that_takes_another_item_than_the_one_that_woke_it_passes_the_wake_on) {
    make_channels(2);
    for (int round = 0; round < 20; round++) {
        const bobbin_task selector = start(receive_from_any, NULL),
                          next = start(receive_from, channels[0]);
        send_to(0, 1);
        send_to(1, 2);
        if (finish(selector).value.i == 1) {
            assert_holds(1, 2);
            send_to(0, 1);
        }
        assert_value(finish(next), 1);
    }
    destroy_channels();
}

static bobbin_result send_to_any(void *count) {
    for (int item = 1; item <= number_of(count); item++) {
        bobbin_case cases[] = {sending(0, &item), sending(1, &item), sending(2, &item)};
        while (bobbin_select(cases, 3, item % 2 ? 1e-5 : INFINITY) == BOBBIN_TIMED_OUT) {
        }
    }
    return bobbin_ok();
}

static bobbin_result sum_until_closed(void *unused) {
    (void)unused;
    for (int64_t sum = 0, turn = 0;; turn++) {
        int item = 0;
        bobbin_case cases[] = {receiving(0, &item), receiving(1, &item), receiving(2, &item)};
        const int index = bobbin_select(cases, 3, turn % 2 ? 1e-5 : INFINITY);
        sum += item;
        if (index >= 0 && cases[index].status == BOBBIN_CLOSED)
            return bobbin_ok_int(sum);
    }
}

TEST(selects_at_both_ends_with_timeouts_lose_and_repeat_nothing) {
    const int64_t count = (int64_t)scaled(5000);
    make_channels(3);
    bobbin_task senders[CALLER_KINDS], receivers[CALLER_KINDS];
    FOR_EACH_CALLER(caller) {
        senders[caller] = launch(caller, send_to_any, number(count));
        receivers[caller] = launch(caller, sum_until_closed, NULL);
    }
    FOR_EACH_CALLER(caller) {
        assert_ok(finish(senders[caller]).status);
    }
    int64_t sum = 0;
    for (size_t i = 0; i < 3; i++) {
        bobbin_channel_close(channels[i]);
        sum += receive_from(channels[i]).value.i;
    }
    FOR_EACH_CALLER(caller) {
        sum += finish(receivers[caller]).value.i;
    }
    assert_int_equal(sum, CALLER_KINDS * count * (count + 1) / 2);
    destroy_channels();
}

TEST(a_wait_for_few_cases_allocates_nothing_and_one_for_many_reports_a_lack_of_memory) {
    make_channels(MOST_CASES);
    assert_status(receive_from_any(&(double){0}).status, BOBBIN_TIMED_OUT);
    forbid_allocation();
    assert_status(receive_from_any(NULL).status, BOBBIN_NO_MEMORY);
    assert_report(BOBBIN_NO_MEMORY, "bobbin_select");
    channel_count = 8;
    assert_status(receive_from_any(&(double){1e-3}).status, BOBBIN_TIMED_OUT);
    channel_count = MOST_CASES;
    destroy_channels();
}

TEST(a_select_with_a_wrong_case_names_it_and_carries_out_none) {
    make_channels(1);
    send_to(0, 7);
    const bobbin_task stale = submit(return_number, NULL);
    bobbin_await(stale);
    const struct {
        bobbin_case option;
        int status;
        const char *text;
    } wrong[] = {
        {{.kind = (bobbin_case_kind)3}, BOBBIN_INVALID, "case 1 has an unknown kind"},
        {{.kind = BOBBIN_CASE_SEND}, BOBBIN_INVALID, "case 1 has a NULL channel"},
        {receiving(0, NULL), BOBBIN_INVALID, "case 1 has a NULL item"},
        {{.kind = BOBBIN_CASE_TASK, .task = stale}, BOBBIN_STALE, "case 1 has a stale task"},
    };
    bobbin_case cases[2] = {receiving(0, &(int){0})};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        cases[1] = wrong[i].option;
        assert_status(bobbin_select(cases, 2, 0), wrong[i].status);
        assert_report(wrong[i].status, wrong[i].text);
    }
    assert_misuse(bobbin_select(cases, 1, NAN), BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_select(cases, 0, 0) == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_select(NULL, 1, 0) == BOBBIN_INVALID);
    assert_holds(0, 7);
    destroy_channels();
}
