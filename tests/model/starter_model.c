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

struct posts {
    struct thread_starter starter;
    struct posted_call {
        struct starter_call call;
        unsigned refusals;
        atomic_u32 is_made;
    } calls[2];
};

static bool make_call_after_refusals(struct starter_call *call) {
    struct posted_call *posted = CONTAINER_OF(call, struct posted_call, call);
    require(!load_relaxed(&posted->is_made));
    if (posted->refusals) {
        posted->refusals--;
        return false;
    }
    store_release(&posted->is_made, 1);
    return true;
}

static void *post_two_calls(void *argument) {
    struct posts *posts = argument;
    for (struct posted_call *posted = posts->calls; posted < posts->calls + 2; posted++) {
        *posted = (struct posted_call){{make_call_after_refusals}, .refusals = engine_random(3)};
        thread_starter_post(&posts->starter, &posted->call);
        while (!load_acquire(&posted->is_made))
            dawdle();
    }
    return NULL;
}

static void create_and_join(struct thread_starter *starter) {
    struct started thread = {.start = {.run = count_run, .stack_size = 1 << 20}};
    require(thread_starter_create(starter, &thread.handle, &thread.start) == 0);
    os_thread_join(thread.handle);
    require(thread.runs == 1);
}

MODEL(a_starter_makes_each_posted_call_once_among_requests, 2000) {
    struct posts posts = {0};
    create_and_join(&posts.starter);
    const pthread_t poster = thread_start(post_two_calls, &posts);
    create_and_join(&posts.starter);
    thread_join(poster);
    thread_starter_stop(&posts.starter);
}
