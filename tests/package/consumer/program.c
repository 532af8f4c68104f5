/* A user's C program, or with PLUGIN a plug-in: a coroutine awaits a job and drains a generator. */
#include <bobbin.h>
#include <stdio.h>
#include <string.h>

/* Programs have these compiled in, and abidiff does not see an enum that no function names. */
_Static_assert(BOBBIN_OK == 0 && BOBBIN_PENDING == -1 && BOBBIN_CANCELLED == -2 &&
                   BOBBIN_NO_MEMORY == -3 && BOBBIN_INVALID == -4 && BOBBIN_STALE == -5 &&
                   BOBBIN_WRONG_THREAD == -6 && BOBBIN_DEADLOCK == -7 && BOBBIN_CLOSED == -8 &&
                   BOBBIN_TIMED_OUT == -9,
               "the status codes are fixed");

#ifdef PASSED_ON
_Static_assert(sizeof PASSED_ON == 1, "a target that declines stack probes gets no option");
#endif

#ifdef PLUGIN
/* More than the static TLS that glibc reserves for dlopen. */
_Thread_local char plugin_scratch[2048];
#endif

static bobbin_result forty(void *unused) {
    (void)unused;
    return bobbin_ok_int(40);
}

static bobbin_result yield_two(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_generator_yield((bobbin_value){.i = 2}));
}

static bobbin_result add_them(void *pool) {
    int64_t sum = bobbin_await(bobbin_submit(pool, forty, NULL, NULL)).value.i;
    bobbin_generator *generator = bobbin_generator_create(yield_two, NULL, 0);
    for (bobbin_value value; bobbin_generator_next(generator, &value);)
        sum += value.i;
    bobbin_generator_destroy(generator);
    return bobbin_ok_int(sum);
}

int64_t answer(void);

int64_t answer(void) {
    bobbin_pool *pool = bobbin_pool_create(NULL);
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    const bobbin_result result = bobbin_loop_run(loop, bobbin_start(loop, add_them, pool, NULL));
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
    return result.status == BOBBIN_OK ? result.value.i : result.status;
}

#ifndef PLUGIN
int main(void) {
    char numbers[32];
    snprintf(numbers, sizeof numbers, "%d.%d.%d", BOBBIN_VERSION_MAJOR, BOBBIN_VERSION_MINOR,
             BOBBIN_VERSION_PATCH);
    puts(bobbin_version());
    return answer() == 42 && strcmp(bobbin_version(), numbers) == 0 ? 0 : 1;
}
#endif
