#include "sync/channel.h"

#include "base/clock.h"
#include "base/spin.h"
#include "sync/queue_wait.h"

enum { COPY_GIVE_UP_NS = 2000 };

static enum ring_end end_of_queue(const struct wait_queue *queue) {
    return queue->type->kind == WAITS_FOR_SEND ? END_SEND : END_RECEIVE;
}

static void end_change_flags(struct ring *ring, enum ring_end end, uint64_t set, uint64_t clear) {
    atomic_u64 *word = &ring->ends[end].word;
    uint64_t seen = load_relaxed(word);
    while (((seen | set) & ~clear) != seen && !compare_swap(word, &seen, (seen | set) & ~clear)) {
    }
}

/* A close sets END_CLOSED before it notifies both queues. So an entry that is added after that
 * notification sees the flag, and one that is added before it is notified. */
static bool channel_must_wait(struct wait_queue *queue, const struct queue_entry *entry) {
    (void)entry;
    struct ring *ring = &channel_of_queue(queue)->ring;
    const enum ring_end end = end_of_queue(queue);
    uint64_t other;
    return !(load_relaxed(&ring->ends[END_SEND].word) & END_CLOSED) &&
           ring_must_wait(ring, end, &other) &&
           compare_swap(&ring->ends[!end].word, &other, other | END_HAS_WAITERS);
}

static void channel_on_empty(struct wait_queue *queue) {
    end_change_flags(&channel_of_queue(queue)->ring, (enum ring_end) !end_of_queue(queue), 0,
                     END_HAS_WAITERS);
}

void channel_init_queues(bobbin_channel *channel) {
    static const struct wait_queue_type types[] = {
        [END_SEND] = {WAITS_FOR_SEND, channel_must_wait, channel_on_empty},
        [END_RECEIVE] = {WAITS_FOR_RECEIVE, channel_must_wait, channel_on_empty},
    };
    for (size_t end = END_SEND; end <= END_RECEIVE; end++)
        wait_queue_init(&channel->queues[end], &types[end], channel->pool);
}

int channel_try_flagged(bobbin_channel *channel, enum ring_end end, void *item) {
    uint64_t position;
    const enum claim claim = ring_claim(&channel->ring, end, END_CLOSED, &position);
    if (claim != CLAIM_MADE)
        return claim == CLAIM_FLAGGED ? BOBBIN_CLOSED : BOBBIN_PENDING;
    struct wait_queue *other_end = &channel->queues[!end];
    wait_queue_begin_call(other_end);
    ring_transfer(&channel->ring, end, position, item);
    queue_wake(other_end, 1);
    wait_queue_end_call(other_end);
    return BOBBIN_OK;
}

OUT_OF_LINE int channel_try_during_copy(bobbin_channel *channel, enum ring_end end, void *item,
                                        enum copy_policy policy) {
    uint64_t began = 0;
    for (unsigned turns = 0;;) {
        if (policy == COPY_WAIT)
            spin_wait(&turns);
        else if (!began)
            began = clock_rough_ns();
        else if (clock_rough_ns() - began < COPY_GIVE_UP_NS)
            spin_pause();
        else
            return BOBBIN_PENDING;
        int status = channel_try_once(channel, end, item);
        if (status != BOBBIN_PENDING || channel_has_no_cell(channel, end, &status))
            return status;
    }
}

void bobbin_channel_close(bobbin_channel *channel) {
    if (channel_check(channel, channel, "bobbin_channel_close"))
        return;
    struct wait_queue *queues = channel->queues;
    wait_queue_begin_call(&queues[END_SEND]);
    wait_queue_begin_call(&queues[END_RECEIVE]);
    end_change_flags(&channel->ring, END_SEND, END_CLOSED, 0);
    queue_wake_all(&queues[END_SEND]);
    queue_wake_all(&queues[END_RECEIVE]);
}
