#include "coroutine/run_queue.h"

void run_queue_init(struct run_queue *queue, struct allocator *allocator) {
    for (size_t clock = 0; clock < LOOP_CLOCKS; clock++)
        queue->alarms[clock].blocks.allocator = allocator;
    list_init(&queue->next_frame);
    list_init(&queue->polled);
    batch_init(&queue->due);
    batch_init(&queue->ready);
    batch_init(&queue->same_phase);
    batch_init(&queue->updating);
}

bool run_queue_needs_frame(const struct run_queue *queue) {
    return !list_is_empty(&queue->next_frame) || !list_is_empty(&queue->polled) ||
           queue->alarms[LOOP_CLOCK_FRAMES].count || !batch_is_empty(&queue->due) ||
           !batch_is_empty(&queue->updating);
}

void run_queue_destroy(struct run_queue *queue) {
    for (size_t clock = 0; clock < LOOP_CLOCKS; clock++)
        heap_destroy(&queue->alarms[clock]);
}
