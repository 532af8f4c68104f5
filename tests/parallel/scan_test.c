/* bobbin_scan, compared with serial code. */
#include "parallel/scarce.h"
#include "support/test.h"

/* The map x -> a x + b. Composing such maps is associative, and not commutative. */
struct affine {
    uint64_t a, b;
};

static const struct affine identity = {1, 0};

struct sequence {
    size_t count, grain, size;
    struct affine *items;
    struct latch *holds_first_fold; /* until every other chunk has been folded */
};

static void compose(void *unused, void *left, const void *right) {
    (void)unused;
    struct affine *first = left;
    const struct affine *second = right;
    *first = (struct affine){second->a * first->a, second->a * first->b + second->b};
}

static void fold_maps(void *arg, size_t begin, size_t end, void *partial) {
    const struct sequence *sequence = arg;
    if (sequence->holds_first_fold && begin == 0)
        latch_wait(sequence->holds_first_fold, (unsigned)sequence->count - 1);
    for (size_t i = begin; i < end; i++)
        compose(NULL, partial, &sequence->items[i]);
    if (sequence->holds_first_fold)
        latch_raise(sequence->holds_first_fold);
}

static void emit_in_place(void *arg, size_t begin, size_t end, const void *before) {
    const struct sequence *sequence = arg;
    struct affine running = *(const struct affine *)before;
    for (size_t i = begin; i < end; i++) {
        compose(NULL, &running, &sequence->items[i]);
        sequence->items[i] = running;
    }
}

static struct affine map_at(size_t index) {
    struct random random = {index};
    const uint64_t a = random_next(&random) | 1;
    return (struct affine){a, random_next(&random)};
}

/* Gives 1 if every prefix and the total are those of serial code. */
static bobbin_result matches_serial_scan(void *plan) {
    struct sequence sequence = *(const struct sequence *)plan;
    sequence.items = calloc(sequence.count + 1, sizeof *sequence.items);
    for (size_t i = 0; i < sequence.count; i++)
        sequence.items[i] = map_at(i);
    struct affine total[20] = {identity}, expected = identity;
    const int status =
        bobbin_scan(world.pool, sequence.count, sequence.grain, total,
                    sizeof *total + sequence.size, fold_maps, compose, emit_in_place, &sequence);
    bool matches = true;
    for (size_t i = 0; i < sequence.count; i++) {
        const struct affine map = map_at(i);
        compose(NULL, &expected, &map);
        matches &= memcmp(&sequence.items[i], &expected, sizeof expected) == 0;
    }
    free(sequence.items);
    matches &= memcmp(total, &expected, sizeof expected) == 0;
    return status ? bobbin_fail(status) : bobbin_ok_int(matches);
}

TEST(a_scan_in_place_matches_serial_code_for_any_count_grain_and_size) {
    struct random random = {random_seed()};
    for (size_t round = 0; round < 60 + scaled(300); round++) {
        struct sequence plan = {.size = random_below(&random, 200)};
        plan.count =
            round < 12 ? round / 4 : random_below(&random, (size_t)4 << random_below(&random, 14));
        plan.grain = random_one_in(&random, 2) ? 0 : random_below(&random, plan.count / 8 + 2);
        assert_value(
            finish(launch((enum caller)(round % CALLER_KINDS), matches_serial_scan, &plan)), true);
    }
}

TEST(a_slow_chunk_holds_back_no_other_chunks_fold) {
    struct latch folded = {0};
    assert_value(matches_serial_scan(&(struct sequence){.count = 3, .holds_first_fold = &folded}),
                 true);
}

enum { FLOATS = 20000 };

static float float_at(size_t index) {
    return 1.0F / (float)(index % 977 + 1);
}

static void add_floats(void *unused, size_t begin, size_t end, void *partial) {
    (void)unused;
    for (size_t i = begin; i < end; i++)
        *(float *)partial += float_at(i);
}

static void add_sums(void *unused, void *left, const void *right) {
    (void)unused;
    *(float *)left += *(const float *)right;
}

static void emit_sums(void *sums, size_t begin, size_t end, const void *before) {
    float sum = *(const float *)before;
    for (size_t i = begin; i < end; i++)
        ((float *)sums)[i] = sum += float_at(i);
}

static int scan_floats(float sums[FLOATS + 1]) {
    sums[FLOATS] = 0;
    return bobbin_scan(world.pool, FLOATS, 0, &sums[FLOATS], sizeof *sums, add_floats, add_sums,
                       emit_sums, sums);
}

TEST(a_scan_of_floats_gives_the_same_bits_with_any_number_of_workers) {
    static float first[FLOATS + 1], again[FLOATS + 1];
    hold_workers();
    assert_ok(scan_floats(first));
    release_workers();
    for (unsigned workers = 1; workers <= 7; workers += 2) {
        use_workers(workers);
        for (int round = 0; round < 10; round++) {
            memset(again, 0, sizeof again);
            assert_ok(scan_floats(again));
            assert_memory_equal(first, again, sizeof first);
        }
    }
}

TEST(a_scan_that_gets_no_memory_changes_nothing) {
    static float sums[FLOATS + 1];
    use_pool_that_may_lack_memory();
    forbid_allocation();
    assert_status(scan_floats(sums), BOBBIN_NO_MEMORY);
    assert_true(sums[0] == 0 && sums[FLOATS] == 0);
}

TEST(a_scan_needs_its_functions_and_a_total) {
    float sum = 0;
    bobbin_pool *pool = world.pool;
    assert_misuse(bobbin_scan(pool, 1, 0, &sum, 4, NULL, add_sums, emit_sums, NULL),
                  BOBBIN_INVALID);
    assert_misuse(bobbin_scan(pool, 1, 0, &sum, 4, add_floats, NULL, emit_sums, NULL),
                  BOBBIN_INVALID);
    assert_misuse(bobbin_scan(pool, 1, 0, &sum, 4, add_floats, add_sums, NULL, NULL),
                  BOBBIN_INVALID);
    assert_misuse(bobbin_scan(pool, 1, 0, NULL, 4, add_floats, add_sums, emit_sums, NULL),
                  BOBBIN_INVALID);
    assert_misuse(bobbin_scan(pool, 1, 0, &sum, 0, add_floats, add_sums, emit_sums, NULL),
                  BOBBIN_INVALID);
}
