/* A loop goes on ticking while another thread is stopped in the middle of a guard's or a channel's
 * own steps. If the loop thread waited for that thread, these tests would time out. */
#include "support/test.h"
#include "sync/channel.h"
#include "sync/guard.h"
#include "sync/queue_wait.h"

static bobbin_channel *channel;
static bobbin_guard *guard;

static bobbin_result receive_number(void *unused) {
    (void)unused;
    int64_t item;
    const int status = bobbin_receive(channel, &item);
    return status ? bobbin_fail(status) : bobbin_ok_int(item);
}

static bobbin_result send_number(void *value) {
    return bobbin_fail(bobbin_send(channel, &(int64_t){number_of(value)}));
}

static uint64_t begin_copy(enum ring_end end) {
    uint64_t position = 0;
    assert_int_equal(ring_claim(&channel->ring, end, END_FLAGS, &position), CLAIM_MADE);
    return position;
}

TEST(a_receiver_suspends_behind_a_sender_that_is_still_copying) {
    channel = bobbin_channel_create(world.pool, sizeof(int64_t), 2);
    const uint64_t position = begin_copy(END_SEND);
    const bobbin_task stopped = start(receive_number, NULL), receiver = start(receive_number, NULL);
    ticks(3);
    bobbin_cancel(stopped);
    assert_ends(stopped, BOBBIN_CANCELLED);
    assert_pending(receiver);
    assert_status(bobbin_try_receive(channel, &(int64_t){0}), BOBBIN_PENDING);

    ring_transfer(&channel->ring, END_SEND, position, &(int64_t){7});
    bobbin_loop_poll(world.loop);

    assert_gives(receiver, 7);
    bobbin_channel_destroy(channel);
}

TEST(a_sender_suspends_behind_a_receiver_that_is_still_copying) {
    channel = bobbin_channel_create(world.pool, sizeof(int64_t), 1);
    assert_ok(send_number(number(1)).status);
    const uint64_t position = begin_copy(END_RECEIVE);
    const bobbin_task sender = start(send_number, number(2));
    ticks(3);
    assert_pending(sender);

    ring_transfer(&channel->ring, END_RECEIVE, position, &(int64_t){0});
    tick();

    assert_ends(sender, BOBBIN_OK);
    assert_value(receive_number(NULL), 2);
    bobbin_channel_destroy(channel);
}

/* Keeps another thread inside a queue's lock, by stopping it in the queue's `on_empty`. */
static struct {
    struct wait_queue_type type;
    const struct wait_queue_type *real_type;
    struct gate gate;
    bobbin_task thread;
} holder;

static void wait_at_gate_once(struct wait_queue *queue) {
    if (!latch_count(&holder.gate.entered))
        pass_gate(&holder.gate);
    holder.real_type->on_empty(queue);
}

static bobbin_result notify_queue(void *queue) {
    wait_queue_begin_call(queue);
    queue_wake(queue, 1);
    wait_queue_end_call(queue);
    return bobbin_ok();
}

static void lock_queue_on_another_thread(struct wait_queue *queue) {
    memset(&holder, 0, sizeof holder);
    holder.real_type = queue->type;
    holder.type = *queue->type;
    holder.type.on_empty = wait_at_gate_once;
    queue->type = &holder.type;
    holder.thread = launch(AS_THREAD, notify_queue, queue);
    latch_wait(&holder.gate.entered, 1);
}

static void unlock_queue(void) {
    latch_raise(&holder.gate.opened);
    assert_ok(await_unaided(holder.thread).status);
}

TEST(coroutines_wait_stop_send_and_close_while_another_thread_has_a_channels_lock) {
    channel = bobbin_channel_create(world.pool, sizeof(int64_t), 1);
    const bobbin_task first = start(receive_number, NULL);
    lock_queue_on_another_thread(&channel->queues[END_RECEIVE]);
    const bobbin_task stopped = start(receive_number, NULL);
    bobbin_cancel(stopped);
    ticks(2);
    assert_ends(start(send_number, number(7)), BOBBIN_OK);
    bobbin_channel_close(channel);
    ticks(2);

    unlock_queue();

    assert_value(finish(first), 7);
    assert_ends(stopped, BOBBIN_CANCELLED);
    bobbin_channel_destroy(channel);
}

static bobbin_result hold_for_a_frame(void *unused) {
    (void)unused;
    bobbin_lock(guard);
    bobbin_yield();
    return bobbin_fail(bobbin_unlock(guard));
}

TEST(coroutines_wait_and_unlock_while_another_thread_has_a_guards_lock) {
    guard = bobbin_guard_create(world.pool, NULL, 1);
    const bobbin_task first = start(hold_for_a_frame, NULL), second = start(hold_for_a_frame, NULL);
    lock_queue_on_another_thread(&guard->queue);
    const bobbin_task third = start(hold_for_a_frame, NULL);
    ticks(3);
    assert_ends(first, BOBBIN_OK);

    unlock_queue();

    assert_ok(finish(second).status);
    assert_ok(finish(third).status);
    bobbin_guard_destroy(guard);
}
