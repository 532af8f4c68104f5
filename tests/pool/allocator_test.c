/* A user's allocator, and the byte counts. The fault tour takes every feature through one too. */
#include "support/counting_allocator.h"
#include "support/test.h"

static struct allocator_counts counts;

static void use_counting_allocator(void) {
    const bobbin_allocator allocator = counting_allocator(&counts);
    use_pool((bobbin_pool_options){.allocator = &allocator});
}

TEST(heap_bytes_is_what_the_allocator_has_given_out) {
    use_counting_allocator();
    settle();
    const uint64_t before = bobbin_pool_stats(world.pool).heap_bytes;
    assert_int_equal(before, counts.bytes);
    bobbin_channel *channel = bobbin_channel_create(world.pool, 100, 1000);
    assert_true(counts.bytes >= before + 100000);
    assert_int_equal(bobbin_pool_stats(world.pool).heap_bytes, counts.bytes);
    bobbin_channel_destroy(channel);
    assert_int_equal(bobbin_pool_stats(world.pool).heap_bytes, before);
    destroy_pool();
    assert_int_equal(counts.bytes, 0);
}

TEST(a_guard_and_a_channel_that_outlive_their_pool_go_back_to_its_allocator) {
    use_counting_allocator();
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 64);
    bobbin_channel *channel = bobbin_channel_create(world.pool, 8, 8);
    destroy_pool();
    bobbin_guard_destroy(guard);
    assert_true(counts.bytes > 64);
    bobbin_channel_destroy(channel);
    assert_int_equal(counts.bytes, 0);
}

static bobbin_result yield_once(void *unused) {
    (void)unused;
    bobbin_yield();
    return bobbin_ok();
}

TEST(stacks_are_mapped_and_counted_until_their_loop_is_destroyed) {
    enum { STACK = 4 << 20 };
    use_loop((bobbin_loop_options){.stack_size = STACK});
    const bobbin_task task = start(yield_once, NULL);
    const bobbin_stats stats = bobbin_pool_stats(world.pool);
    assert_true(stats.mapped_bytes >= STACK && stats.heap_bytes < STACK);
    assert_ok(finish(task).status);
    destroy_loop();
    assert_true(bobbin_pool_stats(world.pool).mapped_bytes < STACK);
}

TEST(an_allocator_that_refuses_fails_the_call_and_the_pool_lives_on) {
    use_counting_allocator();
    counts.refuses = true;
    assert_misuse_gives(bobbin_guard_create(world.pool, NULL, 64), NULL, BOBBIN_NO_MEMORY);
    assert_int_equal(errno, ENOMEM);
    counts.refuses = false;
    assert_ok(finish(start(yield_once, NULL)).status);
}

TEST(an_allocator_that_lacks_a_function_is_refused) {
    bobbin_allocator allocator = counting_allocator(&counts);
    allocator.deallocate = NULL;
    assert_misuse_on_stderr(!bobbin_pool_create(&(bobbin_pool_options){.allocator = &allocator}));
    assert_int_equal(errno, EINVAL);
}

static void *allocate_misaligned(void *block, size_t size, size_t alignment) {
    (void)size;
    (void)alignment;
    return (char *)block + 1;
}

static void count_deallocation(void *count, void *block, size_t size, size_t alignment) {
    (void)block;
    (void)size;
    (void)alignment;
    ++*(int *)count;
}

TEST(a_block_that_is_not_aligned_is_reported_and_given_back) {
    int deallocations = 0;
    const bobbin_allocator allocator = {allocate_misaligned, count_deallocation, &deallocations};
    stderr_capture();
    assert_null(bobbin_pool_create(&(bobbin_pool_options){.allocator = &allocator}));
    assert_non_null(strstr(stderr_captured(), "a block that is not aligned"));
    assert_int_equal(deallocations, 1);
}
