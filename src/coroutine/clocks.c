#include "coroutine/clocks.h"

#include "base/spin.h"

#include <float.h>

/* The tolerance, as a share of the frame's length. It covers the error that a frame length rounded
 * to a float builds up over hours. */
#define TOLERANCE_SHARE 1e-3
#define LONGEST_TOLERATED_FRAME (1.0 / 30)

static uint64_t double_bits(double number) {
    return (uint64_t)bobbin_ok_double(number).value.i;
}

static double bits_double(uint64_t bits) {
    return bobbin_ok_int((int64_t)bits).value.d;
}

void clocks_init(struct loop_clocks *clocks, const bobbin_loop_options *options) {
    clocks->max_delta = options->max_delta;
    clocks->is_watched = options->on_wake != NULL;
    clocks->frame_period = 1 / options->frame_rate;
    clocks->paced_at = clocks->ticked_at = clock_now();
    clocks_set_scale(clocks, 1);
}

double clocks_scale(const struct loop_clocks *clocks) {
    return bits_double(load_relaxed(&clocks->scale));
}

void clocks_set_scale(struct loop_clocks *clocks, double scale) {
    store_relaxed(&clocks->scale, double_bits(scale));
}

static void clocks_publish(struct loop_clocks *clocks) {
    const uint64_t version = load_relaxed(&clocks->version);
    store_relaxed(&clocks->version, version + 1);
    /* Pairs with the fence in clocks_read: a reader that sees a new field sees the odd version. */
    fence_release();
    store_relaxed(&clocks->published.frame, clocks->now.frame);
    store_relaxed(&clocks->published.time, double_bits(clocks->now.time));
    store_relaxed(&clocks->published.delta, double_bits(clocks->now.delta));
    store_relaxed(&clocks->published.real_time, double_bits(clocks->now.real_time));
    store_relaxed(&clocks->published.real_delta, double_bits(clocks->now.real_delta));
    store_release(&clocks->version, version + 2);
}

bobbin_time clocks_read(const struct loop_clocks *clocks) {
    for (unsigned turns = 0;; spin_wait(&turns)) {
        const uint64_t version = load_acquire(&clocks->version);
        const bobbin_time time = {
            .frame = load_relaxed(&clocks->published.frame),
            .time = bits_double(load_relaxed(&clocks->published.time)),
            .delta = bits_double(load_relaxed(&clocks->published.delta)),
            .real_time = bits_double(load_relaxed(&clocks->published.real_time)),
            .real_delta = bits_double(load_relaxed(&clocks->published.real_delta)),
            .scale = clocks_scale(clocks)};
        /* Pairs with the fence in clocks_publish. */
        fence_acquire();
        if (version % 2 == 0 && version == load_relaxed(&clocks->version))
            return time;
    }
}

void clocks_advance(struct loop_clocks *clocks, double delta) {
    bobbin_time *now = &clocks->now;
    clocks->in_frame = true;
    clocks->paced_at = clocks->ticked_at = clock_now();
    now->frame++;
    now->real_delta = delta;
    /* The clocks stay finite, so that a wait for an infinite time never ends. */
    now->real_time = lesser_of(now->real_time + delta, DBL_MAX);
    now->delta = lesser_of(lesser_of(delta, clocks->max_delta) * clocks_scale(clocks), DBL_MAX);
    now->time = lesser_of(now->time + now->delta, DBL_MAX);
    clocks_publish(clocks);
}

double clocks_value(const struct loop_clocks *clocks, enum loop_clock clock) {
    return clock == LOOP_CLOCK_GAME   ? clocks->now.time
           : clock == LOOP_CLOCK_REAL ? clocks->now.real_time
                                      : (double)clocks->now.frame;
}

double clocks_tolerance(const struct loop_clocks *clocks, enum loop_clock clock) {
    const double frame = clock == LOOP_CLOCK_GAME   ? clocks->now.delta
                         : clock == LOOP_CLOCK_REAL ? clocks->now.real_delta
                                                    : 0;
    return lesser_of(frame, LONGEST_TOLERATED_FRAME) * TOLERANCE_SHARE;
}

double clocks_reached(const struct loop_clocks *clocks, enum loop_clock clock) {
    if (clock == LOOP_CLOCK_GAME && !(clocks->now.delta > 0))
        return -NEVER;
    return clocks_value(clocks, clock) + clocks_tolerance(clocks, clock);
}

bool clocks_game_time_has_reached(const struct loop_clocks *clocks, double time) {
    return time <= clocks->now.time + clocks_tolerance(clocks, LOOP_CLOCK_GAME);
}

/* A loop that sleeps while nothing is due has clocks that lag behind, and its next tick adds the
 * whole time since the last one. The part of that time before a wait began must not count towards
 * the wait. */
static double clocks_lag(const struct loop_clocks *clocks) {
    if (clocks->in_frame || (!clocks->is_paced && !clocks->is_watched))
        return 0;
    const double lag = clock_now() - clocks->ticked_at;
    return clocks->is_paced || lag > clocks->frame_period ? lag : 0;
}

double clocks_deadline(const struct loop_clocks *clocks, enum loop_clock clock, double span) {
    double lag = clock == LOOP_CLOCK_FRAMES ? 0 : clocks_lag(clocks);
    if (clock == LOOP_CLOCK_GAME)
        lag = lesser_of(lag, clocks->max_delta) * clocks_scale(clocks);
    return clocks_value(clocks, clock) + lag + span;
}
