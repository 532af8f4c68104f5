/* Data parallelism on one array: fill it, sum it, search it by forking, sort it and scan it. */
#include "check.h"

#include <bobbin.h>

enum { COUNT = 100000 };

static int fill(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    double *values = arg;
    for (size_t i = begin; i < end; i++)
        values[i] = (double)(i * 7919 % COUNT); /* each of 0 to COUNT - 1, shuffled */
    return BOBBIN_OK;
}

static void add_range(void *arg, size_t begin, size_t end, void *partial) {
    const double *values = arg;
    double sum = *(double *)partial;
    for (size_t i = begin; i < end; i++)
        sum += values[i];
    *(double *)partial = sum;
}

static void add_partials(void *unused, void *left, const void *right) {
    (void)unused;
    *(double *)left += *(const double *)right;
}

static int ascending(const void *a, const void *b, void *unused) {
    (void)unused;
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

struct search {
    bobbin_pool *pool;
    const double *values;
    size_t count;
    double largest;
};

static void find_largest(void *arg) {
    struct search *whole = arg;
    if (whole->count == 1) {
        whole->largest = whole->values[0];
        return;
    }
    const size_t half = whole->count / 2;
    struct search low = {whole->pool, whole->values, half, 0};
    struct search high = {whole->pool, whole->values + half, whole->count - half, 0};
    bobbin_join(whole->pool, find_largest, &low, find_largest, &high);
    whole->largest = low.largest > high.largest ? low.largest : high.largest;
}

static void write_running_sums(void *arg, size_t begin, size_t end, const void *before) {
    double *values = arg;
    double sum = *(const double *)before;
    for (size_t i = begin; i < end; i++)
        values[i] = sum += values[i];
}

int main(void) {
    static double values[COUNT];
    bobbin_pool *pool = bobbin_pool_create(NULL);
    CHECK(pool);

    int status = bobbin_for(pool, COUNT, 0, fill, values);
    CHECK(status == BOBBIN_OK);

    double sum = 0;
    status = bobbin_reduce(pool, COUNT, 0, &sum, sizeof sum, add_range, add_partials, values);
    CHECK(status == BOBBIN_OK && sum == COUNT * (COUNT - 1.0) / 2);

    struct search search = {pool, values, COUNT, 0};
    find_largest(&search);
    CHECK(search.largest == COUNT - 1);

    status = bobbin_sort(pool, values, COUNT, sizeof *values, ascending, NULL);
    CHECK(status == BOBBIN_OK);
    for (size_t i = 0; i < COUNT; i++)
        CHECK(values[i] == (double)i);

    double total = 0;
    status = bobbin_scan(pool, COUNT, 0, &total, sizeof total, add_range, add_partials,
                         write_running_sums, values);
    CHECK(status == BOBBIN_OK && total == sum && values[COUNT - 1] == sum);

    printf("%d values: sum %.0f, largest %.0f, sorted\n", COUNT, sum, search.largest);
    bobbin_pool_destroy(pool);
    return 0;
}
