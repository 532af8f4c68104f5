#include "coroutine/requeue.h"

/* Without memory the alarm stays where it is. It still fires, at the old priority. */
static void requeue_alarm(struct coroutine *coroutine, struct run_queue *queue) {
    struct heap *from = coroutine->alarm_heap;
    struct heap *to = &queue->alarms[coroutine->alarm_clock];
    const double deadline = heap_deadline_of(from, &coroutine->alarm);
    if (to == from || !heap_reserve(to, to->count + 1))
        return;
    heap_remove(from, &coroutine->alarm);
    heap_add(to, &coroutine->alarm, deadline);
    coroutine->alarm_heap = to;
}

/* The list is one that is sorted before it runs, so the coroutine keeps its place in the order. */
static struct list *requeue_list(const struct coroutine *coroutine, struct run_queue *queue) {
    if (coroutine->woken)
        return &queue->ready.unsorted;
    const bool began_in_this_frame =
        coroutine->order > coroutine->loop->switcher.waits_before_frame;
    return began_in_this_frame ? &queue->polled : &queue->due.unsorted;
}

void coroutine_requeue(struct coroutine *coroutine, struct run_queue *queue) {
    if (queue == coroutine->queue)
        return;
    coroutine_set_queue(coroutine, queue);
    if (coroutine->alarm.place) {
        requeue_alarm(coroutine, queue);
    } else if (coroutine->turn.next && !coroutine->waits_for_phase) {
        list_remove(&coroutine->turn);
        list_append(requeue_list(coroutine, queue), &coroutine->turn);
    }
}
