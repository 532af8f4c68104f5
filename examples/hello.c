/* The smallest whole program: a coroutine on the main thread awaits a job on the pool. */
#include <bobbin.h>
#include <stdio.h>

static bobbin_result square(void *number) { /* a job: runs on a worker */
    return bobbin_ok_int(*(int64_t *)number * *(int64_t *)number);
}

static bobbin_result script(void *pool) { /* a coroutine: frames continue while it waits */
    bobbin_yield();                       /* until the next frame */
    return bobbin_await(bobbin_submit(pool, square, &(int64_t){12}, NULL));
}

int main(void) {
    bobbin_pool *pool = bobbin_pool_create(NULL);
    bobbin_loop *loop = pool ? bobbin_loop_create(pool, NULL) : NULL;
    if (!loop)
        return 1; /* Bobbin has printed the reason */
    bobbin_result result = bobbin_loop_run(loop, bobbin_start(loop, script, pool, NULL));
    if (result.status == BOBBIN_OK)
        printf("12 squared is %d\n", (int)result.value.i);
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
    return result.status != BOBBIN_OK;
}
