/* Every stack has its guard, on every kernel, or is refused. */
#include "fiber/kernel.h"
#include "fiber/overflow.h"
#include "fiber/stack.h"
#include "fiber/stack_kinds.h"
#include "os/os.h"
#include "support/test.h"

#include <sys/mman.h>

enum { SIZE = 64 * 1024, GUARD = 64 * 1024 };

static void write_to(void *address) {
    *(volatile char *)address = 1;
}

static void assert_guarded(struct stack stack) {
    assert_ptr_equal(fault_address(write_to, stack.base - 1), stack.base - 1);
    assert_ptr_equal(fault_address(write_to, stack.base - GUARD), stack.base - GUARD);
    assert_null(fault_address(write_to, stack.base));
}

TEST(a_stack_is_guarded_when_new_and_after_its_pages_went_back) {
    for (enum guard_markers markers = 0; markers < MARKER_CASES; markers++) {
        kernel.markers = markers;
        struct stack_pool pool = {0};
        struct stack stacks[8];
        for (size_t i = 0; i < COUNT_OF(stacks); i++)
            assert_null(stack_take(&pool, SIZE, &stacks[i]));
        assert_guarded(stacks[0]);
        assert_guarded(stacks[6]);

        /* The last four share a mapping, which stays for the sake of the first of them. */
        const char *base = stacks[5].base;
        for (size_t i = 5; i < 8; i++)
            stack_give(&pool, stacks[i]);
        stack_pool_destroy(&pool);
        for (size_t i = 5; i < 8; i++)
            assert_null(stack_take(&pool, SIZE, &stacks[i]));
        assert_ptr_equal(stacks[5].base, base);
        assert_guarded(stacks[6]);

        for (size_t i = 0; i < COUNT_OF(stacks); i++)
            stack_give(&pool, stacks[i]);
        stack_pool_destroy(&pool);
    }
    kernel.markers = MARKERS_AS_THEY_ARE;
}

static void overflow_a_coroutine(void *shared_frame) {
    bobbin_start(world.loop, note_frame_and_overflow, shared_frame, WITH(.stack_size = SIZE));
}

static void overflow_a_generator(void *shared_frame) {
    bobbin_generator_next(bobbin_generator_create(note_frame_and_overflow, shared_frame, SIZE),
                          NULL);
}

static bobbin_result keep_stack(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_yield());
}

/* How far below its first frame the recursion faults. */
static size_t depth_of_fault(void (*overflow)(void *shared_frame)) {
    char **first_frame =
        mmap(NULL, sizeof *first_frame, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(first_frame != MAP_FAILED);
    const char *fault = fault_address(overflow, first_frame);
    assert_non_null(fault);
    const size_t depth = (size_t)(*first_frame - fault);
    munmap(first_frame, sizeof *first_frame);
    return depth;
}

/* With no guard, the recursion would run on through the neighbours, and fault much later. */
static void assert_overflow_stops_at_the_guard(void (*overflow)(void *shared_frame)) {
    assert_in_range(depth_of_fault(overflow), SIZE - 8192, SIZE + os_page_size() + 2048);
}

TEST(a_coroutine_that_overflows_faults_at_its_guard) {
    for (int neighbour = 0; neighbour < 3; neighbour++)
        bobbin_release(bobbin_start(world.loop, keep_stack, NULL, WITH(.stack_size = SIZE)));
    assert_overflow_stops_at_the_guard(overflow_a_coroutine);
}

TEST(a_generator_that_overflows_faults_at_its_guard) {
    assert_overflow_stops_at_the_guard(overflow_a_generator);
}

static enum stack_kind overflowing_kind;

/* Pool threads have a signal stack of their own. */
static bobbin_result overflow_in_a_job(void *shared_frame) {
    if (overflowing_kind == LENT_TO_WAITER)
        use_handler_stack();
    return note_frame_and_overflow(shared_frame);
}

static void overflow_a_job(void *shared_frame) {
    run_on_stack(overflowing_kind, overflow_in_a_job, shared_frame);
}

TEST(a_job_that_overflows_a_pool_threads_stack_or_a_lent_one_faults_at_its_guard) {
    if (!threads_may_start_after_fork())
        skip();
    for (overflowing_kind = OF_WORKER; overflowing_kind < STACK_KINDS; overflowing_kind++)
        assert_in_range(depth_of_fault(overflow_a_job), STACK_OF_ANY_KIND - 16384,
                        STACK_OF_ANY_KIND + GUARD);
}

static size_t mapping_limit(void) {
    char text[32] = "";
    FILE *file = fopen("/proc/sys/vm/max_map_count", "r");
    assert_non_null(file);
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    return strtoul(text, NULL, 10);
}

TEST(without_markers_the_limit_on_mappings_gives_an_error_that_names_it) {
    const size_t limit = mapping_limit();
    /* A sanitizer or an emulator needs mappings of its own. */
    if (limit > 300000 || scaled(100) < 10) {
        print_message("vm.max_map_count is too high to reach, or this build cannot live at it\n");
        skip();
    }
    struct stack *stacks = calloc(limit, sizeof *stacks);
    struct stack_pool pool = {0};
    const char *cause = NULL;
    size_t count = 0;
    settle();
    kernel.markers = MARKERS_REFUSED;
    while (count < limit && !(cause = stack_take(&pool, 1, &stacks[count])))
        count++;
    for (size_t i = 0; i < count; i++)
        stack_give(&pool, stacks[i]);
    stack_pool_destroy(&pool);
    const char *cause_afterwards = stack_take(&pool, 1, &stacks[0]);
    kernel.markers = MARKERS_AS_THEY_ARE;

    assert_in_range(count, limit / 2 - 1000, limit / 2);
    assert_true(cause && strstr(cause, "vm.max_map_count"));
    assert_null(cause_afterwards);
    stack_give(&pool, stacks[0]);
    stack_pool_destroy(&pool);
    free(stacks);
}
