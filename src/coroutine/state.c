#include "coroutine/state.h"

#include "base/memory.h"
#include "os/fork.h"

DEFINE_SHARED THREAD_LOCAL bobbin_loop *thread_loops;
RESET_IN_FORKED_CHILD(thread_loops, NULL);

void loop_release(bobbin_loop *loop) {
    if (fetch_sub(&loop->references, UINT64_C(1)) == 1)
        memory_free_lines(loop->allocator, loop, sizeof *loop);
}
