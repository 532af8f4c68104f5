/* What a thread remembers of a loop's body, to tell whether the next loop is worth sharing. */
#include "base/clock.h"
#include "support/test.h"
#include "task/store.h"

enum { ITEMS = 64, FAR_FROM_TINY_NS = 200000 };

static int count_call(void *calls, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    if (begin == 0 && end == ITEMS)
        for (const uint64_t began = clock_rough_ns(); clock_rough_ns() - began < FAR_FROM_TINY_NS;)
            nap();
    ++*(atomic_size_t *)calls;
    return BOBBIN_OK;
}

static size_t calls_in_a_loop(void) {
    atomic_size_t calls = 0;
    assert_ok(bobbin_for(world.pool, ITEMS, 1, count_call, &calls));
    return calls;
}

TEST(a_loop_that_was_wrongly_taken_for_tiny_is_shared_again_and_trusted_half_as_soon) {
    calls_in_a_loop();
    struct loop_memory *memory = task_thread_in(world.pool)->loop_memories;
    while (memory->body != count_call)
        memory++;
    const uint16_t needed = memory->streak_needed;
    memory->tiny_streak = needed;
    memory->ns_per_item = 1;

    assert_int_equal(calls_in_a_loop(), 1);
    assert_int_equal(memory->streak_needed, 2 * needed);
    assert_true(calls_in_a_loop() > 1);
}
