#include "parallel/lanes.h"

#include "base/clock.h"
#include "parallel/fork.h"

enum {
    CHUNK_NS = 8000,          /* long enough to hide a fork and two clock readings */
    SHORTEST_CHUNK_NS = 1500, /* about what a steal costs: a finer cut gains nothing */
    CHUNKS_PER_LANE = 16,     /* at least, so that a dear stretch is never all in one chunk */
};

struct parallel_loop {
    bobbin_pool *pool;
    bobbin_range_fn body;
    void *arg;
    size_t count, grain, largest_chunk, first_chunk;
    const struct exec_context *job; /* whose cancel stops it, or NULL */
    atomic_u32 status;
    OWN_CACHE_LINE atomic_u64 thieves_spent_ns;
    atomic_u64 costliest_ps; /* an item, in the dearest long chunk; racing writers may lose one */
    atomic_u64 lanes_taken[(MOST_WORKERS + 1) / 64];
};

/* One thread's part in a loop. */
struct lane {
    struct parallel_loop *loop;
    struct thread_state *thread;
    unsigned number;
    bool is_in_body;
    size_t chunk;
    uint64_t spent_ns;
    struct lane *outer;
};

struct range {
    struct parallel_loop *loop;
    size_t begin, end;
    bool is_left; /* by a thief that found no lane free */
};

static THREAD_LOCAL struct lane *own_lane;

static void loop_fail(struct parallel_loop *loop, int status) {
    uint32_t none = BOBBIN_OK;
    compare_swap(&loop->status, &none, (uint32_t)status);
}

static bool loop_is_over(struct parallel_loop *loop) {
    if (loop->job && UNLIKELY(context_is_cancelled(loop->job)))
        loop_fail(loop, BOBBIN_CANCELLED);
    return load_relaxed(&loop->status) != BOBBIN_OK;
}

static size_t items_in(double ns, double ns_per_item, size_t most) {
    const double items = ns / ns_per_item;
    return items < 1 || !most ? 1 : items < (double)most ? (size_t)items : most;
}

static void lane_run_chunk(struct lane *lane, size_t begin, size_t end) {
    struct parallel_loop *loop = lane->loop;
    /* Two swaps a chunk cost less than a thief's having to ask, or to pry. */
    if (lane->thread)
        forks_share_owner(&lane->thread->forks);
    const uint64_t began = clock_rough_ns();
    lane->is_in_body = true;
    const int status = loop->body(loop->arg, begin, end, lane->number);
    lane->is_in_body = false;
    const uint64_t spent = clock_rough_ns() - began + 1;
    if (UNLIKELY(status))
        loop_fail(loop, status);
    lane->spent_ns += spent;
    if (spent > (uint64_t)2 * SHORTEST_CHUNK_NS &&
        spent * 1000 / (end - begin) > load_relaxed(&loop->costliest_ps))
        store_relaxed(&loop->costliest_ps, spent * 1000 / (end - begin));
    /* It grows by steps, for a few cheap items say little about the next many. */
    const size_t chunk =
        items_in(CHUNK_NS, (double)spent / (double)(end - begin), loop->largest_chunk);
    lane->chunk = chunk / 8 < lane->chunk ? chunk : lane->chunk * 8;
}

static void range_run_stolen(void *arg);

/* Halves are cut on multiples of 16 items where they can be, which keeps vector loops whole. */
static size_t range_middle(size_t begin, size_t end, size_t grain) {
    const size_t half = (end - begin) / 2;
    return begin + (half >= 64 && half - half % 16 >= grain ? half - half % 16 : half);
}

static void lane_run(struct lane *lane, size_t begin, size_t end) {
    struct parallel_loop *loop = lane->loop;
    struct thread_state *thread = lane->thread;
    while (!loop_is_over(loop)) {
        const size_t size = end - begin;
        if (size / 2 < loop->grain || size - size / 4 <= lane->chunk) {
            lane_run_chunk(lane, begin, end);
            return;
        }
        struct range back = {loop, range_middle(begin, end, loop->grain), end, false};
        const uint32_t depth = thread ? load_relaxed(&thread->forks.depth) : FORK_SLOTS;
        if (depth < FORK_SLOTS)
            fork_offer(thread, depth, range_run_stolen, &back, current_context);
        lane_run(lane, begin, back.begin);
        if (depth < FORK_SLOTS && !fork_take_back(thread, depth) && !back.is_left)
            return;
        begin = back.begin;
    }
}

static bool loop_take_lane(struct parallel_loop *loop, unsigned *number) {
    const unsigned lanes = loop->pool->scheduler.workers + 1;
    for (unsigned first = 0; first < lanes; first += 64) {
        atomic_u64 *word = &loop->lanes_taken[first / 64];
        uint64_t taken = load_relaxed(word);
        while (~taken && (*number = first + (unsigned)__builtin_ctzll(~taken)) < lanes)
            if (compare_swap(word, &taken, taken | (taken + 1)))
                return true;
    }
    return false;
}

static void lane_run_as_new(struct lane *lane, size_t begin, size_t end) {
    lane->thread = thread_state_in(&lane->loop->pool->scheduler);
    lane->chunk = lane->loop->first_chunk;
    lane->outer = own_lane;
    own_lane = lane;
    lane_run(lane, begin, end);
    own_lane = lane->outer;
}

static void range_run_stolen(void *arg) {
    struct range *range = arg;
    struct parallel_loop *loop = range->loop;
    struct lane lane = {.loop = loop};
    __builtin_prefetch(loop);
    prefetch_to_write(loop->lanes_taken);
    /* A thread that waits for a thief of its own helps it on the lane that it has. */
    if (own_lane && own_lane->loop == loop && !own_lane->is_in_body) {
        lane_run(own_lane, range->begin, range->end);
    } else if (loop_take_lane(loop, &lane.number)) {
        lane_run_as_new(&lane, range->begin, range->end);
        fetch_add(&loop->thieves_spent_ns, lane.spent_ns);
        fetch_sub(&loop->lanes_taken[lane.number / 64], UINT64_C(1) << lane.number % 64);
    } else {
        range->is_left = true;
    }
}

int loop_share(const struct loop_call *call, double *ns_per_item, float *costliest_ns) {
    const size_t lanes = call->pool->scheduler.workers + 1;
    struct parallel_loop loop;
    loop.pool = call->pool;
    loop.body = call->body;
    loop.arg = call->arg;
    loop.count = call->count;
    loop.grain = call->grain ? call->grain : 1;
    loop.largest_chunk = call->count / lanes / CHUNKS_PER_LANE;
    loop.first_chunk = 1;
    if (*ns_per_item > 0) {
        const size_t shortest = items_in(
            SHORTEST_CHUNK_NS, *costliest_ns > 2 * *ns_per_item ? *costliest_ns : *ns_per_item,
            call->count / 2);
        loop.largest_chunk = shortest > loop.largest_chunk ? shortest : loop.largest_chunk;
        loop.first_chunk = items_in(CHUNK_NS, *ns_per_item, loop.largest_chunk);
    }
    store_relaxed(&loop.thieves_spent_ns, 0);
    store_relaxed(&loop.costliest_ps, 0);
    loop.job = current_context->kind == CONTEXT_JOB ? current_context : NULL;
    store_relaxed(&loop.status, BOBBIN_OK);
    for (size_t word = 0; word * 64 < lanes; word++)
        store_relaxed(&loop.lanes_taken[word], word == 0);
    struct lane lane = {.loop = &loop};
    lane_run_as_new(&lane, 0, call->count);
    *costliest_ns = (float)load_relaxed(&loop.costliest_ps) / 1000;
    /* A loop that was cut short says nothing of what its items cost. */
    *ns_per_item =
        load_relaxed(&loop.status)
            ? NEVER
            : (double)(lane.spent_ns + load_relaxed(&loop.thieves_spent_ns)) / (double)call->count;
    return (int32_t)load_relaxed(&loop.status);
}
