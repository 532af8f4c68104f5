/* Who is woken among many waiters, and what another thread can learn of them. */
#include "support/test.h"
#include "sync/channel.h"
#include "sync/wait_target.h"

static bobbin_result receive_token(void *channel) {
    return bobbin_fail(bobbin_receive(channel, NULL));
}

static size_t queue_length(const struct wait_queue *queue) {
    size_t length = 0;
    for (struct list *link = queue->firsts.next; link != &queue->firsts; link = link->next) {
        const struct list *first = &CONTAINER_OF(link, struct queue_entry, in_firsts)->same_loop;
        length++;
        for (const struct list *other = first->next; other != first; other = other->next)
            length++;
    }
    return length;
}

TEST(a_send_wakes_one_coroutine_of_each_loop) {
    enum { WAITERS = 100 };
    bobbin_loop *loops[] = {world.loop, bobbin_loop_create(world.pool, NULL)};
    bobbin_channel *channel = bobbin_channel_create(world.pool, 0, 1);
    bobbin_task waiters[WAITERS];
    for (size_t i = 0; i < WAITERS; i++)
        waiters[i] = bobbin_start(loops[i % 2], receive_token, channel, NULL);

    assert_ok(bobbin_send(channel, NULL));

    assert_int_equal(queue_length(&channel->queues[END_RECEIVE]), WAITERS - 2);
    bobbin_channel_close(channel);
    bobbin_loop_poll(loops[0]);
    bobbin_loop_poll(loops[1]);
    for (size_t i = 0; i < WAITERS; i++)
        assert_ends(waiters[i], i ? BOBBIN_CLOSED : BOBBIN_OK);
    bobbin_loop_destroy(loops[1]);
    bobbin_channel_destroy(channel);
}

static bobbin_result hold_for_ever(void *guard) {
    bobbin_lock(guard);
    return wait_for_ever(NULL);
}

TEST(a_waiters_guard_and_its_holder_can_be_found) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    bobbin_guard_set_name(guard, "inventory");
    const bobbin_task holder = start(hold_for_ever, guard), waiter = start(hold_for_ever, guard);
    struct wait_target target;

    assert_false(wait_target_read(&task_of(holder)->waits_for, &target));
    assert_true(wait_target_read(&task_of(waiter)->waits_for, &target));
    assert_int_equal(target.kind, WAITS_FOR_GUARD);
    assert_ptr_equal(target.object, guard);
    assert_ptr_equal(target.holder, holder.record);
    assert_string_equal(target.name, "inventory");

    bobbin_cancel(waiter);
    bobbin_cancel(holder);
    assert_ends(waiter, BOBBIN_CANCELLED);
    assert_ends(holder, BOBBIN_CANCELLED);
    bobbin_guard_destroy(guard);
}

TEST(a_waiters_channel_can_be_found_and_reports_name_it) {
    bobbin_channel *channel = bobbin_channel_create(world.pool, 0, 1);
    bobbin_channel_set_name(channel, "orders");
    const bobbin_task waiter = submit(receive_token, channel);
    struct wait_target target;

    WAIT_UNTIL(wait_target_read(&task_of(waiter)->waits_for, &target));
    assert_int_equal(target.kind, WAITS_FOR_RECEIVE);
    assert_ptr_equal(target.object, channel);
    bobbin_channel_destroy(channel);
    assert_report(BOBBIN_INVALID, "(\"orders\")");

    bobbin_channel_close(channel);
    assert_ends(waiter, BOBBIN_CLOSED);
    bobbin_channel_destroy(channel);
}
