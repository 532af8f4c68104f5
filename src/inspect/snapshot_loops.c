/* Adds to a snapshot what only a loop's own thread may read: the wait that each coroutine is in.
 * A debugger may have stopped this thread halfway through changing a list, so each walk is bounded.
 */
#include "coroutine/state.h"
#include "inspect/snapshot.h"

static void loops_label_list(const struct snapshot *snapshot, const struct list *list,
                             const char *doing) {
    size_t steps = snapshot->count;
    for (const struct list *at = list->next; at && at != list && steps--; at = at->next) {
        const struct coroutine *coroutine = CONTAINER_OF(at, const struct coroutine, turn);
        struct snapshot_entry *entry = snapshot_find(snapshot, coroutine_task(coroutine));
        if (entry)
            entry->doing = coroutine->until ? "waits for a predicate" : doing;
    }
}

static void loops_label_alarm(struct snapshot_entry *entry, const struct coroutine *coroutine) {
    static const char *const units[LOOP_CLOCKS] = {[LOOP_CLOCK_GAME] = "s of game time",
                                                   [LOOP_CLOCK_REAL] = "s of real time",
                                                   [LOOP_CLOCK_FRAMES] = "frames"};
    const bobbin_loop *loop = coroutine->loop;
    const struct heap *heap = coroutine->alarm_heap;
    const enum loop_clock clock = coroutine->alarm_clock;
    entry->left = heap_deadline_of(heap, &coroutine->alarm) - clocks_value(&loop->clocks, clock);
    entry->unit = clock == LOOP_CLOCK_FRAMES && entry->left == 1 ? "frame" : units[clock];
}

static void loops_label(struct snapshot_entry *entry, const struct coroutine *coroutine) {
    static const char *const stages[] = {[STAGE_ALIVE] = "running",
                                         [STAGE_AWAITS_WAKE] = "stopping",
                                         [STAGE_AWAITS_CHILDREN] =
                                             "stopping once its children have ended",
                                         [STAGE_ENDING] = "running its clean-ups"};
    entry->is_stopping = coroutine->stage != STAGE_ALIVE;
    entry->is_shielded = coroutine->context.exec.shielded;
    entry->doing = coroutine->turn.next ? "ready to resume" : stages[coroutine->stage];
    if (coroutine->alarm.place)
        loops_label_alarm(entry, coroutine);
}

void snapshot_add_own_loops(struct snapshot *snapshot) {
    for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread) {
        if (loop->pool != snapshot->pool)
            continue;
        size_t steps = snapshot->count;
        for (const struct list *at = loop->live.next; at && at != &loop->live && steps--;
             at = at->next) {
            const struct coroutine *coroutine = CONTAINER_OF(at, const struct coroutine, in_live);
            struct snapshot_entry *entry = snapshot_find(snapshot, coroutine_task(coroutine));
            if (entry)
                loops_label(entry, coroutine);
        }
        for (size_t index = 0; index < loop->queue_count; index++) {
            loops_label_list(snapshot, &loop->queues[index].next_frame, "waits for the next frame");
            loops_label_list(snapshot, &loop->queues[index].polled, "waits for the next frame");
        }
        loops_label_list(snapshot, &loop->phase_waits.fixed_update, "waits for a fixed update");
        loops_label_list(snapshot, &loop->phase_waits.end_of_frame,
                         "waits for the end of the frame");
    }
}
