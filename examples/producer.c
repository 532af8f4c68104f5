/* A thread feeds a coroutine through a channel. When it is full the thread sleeps; when it is empty
 * the coroutine suspends, and frames go on. */
#include "check.h"
#include "system.h"

#include <bobbin.h>

static void *produce(void *samples) { /* a plain thread */
    for (int sample = 1; sample <= 100; sample++)
        if (bobbin_send(samples, &sample) != BOBBIN_OK)
            break;
    bobbin_channel_close(samples);
    return NULL;
}

static bobbin_result consume(void *samples) { /* a coroutine */
    int64_t sum = 0;
    int sample;
    while (bobbin_receive(samples, &sample) == BOBBIN_OK)
        sum += sample;
    return bobbin_ok_int(sum);
}

int main(void) {
    bobbin_pool *pool = bobbin_pool_create(NULL);
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    bobbin_channel *samples = bobbin_channel_create(pool, sizeof(int), 16);
    CHECK(pool && loop && samples);

    struct thread producer;
    CHECK(thread_start(&producer, produce, samples));
    const bobbin_result sum = bobbin_loop_run(loop, bobbin_start(loop, consume, samples, NULL));
    thread_join(&producer);
    printf("the samples add up to %d\n", (int)sum.value.i);
    CHECK(sum.status == BOBBIN_OK && sum.value.i == 5050);

    bobbin_channel_destroy(samples);
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
    return 0;
}
