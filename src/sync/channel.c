/* A bounded channel between any mix of jobs, coroutines and threads. Only sleeping and waking lock.
 * Invariant: while anyone is queued at one end, the other end is flagged END_WATCHED. */
#include "sync/channel.h"

#include "base/clock.h"
#include "group/cancel_callback.h"
#include "job/self.h"

enum { CHANNEL_SPIN_NS = 10000, CHANNEL_PAUSE_NS = 300 };

struct channel_wait {
    struct queued_wait queued;
    bobbin_channel *channel;
    enum ring_end end;
    bool is_cancelled; /* under the mutex */
};

static void end_change_flags(bobbin_channel *channel, enum ring_end end, uint64_t set,
                             uint64_t clear) {
    atomic_u64 *word = &channel->ring.ends[end].word;
    uint64_t seen = load_relaxed(word);
    while (!compare_swap(word, &seen, (seen | set) & ~clear)) {
    }
}

/* Under the mutex: takes out the next who wait at `end`. */
static struct queued_wait *channel_take_waiters(bobbin_channel *channel, enum ring_end end) {
    struct queued_wait *woken = queue_take(
        &channel->queues[end], scheduler_has_lacked_threads(&channel->pool->scheduler), NULL);
    if (queue_is_empty(&channel->queues[end]))
        end_change_flags(channel, (enum ring_end) !end, 0, END_WATCHED);
    return woken;
}

static OUT_OF_LINE int channel_try_flagged(bobbin_channel *channel, enum ring_end end, void *item) {
    uint64_t position;
    struct queued_wait *woken = NULL;
    pthread_mutex_lock(&channel->lock);
    const enum claim claim = ring_claim(&channel->ring, end, END_CLOSED, &position);
    if (claim == CLAIM_MADE) {
        ring_transfer(&channel->ring, end, position, item);
        woken = channel_take_waiters(channel, (enum ring_end) !end);
    }
    pthread_mutex_unlock(&channel->lock);
    queue_wake(woken);
    return claim == CLAIM_MADE      ? BOBBIN_OK
           : claim == CLAIM_FLAGGED ? BOBBIN_CLOSED
                                    : BOBBIN_PENDING;
}

HOT_INLINE int channel_try(bobbin_channel *channel, enum ring_end end, void *item) {
    uint64_t position;
    const enum claim claim = ring_claim(&channel->ring, end, END_FLAGS, &position);
    if (UNLIKELY(claim != CLAIM_MADE))
        return claim == CLAIM_FLAGGED ? channel_try_flagged(channel, end, item) : BOBBIN_PENDING;
    ring_transfer(&channel->ring, end, position, item);
    return BOBBIN_OK;
}

/* Tries until it is done, or the channel is truly full or empty: a copy under way is waited out. */
static int channel_try_firmly(bobbin_channel *channel, enum ring_end end, void *item) {
    for (unsigned turns = 0;; spin_wait(&turns)) {
        const int status = channel_try(channel, end, item);
        uint64_t other;
        if (status != BOBBIN_PENDING)
            return status;
        if (ring_is_stuck(&channel->ring, end, &other))
            return other & END_CLOSED ? BOBBIN_CLOSED : BOBBIN_PENDING;
    }
}

/* Pausing between looks lets the other side get some items ahead, onto another cache line. */
static int channel_spin(bobbin_channel *channel, enum ring_end end, void *item) {
    const uint64_t began = clock_rough_ns();
    const uint64_t pause = channel->ring.capacity >= 32 ? CHANNEL_PAUSE_NS : 0;
    int status = BOBBIN_PENDING;
    for (uint64_t now = began; status == BOBBIN_PENDING && now - began < CHANNEL_SPIN_NS;) {
        const uint64_t paused = now;
        do {
            spin_pause();
        } while ((now = clock_rough_ns()) - paused < pause);
        status = channel_try(channel, end, item);
    }
    return status;
}

/* False if there is reason to try again instead. */
static bool channel_enqueue(struct channel_wait *waiting) {
    bobbin_channel *channel = waiting->channel;
    const enum ring_end end = waiting->end;
    uint64_t other;
    pthread_mutex_lock(&channel->lock);
    const bool queued = !waiting->is_cancelled &&
                        !(load_relaxed(&channel->ring.ends[END_SEND].word) & END_CLOSED) &&
                        ring_is_stuck(&channel->ring, end, &other) &&
                        compare_swap(&channel->ring.ends[!end].word, &other, other | END_WATCHED);
    if (queued) {
        queue_add(&channel->queues[end], &waiting->queued);
        fetch_add(&channel->suspended, 1);
    }
    pthread_mutex_unlock(&channel->lock);
    return queued;
}

/* One who was woken and will not try must pass the wake on. */
static void channel_wait_abandoned(struct wait_state *wait, bool was_woken) {
    const struct channel_wait *waiting = (const struct channel_wait *)wait;
    bobbin_channel *channel = waiting->channel;
    pthread_mutex_lock(&channel->lock);
    struct queued_wait *woken = was_woken ? channel_take_waiters(channel, waiting->end) : NULL;
    fetch_sub(&channel->suspended, 1U);
    pthread_mutex_unlock(&channel->lock);
    queue_wake(woken);
}

static void channel_wait_cancelled(void *arg) {
    struct channel_wait *waiting = arg;
    pthread_mutex_lock(&waiting->channel->lock);
    waiting->is_cancelled = true;
    pthread_mutex_unlock(&waiting->channel->lock);
    if (queue_withdraw(&waiting->queued.wait))
        waiting->queued.wait.waiter.wake(&waiting->queued.wait.waiter, bobbin_ok(), NULL);
}

/* A job's cancel ends its sends and receives. A coroutine's stops it instead. */
HOT_INLINE bool channel_caller_is_cancelled(const struct exec_context *context) {
    return context->kind == CONTEXT_JOB && context_is_cancelled(context);
}

static int channel_sleep_until_done(struct channel_wait *waiting, void *item) {
    bobbin_channel *channel = waiting->channel;
    const struct wait_terms terms = {
        channel->pool, NEVER,
        (void *)(uintptr_t)(waiting->end == END_SEND ? WAITS_FOR_SEND : WAITS_FOR_RECEIVE), NULL};
    for (;;) {
        if (wait_services_loops(current_context))
            own_loops_unwind_stopped();
        const bool queued = channel_enqueue(waiting);
        if (queued)
            wait_block(&waiting->queued.wait, &terms);
        if (channel_caller_is_cancelled(current_context)) {
            if (queued)
                channel_wait_abandoned(&waiting->queued.wait, true);
            return BOBBIN_CANCELLED;
        }
        const int status = channel_try_firmly(channel, waiting->end, item);
        if (queued)
            fetch_sub(&channel->suspended, 1U);
        if (status != BOBBIN_PENDING)
            return status;
    }
}

static OUT_OF_LINE int channel_wait(bobbin_channel *channel, enum ring_end end, void *item,
                                    const char *caller) {
    const enum context_kind kind = current_context->kind;
    int status = BOBBIN_PENDING;
    if (kind != CONTEXT_COROUTINE && channel->pool->scheduler.cpus > 1)
        status = channel_spin(channel, end, item);
    if (status == BOBBIN_PENDING)
        status = channel_try_firmly(channel, end, item);
    if (status != BOBBIN_PENDING || (status = wait_check_allowed(channel->pool, caller)))
        return status;
    struct channel_wait waiting = {
        .queued.queue = &channel->queues[end], .channel = channel, .end = end};
    wait_begin(&waiting.queued.wait, queue_withdraw, channel_wait_abandoned);
    if (kind != CONTEXT_JOB)
        return channel_sleep_until_done(&waiting, item);
    struct task *job = context_record();
    if (!job)
        return fail_no_memory(channel->pool, caller);
    struct hook hook = {.fn = channel_wait_cancelled, .arg = &waiting};
    hook_attach(handle_of(job), &hook, IF_LIVE);
    status = channel_sleep_until_done(&waiting, item);
    hook_detach(job, &hook);
    return status;
}

HOT_INLINE int channel_check(const bobbin_channel *channel, const void *item, const char *caller) {
    if (UNLIKELY(!channel))
        return fail_call(NULL, BOBBIN_INVALID, caller, "the channel is NULL");
    if (UNLIKELY(!item && channel->ring.item_size))
        return fail_call(channel->pool, BOBBIN_INVALID, caller, "the item is NULL");
    return BOBBIN_OK;
}

HOT_INLINE int channel_transfer(bobbin_channel *channel, enum ring_end end, void *item,
                                const char *caller) {
    if (channel_check(channel, item, caller))
        return BOBBIN_INVALID;
    wait_checkpoint(NULL);
    if (UNLIKELY(channel_caller_is_cancelled(current_context)))
        return BOBBIN_CANCELLED;
    const int status = channel_try(channel, end, item);
    return LIKELY(status != BOBBIN_PENDING) ? status : channel_wait(channel, end, item, caller);
}

int bobbin_send(bobbin_channel *channel, const void *item) {
    return channel_transfer(channel, END_SEND, (void *)item, "bobbin_send");
}

int bobbin_receive(bobbin_channel *channel, void *item) {
    return channel_transfer(channel, END_RECEIVE, item, "bobbin_receive");
}

int bobbin_try_send(bobbin_channel *channel, const void *item) {
    return channel_check(channel, item, "bobbin_try_send")
               ? BOBBIN_INVALID
               : channel_try_firmly(channel, END_SEND, (void *)item);
}

int bobbin_try_receive(bobbin_channel *channel, void *item) {
    return channel_check(channel, item, "bobbin_try_receive")
               ? BOBBIN_INVALID
               : channel_try_firmly(channel, END_RECEIVE, item);
}

void bobbin_channel_close(bobbin_channel *channel) {
    if (channel_check(channel, channel, "bobbin_channel_close"))
        return;
    pthread_mutex_lock(&channel->lock);
    end_change_flags(channel, END_SEND, END_CLOSED, END_WATCHED);
    end_change_flags(channel, END_RECEIVE, 0, END_WATCHED);
    struct queued_wait *woken = queue_take(&channel->queues[END_SEND], true, NULL);
    woken = queue_take(&channel->queues[END_RECEIVE], true, woken);
    pthread_mutex_unlock(&channel->lock);
    queue_wake(woken);
}
