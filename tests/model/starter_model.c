/* The thread that starts threads for others. */
#include "base/thread_starter.h"
#include "model/model.h"

struct started {
    struct os_thread_start start;
    struct os_thread handle;
    unsigned runs;
};

static void count_run(struct os_thread_start *start) {
    CONTAINER_OF(start, struct started, start)->runs++;
}

MODEL(a_starter_answers_each_request, 2000) {
    struct thread_starter starter = {0};
    for (unsigned round = 0; round < 3; round++) {
        struct started thread = {.start = {.run = count_run, .stack_size = 1 << 20}};
        const bool must_fail = settings.refuses_threads = one_in(3);
        require((thread_starter_create(&starter, &thread.handle, &thread.start) != 0) == must_fail);
        if (!must_fail)
            os_thread_join(thread.handle);
        require(thread.runs == !must_fail);
    }
    thread_starter_stop(&starter);
}
