/* A loop runs coroutines on one thread, in step with that thread's frames.
 *
 * The "loop thread" is the thread that created the loop. Only it may call the functions that drive
 * the loop: bobbin_loop_tick and its four steps, bobbin_loop_poll, bobbin_loop_run and
 * bobbin_loop_destroy. From another thread or from a job, they report BOBBIN_WRONG_THREAD. From a
 * coroutine or from one of the loop's callbacks, they report BOBBIN_INVALID. */
#ifndef BOBBIN_LOOP_H
#define BOBBIN_LOOP_H

#include <bobbin/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An opaque loop. Several loops may share a pool. */
typedef struct bobbin_loop bobbin_loop;

/* Options for bobbin_loop_create. No number may be negative or NaN. */
typedef struct {
    /* The game time between fixed updates. The default is 0.02. */
    double fixed_step;
    /* The most time that one frame can add to game time, before scaling. The default is 1/3. */
    double max_delta;
    /* The real time that coroutines may use in one frame. Once it is spent, the update resumes no
     * more coroutines, except those of priority BOBBIN_HIGH, and those that were still due go first
     * in the next frame. Unwinding stopped coroutines counts too. The default is no limit. */
    double frame_budget;
    /* Frames per second, for bobbin_loop_run and bobbin_loop_timeout. The default is 60. */
    double frame_rate;
    /* The stack size of each coroutine. The default is 256 KiB. It is rounded up to a power of two
     * from 16 KiB to 4 GiB. Only the pages that a coroutine touches use memory, and there is a
     * guard page below each stack. */
    size_t stack_size;
    /* Called on the loop thread, outside any coroutine. bobbin_loop_tick gives the order. */
    bobbin_callback on_fixed_update, on_update, on_late_update;
    void *user; /* passed to the three callbacks above, and to on_wake */
    union {
        /* For another event loop that cannot watch bobbin_loop_fd. It is called when
         * bobbin_loop_poll comes to have work, at most once between two polls or updates, and never
         * after bobbin_loop_destroy has returned. Any thread may call it, with Bobbin's locks held.
         * So it must only wake the loop thread, and must not call Bobbin. */
        bobbin_callback on_wake;
        uint64_t on_wake_storage; /* private: gives `on_wake` the same size on every platform */
    };
    uint64_t reserved[3]; /* room for later fields; leave it zero */
} bobbin_loop_options;

/* A loop's clocks. They advance only when a frame begins, so all of the fixed steps in one frame
 * see the same values. */
typedef struct {
    uint64_t frame;       /* how many frames have begun; 0 before the first */
    double time;          /* game time: the sum of `delta` */
    double delta;         /* real_delta, capped at max_delta, multiplied by `scale` */
    double real_time;     /* real time: the sum of `real_delta` */
    double real_delta;    /* the time that the caller passed for this frame */
    double scale;         /* the time scale that was last set; 1 at first */
    uint64_t reserved[4]; /* room for later fields */
} bobbin_time;

/* Creates a loop that belongs to the calling thread. That thread must destroy the loop before it
 * exits, and before the pool is destroyed. On failure this reports the error, sets errno to EINVAL
 * or ENOMEM, and returns NULL. */
bobbin_loop *bobbin_loop_create(bobbin_pool *pool, const bobbin_loop_options *options);

/* Stops every coroutine, even shielded ones, waits for their descendants, runs their clean-ups, and
 * frees the loop. Coroutines that have not started are cancelled. Their handles stay valid. */
void bobbin_loop_destroy(bobbin_loop *loop);

/* ---- Driving a loop ---- */

/* Runs one frame. `delta` is the real time since the previous frame. A frame has three phases:
 *   1. For each fixed step that is due, call on_fixed_update, and then resume the coroutines in
 *      bobbin_wait_fixed_update.
 *   2. Call on_update. Resume the coroutines whose wait is over, in the order in which they began
 *      to wait. Start the posted coroutines.
 *   3. Call on_late_update, and then resume the coroutines in bobbin_wait_end_of_frame.
 * A tick never runs a job or waits for a task, unless one of your callbacks waits. Returns
 * BOBBIN_INVALID if `delta` is negative or not finite. A frame has at most a million fixed steps;
 * any more are reported and dropped. */
int bobbin_loop_tick(bobbin_loop *loop, double delta);

/* An engine that has its own phases calls this function and the next three instead of
 * bobbin_loop_tick. This one advances the clocks, and runs nothing. It fails in the same cases as
 * bobbin_loop_tick. */
int bobbin_loop_begin_frame(bobbin_loop *loop, double delta);

/* Phase 1 of a tick. If a fixed step is due, this calls step(arg), or on_fixed_update if `step` is
 * NULL, resumes the coroutines in bobbin_wait_fixed_update, and returns true. Call it until it
 * returns false. It also returns false on an error. */
bool bobbin_loop_fixed_step(bobbin_loop *loop, bobbin_callback step, void *arg);

/* Runs phase 2 of a tick. */
int bobbin_loop_update(bobbin_loop *loop);

/* Runs phase 3 of a tick. */
int bobbin_loop_end_frame(bobbin_loop *loop);

/* Does the work that needs no new frame: resumes the coroutines that a task, a guard or a channel
 * has woken, unwinds stopped coroutines, and starts posted ones. Each poll between frames gets a
 * full frame budget. */
int bobbin_loop_poll(bobbin_loop *loop);

/* Drives the loop until `task` ends, for a program that has no frame loop of its own. It ticks by
 * the real clock when a frame is needed, polls when there is work, and otherwise sleeps. Like
 * bobbin_await, it closes a group first, and at the end releases one reference and returns the
 * result. If the call itself is an error, the caller keeps its reference. */
bobbin_result bobbin_loop_run(bobbin_loop *loop, bobbin_task task);

/* Returns a descriptor that is readable while bobbin_loop_poll has work to do, for another event
 * loop to watch. The loop owns it: do not read it or close it. Call this on the loop thread. On
 * failure it returns a negative status. */
int bobbin_loop_fd(bobbin_loop *loop);

/* Returns the time until the loop needs a tick, for another event loop's timer. Returns -1 if no
 * tick is needed, or if the caller is not on the loop thread. Call it again after each tick or
 * poll, and after starting a coroutine. */
double bobbin_loop_timeout(const bobbin_loop *loop);

/* ---- Clocks and state. Any thread may call these. ---- */

/* Returns the loop's clocks. All of the values come from the same frame. */
bobbin_time bobbin_loop_time(const bobbin_loop *loop);

/* Sets how fast game time runs, from the next frame on. At 0, game-time waits and fixed steps are
 * paused. Returns BOBBIN_INVALID if `scale` is negative or not finite. */
int bobbin_loop_set_time_scale(bobbin_loop *loop, double scale);

/* Returns how many of the loop's coroutines have not ended, including those that have not started,
 * or 0 for NULL. The count is exact only while no other thread is adding coroutines or driving the
 * loop. */
size_t bobbin_loop_count(const bobbin_loop *loop);

/* Returns whether the caller is on the loop thread, or false for NULL. In a job it returns false,
 * even if the loop thread is running that job during an await, unless the job itself created the
 * loop. */
bool bobbin_on_loop_thread(const bobbin_loop *loop);

/* Like bobbin_on_loop_thread, but before returning false it reports BOBBIN_WRONG_THREAD with the
 * message "<what> can only be called from the main thread". */
bool bobbin_require_loop_thread(const bobbin_loop *loop, const char *what);

/* ---- Starting coroutines. Any thread may call these. ----
 *
 * Each returns a task, which follows the rules in bobbin/task.h. The body runs on the loop thread.
 * If no stack can be allocated for it, the task ends with BOBBIN_NO_MEMORY. */

/* Starts fn(arg) as a coroutine. On the loop thread, the body runs at once, up to its first wait.
 * If the caller is not on the loop thread, or some `after` tasks have not ended, the coroutine is
 * posted, as by bobbin_post. So is one that cannot get a permit of its `limit` at once. */
bobbin_task bobbin_start(bobbin_loop *loop, bobbin_fn fn, void *arg, const bobbin_options *options);

/* Queues fn(arg) as a coroutine that starts at the next update or poll. Posted coroutines start in
 * the order in which they were posted, unless they wait for inputs or for a limit. */
bobbin_task bobbin_post(bobbin_loop *loop, bobbin_fn fn, void *arg, const bobbin_options *options);

/* Like bobbin_then, but the continuation is a coroutine, which is posted when `previous` ends. */
bobbin_task bobbin_then_on_loop(bobbin_task previous, bobbin_loop *loop, bobbin_then_fn fn,
                                void *arg, const bobbin_options *options);

/* ---- Waiting. Call these inside a coroutine, at any call depth. ----
 *
 * Each returns BOBBIN_OK once the wait is over. Outside a coroutine, or in a clean-up or a
 * predicate, each reports BOBBIN_WRONG_THREAD and returns at once. The waits that count frames or
 * seconds can also fail with BOBBIN_NO_MEMORY.
 *
 * A stopped coroutine does not return from its wait, and its C++ destructors do not run. The loop
 * unlocks the coroutine's guards, cancels its descendants, waits for them to end, and then runs its
 * clean-ups. An await, a lock, a send or a receive is a wait even if it could complete at once: a
 * cancelled coroutine stops there, and the coroutine yields if the frame budget is spent.
 *
 * With the option stop_returns, the guards are unlocked and the descendants end in the same way,
 * and then the wait returns BOBBIN_CANCELLED; bobbin_lock returns NULL, and bobbin_wait_for false.
 * The body must then return. Each later wait is stopped too, unless a shield is on, or it awaits a
 * task that has ended or is cancelled. A body that ignores 1,000 stops is reported, and is ended in
 * its wait. */

/* Waits until the next frame's update. */
int bobbin_yield(void);

/* Yields if the frame budget is spent. Otherwise it returns at once, unless the coroutine has been
 * cancelled, in which case it stops here. */
int bobbin_yield_if_over_budget(void);

/* Waits until the update that is `frames` frames from now. 0 counts as 1. */
int bobbin_wait_frames(uint64_t frames);

/* Waits until the first update by which `seconds` of game time have passed. With 0 or less it acts
 * as bobbin_yield. NaN is BOBBIN_INVALID. */
int bobbin_wait_seconds(double seconds);

/* Like bobbin_wait_seconds, but in the loop's real time, which the time scale and max_delta do not
 * affect. */
int bobbin_wait_real_seconds(double seconds);

/* Waits until the first update at which the loop's game time has reached `time`. If it has already,
 * this acts as bobbin_yield_if_over_budget. So bobbin_wait_until_time(next += period) repeats
 * without drift. NaN is BOBBIN_INVALID. */
int bobbin_wait_until_time(double time);

/* Waits until just after the next fixed update. */
int bobbin_wait_fixed_update(void);

/* Waits until just after the next late update. */
int bobbin_wait_end_of_frame(void);

/* Waits until ready(arg) returns true. The predicate is called now, and then once in each update,
 * on the loop thread. The predicate must not wait. */
int bobbin_wait_until(bool (*ready)(void *arg), void *arg);

/* Like bobbin_wait_until, but waits until busy(arg) returns false. */
int bobbin_wait_while(bool (*busy)(void *arg), void *arg);

/* Returns whether the caller must return because it has been stopped: it is a coroutine to which a
 * stop has returned BOBBIN_CANCELLED and which no shield protects, or it is a generator that is
 * being destroyed. Any code may call this. */
bool bobbin_stopping(void);

/* ---- Clean-ups and shields. Outside a coroutine, each reports BOBBIN_WRONG_THREAD. ---- */

/* Registers a clean-up: cleanup(arg) is called when the coroutine is stopped or returns. Inside a
 * generator, it is called when the generator ends. Clean-ups run newest first, on the thread that
 * ran the body.
 *
 * After a stop, the body's local variables still exist when the clean-ups run. After a return they
 * do not, so before returning, pop any clean-up that uses them. A coroutine's clean-up cannot wait
 * for a task or a frame, and tasks that it starts have no parent. If this call fails with
 * BOBBIN_NO_MEMORY, `cleanup` is never called. */
int bobbin_defer(bobbin_callback cleanup, void *arg);

/* Removes the newest clean-up, and calls it now if `run` is true. Returns BOBBIN_INVALID if there
 * is none. */
int bobbin_defer_pop(bool run);

/* Turns the calling task's shield on or off, and returns the previous setting. A shield postpones
 * cancellation; bobbin_cancelled() still tells of it. Outside a task this does nothing, and returns
 * false.
 *
 * In a coroutine: while it is on, waits complete as usual, and the children that the coroutine
 * starts are not cancelled. Children that it started earlier are cancelled. The coroutine stops at
 * its first wait after the shield is turned off. bobbin_loop_destroy ignores these shields.
 *
 * In a job: while it is on, parallel calls, sends and receives run to their end, even while the
 * pool is being destroyed, and what the job submits is not cancelled with the job's group. That
 * group still waits for it. Inside the body of a parallel call, it covers only that call of the
 * body. */
bool bobbin_shield(bool on);

#ifdef __cplusplus
}
#endif

#endif
