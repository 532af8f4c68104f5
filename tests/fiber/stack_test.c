/* The pool of stacks: sizes, reuse, cost, and giving memory back. */
#include "fiber/kernel.h"
#include "fiber/stack.h"
#include "os/os.h"
#include "support/test.h"

enum { KIB = 1024, BURST = 6000, MOST_WARM = 1024 };

static struct stack_pool pool;
static struct stack stacks[BURST];

static void take(size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        assert_null(stack_take(&pool, size, &stacks[i]));
}

static void give_and_destroy(size_t first, size_t end, size_t step) {
    for (size_t i = first; i < end; i += step)
        stack_give(&pool, stacks[i]);
    stack_pool_destroy(&pool);
}

static size_t count_resident_tops(size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += state_of_page(stacks[i].top) == PAGE_RESIDENT;
    return found;
}

/* Looking at the addresses would prove nothing, since another thread may have mapped them again. */
static void begin_counting_mapped_bytes(void) {
    pool.allocator = allocator_create(NULL);
    assert_non_null(pool.allocator);
}

static void assert_all_is_unmapped(void) {
    assert_int_equal(allocator_mapped_bytes(pool.allocator), 0);
    allocator_release(pool.allocator);
    pool.allocator = NULL;
}

TEST(a_stack_has_at_least_the_size_asked_for) {
    const size_t sizes[] = {0, 1, 16384, 16385, 100000, 262144, 262145, 8388608};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        take(50, sizes[i]);
        for (size_t k = 0; k < 50; k++) {
            assert_true((size_t)(stacks[k].top - stacks[k].base) >= sizes[i]);
            assert_int_equal((uintptr_t)stacks[k].top % CACHE_LINE, 0);
            stack_header_of(&stacks[k])->limit[0] = stacks[k].top[-1] = 1;
        }
        give_and_destroy(0, 50, 1);
    }
}

TEST(an_absurd_size_is_refused) {
    assert_string_equal(stack_take(&pool, SIZE_MAX, stacks),
                        sizeof(size_t) > 4 ? "a stack cannot be larger than 4 GiB"
                                           : "a stack cannot be larger than 1 GiB");
}

TEST(slots_are_whole_pages_of_16_and_64_kib_too) {
    for (size_t page = 16384; page <= 65536; page *= 4) {
        kernel.page_size = page;
        take(4, 1);
        kernel.page_size = 0;
        /* The third and the fourth share a mapping. */
        assert_int_equal((size_t)(stacks[3].base - stacks[2].base) % page, 0);
        assert_true(stacks[3].base - stacks[2].top > (ptrdiff_t)page);
        give_and_destroy(0, 4, 1);
    }
}

TEST(a_warm_stack_is_reused_with_no_mapping_and_no_allocation) {
    take(2, STACK_DEFAULT_SIZE);
    const char *newest = stacks[1].top;
    stack_give(&pool, stacks[0]);
    stack_give(&pool, stacks[1]);
    testing_fail(FAULT_MAPPING, 1, true);
    testing_fail(FAULT_ALLOCATION, 1, true);
    take(2, STACK_DEFAULT_SIZE);
    assert_ptr_equal(stacks[0].top, newest);
    give_and_destroy(0, 2, 1);
}

TEST(tops_are_staggered_over_the_cache) {
    take(40, STACK_DEFAULT_SIZE);
    uint64_t lines = 0;
    for (size_t i = 0; i < 40; i++)
        lines |= (uint64_t)1 << (uintptr_t)stacks[i].top % 4096 / CACHE_LINE;
    assert_int_equal(__builtin_popcountll(lines), 2560 / CACHE_LINE);
    give_and_destroy(0, 40, 1);
}

TEST(a_shallow_user_touches_one_page) {
    take(100, STACK_DEFAULT_SIZE);
    for (size_t i = 0; i < 100; i++) {
        memset(stacks[i].top - 1536, 1, 1536);
        assert_int_equal(state_of_page(stacks[i].top - os_page_size()), PAGE_ABSENT);
    }
    give_and_destroy(0, 100, 1);
}

TEST(the_pages_of_a_burst_go_back_even_between_survivors) {
    begin_counting_mapped_bytes();
    take(BURST, STACK_DEFAULT_SIZE);
    assert_int_equal(count_resident_tops(BURST), BURST);
    assert_true(allocator_mapped_bytes(pool.allocator) > (uint64_t)BURST * STACK_DEFAULT_SIZE);
    for (size_t i = 0; i < BURST; i++) {
        stacks[i].top[-1] = 42;
        if (i % 10 != 0)
            stack_give(&pool, stacks[i]);
    }
    assert_in_range(count_resident_tops(BURST), BURST / 10, BURST / 10 + MOST_WARM);
    for (size_t i = 0; i < BURST; i += 10)
        assert_int_equal(stacks[i].top[-1], 42);

    give_and_destroy(0, BURST, 10);
    assert_all_is_unmapped();
}

TEST(random_takes_and_gives_never_share_a_stack) {
    struct random random = {random_seed()};
    size_t count = 0;
    /* Large sizes keep few stacks warm, so that slots are often vacated and taken again. */
    for (size_t step = 0; step < 4000 || count > 0; step++) {
        const bool growing = step < 4000 && step / 500 % 2 == 0;
        if (count == 0 || (step < 4000 && random_one_in(&random, 4) != growing)) {
            const size_t size = (size_t)KIB * KIB << random_below(&random, 4);
            assert_null(stack_take(&pool, size, &stacks[count]));
            assert_int_equal(stacks[count].top[-1], 0);
            stacks[count++].top[-1] = 1;
        } else {
            struct stack *chosen = &stacks[random_below(&random, count)];
            assert_int_equal(chosen->top[-1]--, 1);
            stack_give(&pool, *chosen);
            *chosen = stacks[--count];
        }
    }
    stack_pool_destroy(&pool);
}

TEST(each_failure_names_its_cause_and_the_next_take_works) {
    const enum fault_kind kinds[] = {FAULT_ALLOCATION, FAULT_MAPPING};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (uint64_t nth = 1; nth <= (kinds[kind] == FAULT_MAPPING ? 12 : 4); nth++) {
            size_t failures = 0;
            begin_counting_mapped_bytes();
            testing_fail(kinds[kind], nth, false);
            for (size_t count = 0; count < 8;) {
                errno = EDOM;
                const char *cause = stack_take(&pool, 1, &stacks[count]);
                assert_int_equal(errno, EDOM);
                assert_true(!cause || strstr(cause, "a stack"));
                failures += cause != NULL;
                count += cause == NULL;
            }
            assert_int_equal(failures, 1);
            give_and_destroy(0, 8, 1);
            assert_all_is_unmapped();
        }
    }
}
