#include "loop/time.h"

/* A share of the frame's length. It covers a frame length that was rounded to a float, for hours.
 */
#define SLACK 1e-3
/* A tick must come before max_delta has passed, or the rest would be cut from game time. */
#define SAFE_SHARE_OF_MAX_DELTA 0.9

static double least_of(double a, double b) {
    return a < b ? a : b;
}

static double time_scale(const bobbin_loop *loop) {
    return bits_double(load_relaxed(&loop->scale));
}

/* A sequence lock: the version is odd while the fields change. */
static void time_publish(bobbin_loop *loop) {
    const uint64_t version = load_relaxed(&loop->time_version);
    store_relaxed(&loop->time_version, version + 1);
    fence_release();
    store_relaxed(&loop->published[0], loop->now.frame);
    store_relaxed(&loop->published[1], double_bits(loop->now.time));
    store_relaxed(&loop->published[2], double_bits(loop->now.delta));
    store_relaxed(&loop->published[3], double_bits(loop->now.real_time));
    store_relaxed(&loop->published[4], double_bits(loop->now.real_delta));
    store_release(&loop->time_version, version + 2);
}

bobbin_time bobbin_loop_time(const bobbin_loop *loop) {
    bobbin_time time = {0};
    if (!loop) {
        fail_call(NULL, BOBBIN_INVALID, "bobbin_loop_time", "the loop is NULL");
        return time;
    }
    for (unsigned turns = 0;; spin_wait(&turns)) {
        const uint64_t version = load_acquire(&loop->time_version);
        time = (bobbin_time){.frame = load_relaxed(&loop->published[0]),
                             .time = bits_double(load_relaxed(&loop->published[1])),
                             .delta = bits_double(load_relaxed(&loop->published[2])),
                             .real_time = bits_double(load_relaxed(&loop->published[3])),
                             .real_delta = bits_double(load_relaxed(&loop->published[4])),
                             .scale = time_scale(loop)};
        fence_acquire();
        if (version % 2 == 0 && version == load_relaxed(&loop->time_version))
            return time;
    }
}

int bobbin_loop_set_time_scale(bobbin_loop *loop, double scale) {
    if (!loop || !(scale >= 0 && scale < NEVER))
        return fail_call(loop ? loop->pool : NULL, BOBBIN_INVALID, "bobbin_loop_set_time_scale",
                         loop ? "the scale must be finite, and 0 or more" : "the loop is NULL");
    store_relaxed(&loop->scale, double_bits(scale));
    if (!loop_is_mine(loop) && !exchange(&loop->nudge_is_sent, 1))
        mailbox_send(&loop->mailbox, &loop->nudge, MAIL_NUDGE);
    return BOBBIN_OK;
}

static void time_collect(bobbin_loop *loop, size_t clock, double now) {
    for (struct heap_node *node; (node = heap_take_due(&loop->alarms[clock], now));)
        list_append(&loop->due.unsorted, &CONTAINER_OF(node, struct coroutine, alarm)->turn);
}

void time_advance(bobbin_loop *loop, double delta) {
    bobbin_time *now = &loop->now;
    now->frame++;
    now->real_delta = delta;
    now->real_time += delta;
    now->delta = least_of(delta, loop->options.max_delta) * time_scale(loop);
    now->time += now->delta;
    loop->slack = least_of(now->delta, 1.0 / 30) * SLACK;
    /* Steps that the host did not take are not owed for ever. */
    loop->fixed_debt = least_of(loop->fixed_debt, loop->options.fixed_step) + now->delta;
    time_publish(loop);
    if (now->delta > 0)
        time_collect(loop, CLOCK_GAME, now->time + loop->slack);
    time_collect(loop, CLOCK_REAL, now->real_time + least_of(delta, 1.0 / 30) * SLACK);
    time_collect(loop, CLOCK_FRAMES, (double)now->frame);
}

/* A loop that sleeps while nothing is due has clocks that lag, and its next tick makes up for that.
 * The time before a wait began must not count towards it. */
static double time_lag(const bobbin_loop *loop) {
    if (loop->in_frame || (!loop->is_paced && mailbox_wakeup(&loop->mailbox) < 0))
        return 0;
    const double lag = clock_now() - loop->ticked_at;
    return loop->is_paced || lag > 1 / loop->options.frame_rate ? lag : 0;
}

double time_deadline(const bobbin_loop *loop, size_t clock, double span) {
    if (clock == CLOCK_FRAMES)
        return (double)loop->now.frame + span;
    const double lag = time_lag(loop);
    if (clock == CLOCK_REAL)
        return loop->now.real_time + lag + span;
    return loop->now.time + least_of(lag, loop->options.max_delta) * time_scale(loop) + span;
}

static bool loop_wants_every_frame(const bobbin_loop *loop) {
    const bobbin_loop_options *options = &loop->options;
    return options->on_update || options->on_late_update || options->on_fixed_update ||
           !list_is_empty(&loop->next_frame) || !list_is_empty(&loop->polled) ||
           !list_is_empty(&loop->fixed_waits) || !list_is_empty(&loop->end_waits) ||
           loop->alarms[CLOCK_FRAMES].count || !batch_is_empty(&loop->due) ||
           !batch_is_empty(&loop->updating) || (loop->left_work && !batch_is_empty(&loop->ready));
}

double time_next_tick(const bobbin_loop *loop) {
    const double next_frame = loop->paced_at + 1 / loop->options.frame_rate;
    if (loop_wants_every_frame(loop))
        return next_frame;
    double span = heap_soonest(&loop->alarms[CLOCK_REAL]) - loop->now.real_time;
    const double game_span = heap_soonest(&loop->alarms[CLOCK_GAME]) - loop->now.time;
    const double scale = time_scale(loop);
    if (game_span != NEVER && scale > 0)
        span = least_of(least_of(span, game_span / scale),
                        loop->options.max_delta * SAFE_SHARE_OF_MAX_DELTA);
    return loop->ticked_at + span > next_frame ? loop->ticked_at + span : next_frame;
}
