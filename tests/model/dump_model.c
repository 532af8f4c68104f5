/* A dump, while a new thread registers and waits for a graph's run. The checker does not see what
 * the dump copies through the kernel, but it does see the thread states that the dump walks. */
#include "model/stage.h"

#include <stdio.h>
#include <string.h>

struct scene {
    bobbin_pool *pool;
    bobbin_task run;
    struct meeting meeting;
};

static void *wait_for_the_run(void *argument) {
    const struct scene *scene = argument;
    require(bobbin_await(scene->run).status == BOBBIN_OK);
    return NULL;
}

static void dump_and_check(bobbin_pool *pool) {
    static char text[1024];
    FILE *out = fmemopen(text, sizeof text, "w");
    require(out && bobbin_dump(pool, out) == BOBBIN_OK && fclose(out) == 0);
    require(!strstr(text, "thread 0:"));
}

MODEL(a_dump_sees_a_waiting_thread_whole, 1000) {
    struct scene scene = {.pool = stage_pool(1), .meeting.size = 2};
    bobbin_graph *graph = bobbin_graph_create(scene.pool);
    bobbin_graph_add(graph, "node", meet_as_job, &scene.meeting);
    scene.run = bobbin_graph_run(graph, NULL);
    tally_await(&scene.meeting.present, 1);
    const pthread_t waiter = thread_start(wait_for_the_run, &scene);
    for (unsigned dumps = 0; dumps < 2; dumps++) {
        dawdle();
        dump_and_check(scene.pool);
    }
    meet(&scene.meeting);
    thread_join(waiter);
    bobbin_graph_destroy(graph);
    bobbin_pool_destroy(scene.pool);
}
