/* A loop's three clocks: game time, real time and the frame count. They advance only when a frame
 * begins. */
#ifndef BOBBIN_COROUTINE_CLOCKS_H
#define BOBBIN_COROUTINE_CLOCKS_H

#include "base/atomic.h"
#include "base/clock.h"

#include <bobbin/loop.h>

enum loop_clock { LOOP_CLOCK_GAME, LOOP_CLOCK_REAL, LOOP_CLOCK_FRAMES, LOOP_CLOCKS };

struct loop_clocks {
    /* Only the loop thread uses these. */
    bobbin_time now;
    double max_delta, frame_period;
    double ticked_at; /* when the last frame began, on clock_now() */
    double paced_at;  /* when that frame was due */
    bool in_frame;
    bool is_paced;   /* bobbin_loop_run is driving the loop */
    bool is_watched; /* another event loop drives it, and ticks it only when a tick is needed */

    /* Any thread reads these. `version` is a sequence lock: it is odd while `published` changes. */
    OWN_CACHE_LINE atomic_u64 version;
    struct {
        atomic_u64 frame, time, delta, real_time, real_delta;
    } published;
    atomic_u64 scale; /* any thread writes this too */
};

INTERNAL void clocks_init(struct loop_clocks *clocks, const bobbin_loop_options *options);
/* Begins a frame. */
INTERNAL void clocks_advance(struct loop_clocks *clocks, double delta);
INTERNAL double clocks_value(const struct loop_clocks *clocks, enum loop_clock clock);
/* A deadline that is at most this far ahead counts as reached, so that rounding loses no frame. */
INTERNAL double clocks_tolerance(const struct loop_clocks *clocks, enum loop_clock clock);
/* Returns the latest deadline that is due in this frame. */
INTERNAL double clocks_reached(const struct loop_clocks *clocks, enum loop_clock clock);
INTERNAL bool clocks_game_time_has_reached(const struct loop_clocks *clocks, double time);
/* Returns the deadline of a wait that begins now and lasts for `span`. */
INTERNAL double clocks_deadline(const struct loop_clocks *clocks, enum loop_clock clock,
                                double span);

/* Any thread may call these. */
INTERNAL bobbin_time clocks_read(const struct loop_clocks *clocks);
INTERNAL double clocks_scale(const struct loop_clocks *clocks);
INTERNAL void clocks_set_scale(struct loop_clocks *clocks, double scale);

static inline double lesser_of(double a, double b) {
    return a < b ? a : b;
}

#endif
