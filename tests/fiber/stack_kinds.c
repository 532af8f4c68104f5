#include "fiber/stack_kinds.h"

#include "support/test.h"

struct waiter {
    bobbin_pool *pool;
    bobbin_fn body;
    void *arg;
    bobbin_result result;
};

static void *submit_and_await(void *arg) {
    struct waiter *waiter = arg;
    waiter->result = bobbin_await(bobbin_submit(waiter->pool, waiter->body, waiter->arg, NULL));
    return NULL;
}

/* With the only worker held, the thread that awaits the job has to run it. */
static bobbin_result run_on_lent_stack(bobbin_pool *pool, bobbin_fn body, void *arg) {
    struct gate gate = {0};
    const bobbin_task holder = bobbin_submit(pool, pass_gate, &gate, NULL);
    latch_wait(&gate.entered, 1);
    struct waiter waiter = {.pool = pool, .body = body, .arg = arg};
    pthread_join(start_thread(submit_and_await, &waiter, STACK_OF_ANY_KIND / 8), NULL);
    latch_raise(&gate.opened);
    bobbin_await(holder);
    return waiter.result;
}

static bobbin_result run_in_coroutine(bobbin_pool *pool, bobbin_fn body, void *arg) {
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    const bobbin_result result =
        bobbin_await(bobbin_start(loop, body, arg, WITH(.stack_size = STACK_OF_ANY_KIND)));
    bobbin_loop_destroy(loop);
    return result;
}

static bobbin_result run_in_generator(bobbin_fn body, void *arg) {
    bobbin_generator *generator = bobbin_generator_create(body, arg, STACK_OF_ANY_KIND);
    bobbin_generator_next(generator, NULL);
    return bobbin_generator_destroy(generator);
}

bobbin_result run_on_stack(enum stack_kind kind, bobbin_fn body, void *arg) {
    bobbin_pool *pool =
        make_pool((bobbin_pool_options){.workers = 1, .stack_size = STACK_OF_ANY_KIND});
    bobbin_result result;
    if (kind == OF_COROUTINE)
        result = run_in_coroutine(pool, body, arg);
    else if (kind == OF_GENERATOR)
        result = run_in_generator(body, arg);
    else if (kind == LENT_TO_WAITER)
        result = run_on_lent_stack(pool, body, arg);
    else
        result = await_unaided(
            bobbin_submit(pool, body, arg, WITH(.blocking = kind == OF_BLOCKING_THREAD)));
    bobbin_pool_destroy(pool);
    return result;
}

/* Uninstrumented and not inlined, so that each frame is real and of a known size. */
__attribute__((no_sanitize("address", "thread"), noinline)) static int64_t descend(int64_t depth) {
    volatile char frame[1000];
    frame[0] = 1;
    return depth == INT64_MAX ? 0 : descend(depth + 1) + frame[0];
}

bobbin_result note_frame_and_overflow(void *first_frame) {
    *(char **)first_frame = __builtin_frame_address(0);
    return bobbin_ok_int(descend(0));
}
