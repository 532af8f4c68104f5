/* Finds an ordering bug by trying seeds, and then repeats it at will. */
#include "check.h"

#include <bobbin.h>
#include <stdio.h>

struct shop {
    bobbin_pool *pool;
    bobbin_guard *stock; /* an int */
};

static bobbin_result charge_card(void *unused) {
    (void)unused;
    return bobbin_ok();
}

/* The bug: it checks, waits, and then acts on what it checked. */
static bobbin_result buy(void *arg) {
    const struct shop *shop = arg;
    const bool is_in_stock = *(int *)bobbin_lock(shop->stock) > 0;
    bobbin_unlock(shop->stock);
    if (!is_in_stock)
        return bobbin_ok();
    const bobbin_result paid = bobbin_await(bobbin_submit(shop->pool, charge_card, NULL, NULL));
    *(int *)bobbin_lock(shop->stock) -= paid.status == BOBBIN_OK;
    bobbin_unlock(shop->stock);
    return paid;
}

/* Two customers want the last item. Returns the stock afterwards, which should be 0. */
static int sell_last_item(uint32_t seed) {
    const int one = 1;
    struct shop shop = {
        bobbin_pool_create(&(bobbin_pool_options){.workers = 2, .replay_seed = seed}), NULL};
    CHECK(shop.pool && (shop.stock = bobbin_guard_create(shop.pool, &one, sizeof one)));
    const bobbin_task customers = bobbin_group(shop.pool, NULL);
    for (int i = 0; i < 2; i++)
        CHECK(bobbin_spawn(customers, buy, &shop) == BOBBIN_OK);
    CHECK(bobbin_await(customers).status == BOBBIN_OK);
    const int left = *(int *)bobbin_lock(shop.stock);
    bobbin_unlock(shop.stock);
    bobbin_guard_destroy(shop.stock);
    bobbin_pool_destroy(shop.pool);
    return left;
}

static uint32_t find_seed(int stock_left) {
    for (uint32_t seed = 1; seed <= 1000; seed++)
        if (sell_last_item(seed) == stock_left)
            return seed;
    return 0;
}

int main(void) {
    const uint32_t good = find_seed(0), bad = find_seed(-1);
    CHECK(good && bad);
    int repeats = 0;
    for (int run = 0; run < 100; run++)
        repeats += sell_last_item(bad) == -1;
    printf("seed %u sells the item once, and seed %u twice, in %d runs of 100\n", (unsigned)good,
           (unsigned)bad, repeats);
    CHECK(repeats == 100);
    return 0;
}
