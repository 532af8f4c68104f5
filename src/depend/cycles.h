/* Notices that a new task may complete a cycle of dependencies, in which no thread or coroutine
 * waits, and asks for a search (sched/long_waits.h).
 *
 * A task's inputs are older than the task. So such a cycle leads from a group to a member, and the
 * task that completes it has both of these properties, which few others do:
 *   1. One of its inputs is a group, or depends on one. That is TRAIT_FOLLOWS_GROUP.
 *   2. A group above it is the input of some task. That is GROUP_IS_FOLLOWED. */
#ifndef BOBBIN_DEPEND_CYCLES_H
#define BOBBIN_DEPEND_CYCLES_H

#include "task/edge.h"
#include "task/handle.h"
#include "task/members.h"

/* Sets both flags. The task has its edges, and has not been published. */
HOT_INLINE void cycles_note_inputs(struct task *task) {
    for (const struct edge *edge = task->edges; edge; edge = edge->next) {
        struct task *input = task_of(edge->input);
        if (LIKELY(!input ||
                   (input->kind != KIND_GROUP && !(input->traits & TRAIT_FOLLOWS_GROUP))) ||
            !handle_is_live(edge->input))
            continue;
        task->traits |= TRAIT_FOLLOWS_GROUP;
        if (input->kind == KIND_GROUP && !(load_relaxed(&input->marks) & GROUP_IS_FOLLOWED))
            fetch_or(&input->marks, GROUP_IS_FOLLOWED);
    }
}

/* Property 2, which it also assumes of a task that is nested very deeply. */
INTERNAL OUT_OF_LINE bool cycles_is_in_followed_group(const struct task *task);

/* For a task with inputs that has been published, and cannot end meanwhile. */
HOT_INLINE void cycles_check_new_task(const struct task *task) {
    if (!task_parent(task))
        return;
    struct long_waits *waits = &pool_of(task)->scheduler.long_waits;
    if (UNLIKELY(task->traits & TRAIT_FOLLOWS_GROUP) && cycles_is_in_followed_group(task))
        long_waits_ask_for_check(waits);
    else
        long_waits_recheck(waits);
}

#endif
