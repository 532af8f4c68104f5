/* bobbin_sort: the order of a serial stable sort, and never an item lost. */
#include "support/test.h"

/* An item's first byte is its key. The rest are random, and tell equal keys apart. */
struct sample {
    unsigned char *items, *original;
    size_t count, size;
    int (*compare)(const void *a, const void *b, void *sample);
    atomic_size_t comparisons;
    size_t cancel_at;
    bobbin_task task;
};

enum shape { RANDOM, FEW_KEYS, RISING, FALLING, SAWTOOTH, SHAPES };

static int by_key(const void *a, const void *b, void *unused) {
    (void)unused;
    return *(const unsigned char *)a - *(const unsigned char *)b;
}

static size_t compared_size; /* qsort passes no argument on */

static int by_all_bytes(const void *a, const void *b) {
    return memcmp(a, b, compared_size);
}

static void make_sample(struct sample *sample, size_t count, size_t size, enum shape shape) {
    static uint64_t seed;
    if (!seed)
        seed = random_seed();
    struct random random = {seed + count};
    *sample = (struct sample){.count = count, .size = size, .compare = by_key};
    sample->items = malloc(count * size + 1);
    sample->original = malloc(count * size + 1);
    for (size_t i = 0; i < count * size; i++)
        sample->items[i] = (unsigned char)random_next(&random);
    for (size_t i = 0; i < count; i++) {
        const size_t drawn = sample->items[i * size], rank = i * 256 / count;
        const size_t keys[SHAPES] = {drawn, drawn % 3, rank, 255 - rank, i};
        sample->items[i * size] = (unsigned char)keys[shape];
    }
    memcpy(sample->original, sample->items, count * size);
}

static void assert_same_and_free(struct sample *sample, const unsigned char *expected) {
    assert_int_equal(memcmp(sample->items, expected, sample->count * sample->size), 0);
    free(sample->items);
    free(sample->original);
}

/* The reference is a counting sort, which is stable by construction. */
static void assert_stably_sorted(struct sample *sample) {
    const size_t size = sample->size, bytes = sample->count * size;
    size_t places[257] = {0};
    for (size_t at = 0; at < bytes; at += size)
        places[sample->original[at] + 1]++;
    for (size_t key = 1; key < 256; key++)
        places[key] += places[key - 1];
    unsigned char *expected = malloc(bytes + 1);
    for (size_t at = 0; at < bytes; at += size)
        memcpy(expected + places[sample->original[at]]++ * size, sample->original + at, size);
    assert_same_and_free(sample, expected);
    free(expected);
}

static void assert_permutation(struct sample *sample) {
    compared_size = sample->size;
    qsort(sample->items, sample->count, sample->size, by_all_bytes);
    qsort(sample->original, sample->count, sample->size, by_all_bytes);
    assert_same_and_free(sample, sample->original);
}

static bobbin_result sort_sample(void *argument) {
    struct sample *sample = argument;
    return bobbin_fail(bobbin_sort(world.pool, sample->items, sample->count, sample->size,
                                   sample->compare, sample));
}

static void check_sort(size_t count, size_t size, enum shape shape) {
    struct sample sample;
    make_sample(&sample, count, size, shape);
    assert_ok(sort_sample(&sample).status);
    assert_stably_sorted(&sample);
}

static const size_t item_sizes[] = {1, 3, 4, 8, 12, 16, 24, 128, 129};

TEST(sort_is_stable_for_every_small_count_and_item_size) {
    for (size_t s = 0; s < COUNT_OF(item_sizes); s++)
        for (size_t count = 0; count <= 70; count++)
            check_sort(count, item_sizes[s], count % 2 ? RANDOM : FEW_KEYS);
}

TEST(sort_is_stable_across_parallel_merges_for_every_shape_of_input) {
    const size_t counts[] = {1023, 1024, 1025, 3072, 8193, 17000 + scaled(200000)};
    for (enum shape shape = 0; shape < SHAPES; shape++)
        for (size_t c = 0; c < COUNT_OF(counts); c++)
            check_sort(counts[c], 8, shape);
    for (size_t s = 0; s < COUNT_OF(item_sizes); s++)
        check_sort(9001, item_sizes[s], FEW_KEYS);
}

TEST(sort_works_for_every_kind_of_caller_with_one_worker) {
    use_workers(1);
    FOR_EACH_CALLER(caller) {
        struct sample sample;
        make_sample(&sample, 10000, 4, RANDOM);
        assert_ok(finish(launch(caller, sort_sample, &sample)).status);
        assert_stably_sorted(&sample);
    }
}

static int at_random(const void *a, const void *b, void *argument) {
    struct sample *sample = argument;
    struct random random = {atomic_fetch_add(&sample->comparisons, 1)};
    return by_key(a, b, NULL) * ((int)random_below(&random, 3) - 1);
}

static int always_after(const void *a, const void *b, void *unused) {
    return 256 + by_key(a, b, unused);
}

TEST(an_inconsistent_comparison_loses_no_item) {
    const size_t sizes[] = {4, 7, 200}, counts[] = {5, 100, 9500};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes) * COUNT_OF(counts); i++) {
        struct sample sample;
        make_sample(&sample, counts[i / 2 % 3], sizes[i / 6], RANDOM);
        sample.compare = i % 2 ? at_random : always_after;
        assert_ok(sort_sample(&sample).status);
        assert_permutation(&sample);
    }
}

static int cancel_on_the_way(const void *a, const void *b, void *argument) {
    struct sample *sample = argument;
    if (atomic_fetch_add(&sample->comparisons, 1) >= sample->cancel_at)
        bobbin_cancel(sample->task);
    return by_key(a, b, NULL);
}

static bobbin_result sort_as_own_task(void *argument) {
    ((struct sample *)argument)->task = bobbin_self();
    return sort_sample(argument);
}

/* A whole sort of these takes about 14 comparisons an item, the last of them in its last merge. */
TEST(a_cancelled_sort_stops_and_leaves_a_permutation) {
    enum { COUNT = 12000 };
    for (size_t stage = 0; stage < 12; stage++) {
        struct sample sample;
        make_sample(&sample, COUNT, stage % 4 == 3 ? 130 : 8, RANDOM);
        sample.compare = cancel_on_the_way;
        sample.cancel_at = stage * COUNT;
        const enum caller caller = stage % 2 ? AS_JOB : AS_COROUTINE;
        assert_status(finish(launch(caller, sort_as_own_task, &sample)).status, BOBBIN_CANCELLED);
        assert_true(sample.comparisons < sample.cancel_at + (size_t)(test_workers() + 1) * COUNT);
        assert_permutation(&sample);
    }
}

TEST(a_sort_without_memory_leaves_the_items_as_they_were) {
    for (uint64_t i = 0; i < 3; i++) {
        struct sample sample;
        make_sample(&sample, 500, i ? 200 : 8, RANDOM);
        testing_fail(FAULT_ALLOCATION, i ? i : 1, true);
        assert_status(sort_sample(&sample).status, BOBBIN_NO_MEMORY);
        testing_fail(FAULT_ALLOCATION, 0, false);
        assert_same_and_free(&sample, sample.original);
    }
}

struct wide {
    _Alignas(64) int key;
};

static int note_misalignment(const void *a, const void *b, void *misaligned) {
    if (((uintptr_t)a | (uintptr_t)b) % _Alignof(struct wide))
        atomic_store((atomic_bool *)misaligned, true);
    return by_key(a, b, NULL);
}

TEST(the_comparison_sees_items_as_aligned_as_their_type) {
    static struct wide items[3000];
    atomic_bool misaligned = false;
    for (size_t count = 3; count <= COUNT_OF(items); count *= 10)
        assert_ok(
            bobbin_sort(world.pool, items, count, sizeof *items, note_misalignment, &misaligned));
    assert_false(atomic_load(&misaligned));
}

TEST(sort_refuses_what_it_cannot_run) {
    char items[2] = {0};
    assert_ok(bobbin_sort(world.pool, NULL, 0, 1, by_key, NULL));
    assert_misuse(bobbin_sort(world.pool, items, 2, 1, NULL, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_sort(world.pool, NULL, 2, 1, by_key, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_sort(world.pool, items, 2, 0, by_key, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_sort(world.pool, items, SIZE_MAX / 2, 4, by_key, NULL), BOBBIN_INVALID);
}
