/* FFTW has no way to hear of a failure. Both functions of a join always run, and the shield keeps a
 * cancelled coroutine from being stopped inside FFTW. */
#include "fftw_loop.h"

#include <bobbin.h>

struct share {
    bobbin_pool *pool;
    void *(*work)(char *);
    char *items;
    size_t item_size, count;
};

static void run_share(void *arg) {
    struct share left = *(struct share *)arg, right = left;
    if (left.count == 1) {
        left.work(left.items);
    } else if (left.count > 1) {
        left.count /= 2;
        right.count -= left.count;
        right.items += left.count * left.item_size;
        bobbin_join(left.pool, run_share, &left, run_share, &right);
    }
}

void run_fftw_on_bobbin(void *(*work)(char *), char *items, size_t item_size, int count,
                        void *pool) {
    const bool was_shielded = bobbin_shield(true);
    run_share(&(struct share){pool, work, items, item_size, (size_t)count});
    bobbin_shield(was_shielded);
}
