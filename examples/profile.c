/* A small profiler on bobbin_observe. It prints the time spent in each task and parallel call, by
 * name, without the time of what ran inside it or of its sleeps. */
#include "check.h"
#include "system.h"

#include <bobbin.h>
#include <string.h>

enum { MOST_THREADS = 512, MOST_NAMES = 16, DEEPEST = 64, FRAMES = 10, PARTICLES = 100000 };

struct total {
    char name[32];
    double seconds;
    int slices;
};

struct profile {
    struct total totals[MOST_NAMES];
    int count;
};

/* Each thread keeps its own profile, so an event takes no lock. */
static struct profile profiles[MOST_THREADS];
static _Thread_local struct total *open_totals[DEEPEST];
static _Thread_local int depth;
static _Thread_local double last_event;

static struct total *total_of(struct profile *profile, const char *name) {
    for (int index = 0; index < profile->count; index++)
        if (strncmp(profile->totals[index].name, name, sizeof profile->totals->name - 1) == 0)
            return &profile->totals[index];
    CHECK(profile->count < MOST_NAMES);
    struct total *total = &profile->totals[profile->count++];
    snprintf(total->name, sizeof total->name, "%.31s", name);
    return total;
}

static void charge_innermost(void) {
    const double now = seconds_now();
    if (depth > 0)
        open_totals[depth - 1]->seconds += now - last_event;
    last_event = now;
}

static void begin(bobbin_pool *pool, const char *name) {
    const unsigned thread = bobbin_this_thread(pool).index;
    charge_innermost();
    CHECK(thread < MOST_THREADS && depth < DEEPEST);
    open_totals[depth] = total_of(&profiles[thread], name ? name : "(no name)");
    open_totals[depth++]->slices++;
}

static void on_event(void *pool, const bobbin_event *event) {
    switch (event->kind) {
    case BOBBIN_EVENT_JOB_BEGIN:
    case BOBBIN_EVENT_PARALLEL_BEGIN:
    case BOBBIN_EVENT_RESUME:
        begin(pool, event->name);
        break;
    case BOBBIN_EVENT_SLEEP:
        begin(pool, "(asleep)");
        break;
    case BOBBIN_EVENT_JOB_END:
    case BOBBIN_EVENT_PARALLEL_END:
    case BOBBIN_EVENT_SUSPEND:
    case BOBBIN_EVENT_WAKE:
        charge_innermost();
        CHECK(depth-- > 0);
        break;
    default:
        break;
    }
}

static float heights[PARTICLES];

static int fall(void *unused, size_t first, size_t end, unsigned lane) {
    (void)unused, (void)lane;
    for (size_t index = first; index < end; index++)
        heights[index] -= 0.1F;
    return BOBBIN_OK;
}

static bobbin_result physics(void *pool) {
    return bobbin_fail(bobbin_for(pool, PARTICLES, 0, fall, NULL));
}

static bobbin_result play(void *pool) {
    bobbin_zone_begin("level 1"); /* it shows in a trace */
    for (int frame = 0; frame < FRAMES; frame++) {
        CHECK(
            !bobbin_await(bobbin_submit(pool, physics, pool, &(bobbin_options){.name = "physics"}))
                 .status);
        bobbin_yield();
    }
    bobbin_zone_end();
    return bobbin_ok();
}

static void print_totals(void) {
    struct profile whole = {0};
    for (const struct profile *each = profiles; each != profiles + MOST_THREADS; each++) {
        for (int index = 0; index < each->count; index++) {
            struct total *total = total_of(&whole, each->totals[index].name);
            total->seconds += each->totals[index].seconds;
            total->slices += each->totals[index].slices;
        }
    }
    for (const struct total *total = whole.totals; total != whole.totals + whole.count; total++)
        printf("%-12s %9.3f ms in %d slices\n", total->name, total->seconds * 1e3, total->slices);
    CHECK(total_of(&whole, "physics")->slices == FRAMES);
    CHECK(total_of(&whole, "bobbin_for")->slices >= FRAMES);
    CHECK(total_of(&whole, "play")->slices > FRAMES);
}

int main(void) {
    bobbin_pool *pool = bobbin_pool_create(NULL);
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    CHECK(pool && loop);
    CHECK(!bobbin_observe(pool, &(bobbin_observer){.on_event = on_event, .user = pool}));
    CHECK(!bobbin_loop_run(loop, bobbin_start(loop, play, pool, &(bobbin_options){.name = "play"}))
               .status);
    CHECK(!bobbin_observe(pool, NULL)); /* no thread writes its profile after this */
    print_totals();

    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
    return 0;
}
