/* A lane is what libjxl calls a thread id: an index into scratch memory that no two calls share. */
#include "libjxl_runner.h"

#include <bobbin.h>

struct jxl_work {
    JxlParallelRunFunction function;
    void *opaque;
    uint32_t first;
};

static int run_range(void *arg, size_t begin, size_t end, unsigned lane) {
    const struct jxl_work *work = arg;
    for (size_t i = begin; i < end; i++)
        work->function(work->opaque, work->first + (uint32_t)i, lane);
    return BOBBIN_OK;
}

JxlParallelRetCode run_jxl_on_bobbin(void *pool, void *opaque, JxlParallelRunInit init,
                                     JxlParallelRunFunction function, uint32_t first,
                                     uint32_t end) {
    JxlParallelRetCode refusal = init(opaque, bobbin_pool_workers(pool) + 1);
    if (refusal)
        return refusal;
    struct jxl_work work = {function, opaque, first};
    /* libjxl does not survive a loop that stops early, even if it is told of the error. */
    const bool was_shielded = bobbin_shield(true);
    if (bobbin_for(pool, end - first, 1, run_range, &work) != BOBBIN_OK)
        run_range(&work, 0, end - first, 0); /* the call was refused, so no item has run */
    bobbin_shield(was_shielded);
    return 0;
}
