/* How the items are shared:
 *   1. lane_run() halves its range, pushes the back half as a fork, and recurses into the front
 *      half, until the range is about `lane->chunk` items. So every item that a thread has not
 *      begun can be stolen, and a thief gets the oldest fork, which is the largest.
 *   2. It times each call of the body, and resizes `lane->chunk` to take about CHUNK_NS.
 *   3. A thief sets a free bit of `lanes_taken`, runs its range as in step 1, and clears the bit.
 *      Both steps acquire and release, so data that the body keeps for each lane passes safely from
 *      thread to thread. If no bit is free, the thief declines the range, and the owner of the
 *      fork runs it.
 *   4. A pool thread that is about to sleep in a join has had all of its forks stolen. Unless
 *      one was declined, it has no more items to run, and clears its bit early. Otherwise the
 *      spare thread that takes its place would have to decline every range.
 *   5. The first failure or cancellation is stored in `status`, after which no chunk starts.
 * The owner runs every fork that was not stolen, so the call finishes even if no worker is free. */
#include "parallel/lanes.h"

#include "base/assert.h"
#include "base/clock.h"
#include "base/spin.h"
#include "os/fork.h"
#include "parallel/call.h"
#include "parallel/fork.h"
#include "parallel/share.h"

enum {
    CHUNK_NS = 8000,          /* long enough to hide a fork and two clock readings */
    SHORTEST_CHUNK_NS = 1500, /* about what a steal costs: a finer cut gains nothing */
    CHUNKS_PER_LANE = 16,     /* at least, so that a run of expensive items spans several */
};

enum { LANE_WORDS = (MOST_WORKERS + 1) / 64 };

struct parallel_for {
    bobbin_pool *pool;
    bobbin_range_fn body;
    void *arg;
    size_t grain, max_chunk;
    size_t first_chunk;
    size_t usual_chunk;   /* a chunk is larger only if it would otherwise be very short */
    size_t largest_chunk; /* even then */
    float cautious_ns;    /* what an expensive item cost in the last call, or 0 */
    struct origin origin;
    const char *name; /* of each thread's share */
    atomic_u32 status;
    /* The highest cost of an item, in picoseconds. Racing writers may lose an update. */
    atomic_u64 highest_ps;
    /* Each steal writes these, so they share no line with what each chunk reads. */
    OWN_CACHE_LINE atomic_u64 thieves_spent_ns;
    /* Lane n is bit n / LANE_WORDS of word n % LANE_WORDS, so that thieves seldom share a word. */
    atomic_u64 lanes_taken[LANE_WORDS];
};

/* One thread's part in a parallel for. */
struct lane {
    struct parallel_for *shared;
    struct thread_state *thread; /* NULL if nothing can be forked */
    unsigned number;
    bool is_in_body;
    size_t chunk; /* the items to aim for in the next call of the body */
    uint64_t spent_ns;
    struct lane *outer;        /* the thread's lane in an enclosing parallel for */
    struct range *newest_fork; /* of those that it has not joined; or NULL */
    struct join_resource resource;
};

enum range_state { RANGE_OFFERED, RANGE_ACCEPTED, RANGE_DECLINED };

struct range {
    struct parallel_for *shared;
    size_t begin, end;
    struct range *older_fork; /* in the same lane */
    atomic_u32 state;         /* enum range_state; its thief changes it */
};

static THREAD_LOCAL struct lane *current_lane;
RESET_IN_FORKED_CHILD(current_lane, NULL);

static void for_fail(struct parallel_for *shared, int status) {
    uint32_t none = BOBBIN_OK;
    compare_swap(&shared->status, &none, (uint32_t)status);
}

static bool for_has_stopped(struct parallel_for *shared) {
    if (UNLIKELY(parallel_checkpoint()))
        for_fail(shared, BOBBIN_CANCELLED);
    return load_relaxed(&shared->status) != BOBBIN_OK;
}

/* How many items take `ns`: at least 1, and otherwise at most `most`. */
static size_t items_in(double ns, double ns_per_item, size_t most) {
    const double items = ns / ns_per_item;
    return items < 1 || !most ? 1 : items < (double)most ? (size_t)items : most;
}

/* The size of the next chunk, given what the items of the last one cost. */
static size_t chunk_after(const struct parallel_for *shared, double ns_per_item) {
    const size_t usual = items_in(CHUNK_NS, ns_per_item, shared->usual_chunk);
    const size_t shortest = items_in(
        SHORTEST_CHUNK_NS, ns_per_item > shared->cautious_ns ? ns_per_item : shared->cautious_ns,
        shared->largest_chunk);
    return usual > shortest ? usual : shortest;
}

static void lane_run_chunk(struct lane *lane, size_t begin, size_t end) {
    struct parallel_for *shared = lane->shared;
    ASSERT(begin < end && !lane->is_in_body && !lane->resource.is_released);
    /* Publishing the forks now takes two compare-and-swaps, which is cheaper than making a thief
     * request or force-publish them. */
    if (lane->thread)
        forks_publish_owner(&lane->thread->forks);
    const uint64_t began = clock_rough_ns();
    lane->is_in_body = true;
    const int status = shared->body(shared->arg, begin, end, lane->number);
    lane->is_in_body = false;
    current_context = shared->origin.settings.context;
    const uint64_t spent = clock_rough_ns() - began + 1;
    if (UNLIKELY(status))
        for_fail(shared, status);
    lane->spent_ns += spent;
    if (spent > (uint64_t)2 * SHORTEST_CHUNK_NS &&
        spent * 1000 / (end - begin) > load_relaxed(&shared->highest_ps))
        store_relaxed(&shared->highest_ps, spent * 1000 / (end - begin));
    /* The chunk grows at most eightfold, because a few cheap items say little about the rest. */
    const size_t chunk = chunk_after(shared, (double)spent / (double)(end - begin));
    lane->chunk = chunk / 8 < lane->chunk ? chunk : lane->chunk * 8;
}

static void range_run_stolen(void *arg);

static bool lane_takes_whole(const struct lane *lane, size_t size) {
    return size <= lane->shared->max_chunk &&
           (size / 2 < lane->shared->grain || size - size / 4 <= lane->chunk);
}

/* Splits at a multiple of 16 items where possible, so that a vectorized body has no remainder. With
 * a bound on the chunks, it splits at a multiple of the grain, so that only the last is short. */
static size_t range_middle(const struct parallel_for *shared, size_t begin, size_t end) {
    const size_t half = (end - begin) / 2, grain = shared->grain;
    if (shared->max_chunk != SIZE_MAX)
        return begin + (half > grain ? half - half % grain : grain);
    return begin + (half >= 64 && half - half % 16 >= grain ? half - half % 16 : half);
}

static void lane_run(struct lane *lane, size_t begin, size_t end) {
    struct parallel_for *shared = lane->shared;
    struct thread_state *thread = lane->thread;
    while (!for_has_stopped(shared)) {
        if (lane_takes_whole(lane, end - begin)) {
            lane_run_chunk(lane, begin, end);
            return;
        }
        struct range back = {
            shared, range_middle(shared, begin, end), end, lane->newest_fork, {RANGE_OFFERED}};
        const uint32_t depth = thread ? load_relaxed(&thread->forks.depth) : FORK_SLOTS;
        if (depth < FORK_SLOTS) {
            lane->newest_fork = &back;
            fork_push(thread, depth, range_run_stolen, &back, &shared->origin);
        }
        lane_run(lane, begin, back.begin);
        if (depth < FORK_SLOTS)
            fork_pop_or_join(thread, depth, &shared->origin, &lane->resource);
        lane->newest_fork = back.older_fork;
        /* A range that was not stolen is still offered. This thread runs it, or a declined one. */
        if (load_relaxed(&back.state) == RANGE_ACCEPTED)
            return;
        begin = back.begin;
    }
}

/* Each worker tries a different lane first. On many CPUs, compare-and-swaps on one word would fail
 * several times for each steal. */
static bool lane_acquire(struct parallel_for *shared, unsigned *number) {
    const unsigned lanes = shared->pool->scheduler.workers + 1;
    const unsigned first = own_states.pool_thread ? own_states.pool_thread->index + 1 : 0;
    for (unsigned tries = 0; tries < lanes; tries++) {
        *number = (first + tries) % lanes;
        atomic_u64 *word = &shared->lanes_taken[*number % LANE_WORDS];
        const uint64_t bit = UINT64_C(1) << *number / LANE_WORDS;
        for (uint64_t taken = load_relaxed(word); !(taken & bit);)
            if (compare_swap(word, &taken, taken | bit))
                return true;
    }
    return false;
}

static void lane_release(struct lane *lane) {
    atomic_u64 *word = &lane->shared->lanes_taken[lane->number % LANE_WORDS];
    const uint64_t bit = UINT64_C(1) << lane->number / LANE_WORDS;
    ASSERT(load_relaxed(word) & bit);
    lane->resource.is_released = true;
    fetch_sub(word, bit);
}

/* Step 4. A thief accepts or declines a range just after it has stolen it. */
static void lane_release_if_finished(struct join_resource *resource) {
    struct lane *lane = CONTAINER_OF(resource, struct lane, resource);
    for (const struct range *range = lane->newest_fork; range; range = range->older_fork) {
        for (unsigned turns = 0; load_relaxed(&range->state) == RANGE_OFFERED;)
            spin_wait(&turns);
        if (load_relaxed(&range->state) == RANGE_DECLINED)
            return;
    }
    lane_release(lane);
}

static void lane_run_as_new(struct lane *lane, size_t begin, size_t end) {
    lane->resource.release_if_unneeded = lane_release_if_finished;
    lane->thread = parallel_may_share(current_context)
                       ? thread_state_in(&lane->shared->pool->scheduler)
                       : NULL;
    lane->chunk = lane->shared->first_chunk;
    lane->outer = current_lane;
    current_lane = lane;
    lane_run(lane, begin, end);
    current_lane = lane->outer;
}

static int range_run_in_free_lane(void *arg) {
    struct range *range = arg;
    struct parallel_for *shared = range->shared;
    struct lane lane = {.shared = shared};
    const bool has_lane = lane_acquire(shared, &lane.number);
    store_relaxed(&range->state, has_lane ? RANGE_ACCEPTED : RANGE_DECLINED);
    if (!has_lane)
        return BOBBIN_OK;
    lane_run_as_new(&lane, range->begin, range->end);
    fetch_add(&shared->thieves_spent_ns, lane.spent_ns);
    if (!lane.resource.is_released)
        lane_release(&lane);
    return BOBBIN_OK;
}

static void range_run_stolen(void *arg) {
    struct range *range = arg;
    struct parallel_for *shared = range->shared;
    const struct thread_settings own = thread_settings_swap(shared->origin.settings);
    /* A thread that is waiting to join a stolen fork may steal part of that range back. It then
     * uses the lane that it already has, unless it is waiting inside the body. */
    struct lane *lane = current_lane;
    if (lane && lane->shared == shared && !lane->is_in_body && !lane->resource.is_released) {
        store_relaxed(&range->state, RANGE_ACCEPTED);
        lane_run(lane, range->begin, range->end);
    } else {
        share_run(shared->pool, shared->name, range_run_in_free_lane, range);
    }
    thread_settings_swap(own);
}

/* The last call's cost only guides the sizes, because the items may have become expensive since.
 * The workload `skewed-1e4` needs both CHUNKS_PER_LANE and `cautious_ns`. */
static void for_size_chunks(struct parallel_for *shared, size_t count, size_t lanes,
                            struct item_cost cost) {
    shared->usual_chunk = count / lanes / CHUNKS_PER_LANE;
    shared->largest_chunk = count / 4;
    shared->cautious_ns = cost.highest_ns > 2 * cost.mean_ns ? cost.highest_ns : 0;
    shared->first_chunk =
        cost.mean_ns > 0 ? items_in(CHUNK_NS, cost.mean_ns, shared->usual_chunk) : 1;
}

/* Sets the fields one by one, to avoid zeroing the unused words of `lanes_taken`. The caller gets
 * lane 0. */
static void for_init(struct parallel_for *shared, const struct for_call *call,
                     struct item_cost cost) {
    const size_t lanes = call->pool->scheduler.workers + 1;
    shared->pool = call->pool;
    shared->name = share_name("bobbin_for");
    shared->body = call->body;
    shared->arg = call->arg;
    shared->grain = call->grain;
    shared->max_chunk = call->max_chunk;
    for_size_chunks(shared, call->count, lanes, cost);
    origin_capture(&shared->origin);
    store_relaxed(&shared->status, BOBBIN_OK);
    store_relaxed(&shared->thieves_spent_ns, 0);
    store_relaxed(&shared->highest_ps, 0);
    for (size_t word = 0; word < lanes && word < LANE_WORDS; word++)
        store_relaxed(&shared->lanes_taken[word], word == 0);
}

int lanes_run(const struct for_call *call, size_t begin, struct item_cost *cost) {
    struct parallel_for shared;
    for_init(&shared, call, *cost);
    struct lane lane = {.shared = &shared};
    lane_run_as_new(&lane, begin, call->count);
    ASSERT(load_relaxed(&shared.lanes_taken[0]) == !lane.resource.is_released);

    const int status = (int32_t)load_relaxed(&shared.status);
    const uint64_t spent_ns = lane.spent_ns + load_relaxed(&shared.thieves_spent_ns);
    cost->highest_ns = (float)load_relaxed(&shared.highest_ps) / 1000;
    /* A call that stopped early did not time every item, so it must not count as a short one. */
    cost->mean_ns = status ? INFINITY : (float)spent_ns / (float)(call->count - begin);
    return status;
}
