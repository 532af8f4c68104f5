/* bobbin_send and bobbin_receive, and their forms that do not wait. */
#include "base/clock.h"
#include "sync/queue_wait.h"
#include "sync/select.h"

enum { CHANNEL_SPIN_NS = 10000 };

static int channel_spin(bobbin_channel *channel, enum ring_end end, void *item) {
    const uint64_t began = clock_rough_ns();
    int status = BOBBIN_PENDING;
    while (status == BOBBIN_PENDING && clock_rough_ns() - began < CHANNEL_SPIN_NS) {
        spin_pause();
        status = channel_try_once(channel, end, item);
    }
    return status;
}

/* A select of one case would do the same. But a coroutine needs no cancel callback and no time
 * limit here, and two that exchange items wait for every one. */
static OUT_OF_LINE int channel_suspend(bobbin_channel *channel, enum ring_end end, void *item,
                                       const char *caller) {
    int status = channel_try_again(channel, end, item, COPY_GIVE_UP);
    if (status != BOBBIN_PENDING || (status = wait_check_allowed(channel->pool, caller)))
        return status;
    struct queue_wait waiting;
    struct queue_entry entry;
    queue_wait_init(&waiting, channel->pool, &entry, 1);
    queue_wait_set_queue(&waiting, 0, &channel->queues[end]);
    do {
        if (queue_wait_block(&waiting, NEVER) == BOBBIN_CANCELLED)
            return BOBBIN_CANCELLED;
    } while ((status = channel_try(channel, end, item, COPY_GIVE_UP)) == BOBBIN_PENDING);
    entry.was_notified = false;
    queue_wait_end(&waiting);
    return status;
}

static OUT_OF_LINE int channel_wait(bobbin_channel *channel, enum ring_end end, void *item,
                                    const char *caller) {
    if (channel->pool->scheduler.cpus > 1) {
        const int status = channel_spin(channel, end, item);
        if (status != BOBBIN_PENDING)
            return status;
    }
    bobbin_case only = {.kind = end == END_SEND ? BOBBIN_CASE_SEND : BOBBIN_CASE_RECEIVE,
                        .channel = channel,
                        .item = item};
    const int outcome = select_run(&only, 1, NEVER, caller);
    return outcome < 0 ? outcome : only.status;
}

HOT_INLINE int channel_transfer(bobbin_channel *channel, enum ring_end end, void *item,
                                const char *caller) {
    if (channel_check(channel, item, caller))
        return BOBBIN_INVALID;
    if (UNLIKELY(wait_checkpoint(NULL) || context_must_stop(current_context)))
        return BOBBIN_CANCELLED;
    const int status = channel_try_once(channel, end, item);
    if (LIKELY(status != BOBBIN_PENDING))
        return status;
    return current_context->kind == CONTEXT_COROUTINE ? channel_suspend(channel, end, item, caller)
                                                      : channel_wait(channel, end, item, caller);
}

int bobbin_send(bobbin_channel *channel, const void *item) {
    return channel_transfer(channel, END_SEND, (void *)item, "bobbin_send");
}

int bobbin_receive(bobbin_channel *channel, void *item) {
    return channel_transfer(channel, END_RECEIVE, item, "bobbin_receive");
}

static int channel_poll(bobbin_channel *channel, enum ring_end end, void *item) {
    const int status = channel_try(channel, end, item, copy_policy_for_try());
    turn_point(status == BOBBIN_PENDING ? TURN_POLL : TURN_CALL);
    return status;
}

int bobbin_try_send(bobbin_channel *channel, const void *item) {
    return channel_check(channel, item, "bobbin_try_send")
               ? BOBBIN_INVALID
               : channel_poll(channel, END_SEND, (void *)item);
}

int bobbin_try_receive(bobbin_channel *channel, void *item) {
    return channel_check(channel, item, "bobbin_try_receive")
               ? BOBBIN_INVALID
               : channel_poll(channel, END_RECEIVE, item);
}
