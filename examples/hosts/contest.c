/* Alternates the two sides, so that a change in the machine's speed touches both alike. */
#include "contest.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { OWN, BOBBIN, SIDES, ALIGNMENT = 64 };

struct side {
    bobbin_pool *pool;
    void *output;
    double *times;
};

struct arena arena_open(int argc, char **argv) {
    struct arena arena = {.timed = argc == 2 && strcmp(argv[1], "--time") == 0,
                          .threads = bobbin_cpu_count() > 2 ? bobbin_cpu_count() : 2};
    if (argc > 1 && !arena.timed) {
        fprintf(stderr, "Usage: %s [--time]\n", argv[0]);
        exit(2);
    }
    arena.pool = bobbin_pool_create(&(bobbin_pool_options){.workers = arena.threads - 1});
    if (!arena.pool) {
        perror("bobbin_pool_create");
        exit(EXIT_FAILURE);
    }
    return arena;
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *times, size_t count) {
    qsort(times, count, sizeof *times, ascending);
    return times[count / 2];
}

/* Returns what went wrong, or NULL. */
static const char *play(const struct contest *contest, struct side sides[SIDES], size_t rounds) {
    for (size_t round = 0; round < rounds; round++) {
        for (size_t turn = 0; turn < SIDES; turn++) {
            struct side *side = &sides[(round + turn) % SIDES];
            /* The last round's answer must not pass for this one's. */
            memset(side->output, 0, contest->output_size);
            double start = milliseconds();
            if (!contest->run(contest->work, side->pool, side->output))
                return side->pool ? "failed on Bobbin" : "failed on its own threads";
            side->times[round] = milliseconds() - start;
        }
        if (memcmp(sides[OWN].output, sides[BOBBIN].output, contest->output_size) != 0)
            return "the outputs differ";
    }
    return NULL;
}

struct attempt {
    const struct contest *contest;
    const struct side *side;
    double cancel_after; /* in seconds; 0 for before the library is called */
};

static bobbin_result cancel_task(void *task) {
    bobbin_cancel(*(const bobbin_task *)task);
    return bobbin_ok();
}

static bobbin_result run_and_be_cancelled(void *arg) {
    const struct attempt *attempt = arg;
    bobbin_pool *pool = attempt->side->pool;
    bobbin_task self = bobbin_self();
    const bobbin_options later = {
        .delay = attempt->cancel_after, .blocking = true, .detached = true};
    if (attempt->cancel_after == 0)
        bobbin_cancel(self);
    const bobbin_task canceller = bobbin_submit(pool, cancel_task, &self, &later);
    const bool ran = attempt->contest->run(attempt->contest->work, pool, attempt->side->output);
    bobbin_shield(true);
    bobbin_await(canceller);
    return bobbin_ok_int(ran);
}

/* Cancels the caller at several points, first as a job and then as a coroutine. */
static const char *play_cancelled(const struct contest *contest, struct side sides[SIDES]) {
    enum { CANCEL_POINTS = 3, STACK_SIZE = 4 << 20 };
    const struct side *side = &sides[BOBBIN];
    bobbin_loop *loop = bobbin_loop_create(side->pool, NULL);
    const char *problem = loop ? NULL : "out of memory";
    for (int turn = 0; !problem && turn < 2 * CANCEL_POINTS; turn++) {
        const double share = (double)(turn % CANCEL_POINTS) / CANCEL_POINTS;
        struct attempt attempt = {contest, side, share * side->times[0] / 1e3};
        memset(side->output, 0, contest->output_size);
        const bobbin_result result =
            turn < CANCEL_POINTS
                ? bobbin_await(bobbin_submit(side->pool, run_and_be_cancelled, &attempt, NULL))
                : bobbin_loop_run(loop, bobbin_start(loop, run_and_be_cancelled, &attempt,
                                                     &(bobbin_options){.stack_size = STACK_SIZE}));
        if (result.status != BOBBIN_OK || !result.value.i)
            problem = "failed after a cancel";
        else if (memcmp(sides[OWN].output, side->output, contest->output_size) != 0)
            problem = "the outputs differ after a cancel";
    }
    bobbin_loop_destroy(loop);
    return problem;
}

bool contest_hold(const struct arena *arena, const struct contest *contest) {
    size_t rounds = arena->timed ? (size_t)contest->rounds : 2;
    struct side sides[SIDES] = {[BOBBIN].pool = arena->pool};
    const char *problem = NULL;
    for (struct side *side = sides; side < sides + SIDES; side++) {
        side->times = calloc(rounds, sizeof *side->times);
        if (!side->times || posix_memalign(&side->output, ALIGNMENT, contest->output_size) != 0)
            problem = "out of memory";
    }
    if (!problem)
        problem = play(contest, sides, rounds);
    if (!problem)
        problem = play_cancelled(contest, sides);
    printf("%-28s %s", contest->name, problem ? problem : "same output");
    if (!problem && arena->timed) {
        double own = median(sides[OWN].times, rounds), ours = median(sides[BOBBIN].times, rounds);
        printf("; %u threads, median of %zu: own %.3f ms, Bobbin %.3f ms (%.2fx)", arena->threads,
               rounds, own, ours, own / ours);
    }
    putchar('\n');
    for (struct side *side = sides; side < sides + SIDES; side++) {
        free(side->times);
        free(side->output);
    }
    return !problem;
}
