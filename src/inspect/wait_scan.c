#include "inspect/wait_scan.h"

#include "coroutine/state.h"
#include "parallel/origin.h"
#include "sync/wait_target.h"
#include "task/edge.h"
#include "task/handle.h"
#include "task/hook.h"
#include "task/members.h"
#include "task/permit.h"

enum { LOOKS_AT_THREADS = 8 };
#define BETWEEN_LOOKS_SECONDS 1e-3

static struct wait_subject end_of(const struct task *task) {
    return (struct wait_subject){task, EVENT_TASK_ENDS};
}

static struct wait_subject cancel_of(const struct task *task) {
    return (struct wait_subject){task, EVENT_TASK_IS_CANCELLED};
}

static struct wait_subject stop_of(const struct task *coroutine) {
    return (struct wait_subject){coroutine, EVENT_COROUTINE_STOPS};
}

static struct wait_subject helpers_of(const struct origin *call) {
    return (struct wait_subject){call, EVENT_HELPERS_END};
}

/* The key is a thread's state, the address of its `thread_loops`, or one of its loops' hosts. */
static struct wait_subject thread_of(const void *key) {
    return (struct wait_subject){key, EVENT_THREAD_GOES_ON};
}

static void scan_depend(struct wait_scan *scan, struct wait_subject dependent,
                        enum wait_reason reason, struct wait_subject on) {
    wait_graph_depend(&scan->graph, dependent, reason, on);
}

/* Returns the node the first time that it is asked for, and otherwise NULL. */
static struct wait_node *scan_describe(struct wait_scan *scan, struct wait_subject subject,
                                       const char *noun, const char *name) {
    struct wait_node *node = wait_graph_node(&scan->graph, subject.key, subject.event);
    if (!node || node->is_described)
        return NULL;
    node->is_described = true;
    node->noun = noun;
    node->name = name;
    return node;
}

static void scan_set_happens(struct wait_scan *scan, struct wait_subject subject) {
    struct wait_node *node = wait_graph_node(&scan->graph, subject.key, subject.event);
    if (node)
        node->can_happen = true;
}

/* ---- What a wait is for ---- */

static void scan_guard(struct wait_scan *scan, struct wait_subject waiter,
                       const struct wait_target *guard) {
    const struct wait_subject unlock = {guard->object, EVENT_GUARD_IS_UNLOCKED};
    scan_depend(scan, waiter, REASON_WAITS_FOR, unlock);
    struct wait_node *node = scan_describe(scan, unlock, "guard", guard->name);
    if (!node || !guard->owner)
        return;
    node->serial = guard->owner;
    /* The owner is a coroutine's context or a thread, and only a thread has a node by that key. */
    scan_depend(scan, unlock, REASON_IS_HELD_BY,
                guard->is_held_by_coroutine ? end_of(guard->holder)
                                            : thread_of((const void *)(uintptr_t)guard->owner));
}

/* Any thread might use a channel, so a wait for one gets no edge. */
static void scan_target(struct wait_scan *scan, struct wait_subject waiter,
                        const atomic_ptr *waits_for, enum wait_reason reason) {
    const void *task = load_acquire(waits_for);
    struct wait_target target;
    if (task && !((uintptr_t)task & WAIT_KIND_MASK))
        scan_depend(scan, waiter, reason, end_of(task));
    else if (wait_target_read(waits_for, &target) && target.kind == WAITS_FOR_GUARD)
        scan_guard(scan, waiter, &target);
}

/* ---- Threads. The list of long waits is locked, and these threads are asleep or in a run. ---- */

static void scan_name_task(struct wait_node *node, const struct task *task) {
    node->noun = task->traits & TRAIT_HIDDEN ? NULL : task_kind_name((enum task_kind)task->kind);
    node->name = task->name;
    node->generation = (uint32_t)state_generation(load_relaxed(&task->state));
}

/* Only a task whose body has begun is sure to keep its `fn`. */
static void scan_name_running_task(struct wait_node *node, const struct task *task) {
    scan_name_task(node, task);
    node->function = (uintptr_t)task->fn;
}

static void scan_contexts(struct wait_scan *scan, const struct long_wait *wait,
                          struct wait_subject returns) {
    for (const struct exec_context *context = wait->context; context; context = context->outer) {
        const struct task *task = context_task(context);
        if (task) {
            struct wait_node *node = wait_graph_node(&scan->graph, task, EVENT_TASK_ENDS);
            if (node)
                scan_name_running_task(node, task);
            scan_depend(scan, end_of(task),
                        context == wait->context ? REASON_SAME : REASON_LIES_BENEATH, returns);
        }
        if (context->parent)
            scan_depend(scan, end_of(context->parent), REASON_HAS_MEMBER,
                        task ? end_of(task) : returns);
    }
}

static void scan_name_wait(struct wait_node *node, const struct long_wait *wait) {
    const struct task *task = context_task(wait->context);
    node->serial = wait->serial;
    node->may_fail = wait->may_fail;
    if (task)
        scan_name_running_task(node, task);
    else
        node->noun = wait->context->parent ? "a spawned job on thread" : "thread";
    node->thread_id = task ? 0 : wait->thread_id;
}

static void scan_long_wait(struct wait_scan *scan, const struct long_wait *wait) {
    /* A thread is asleep in one wait at most, so the thread identifies the wait. */
    const struct wait_subject returns = {wait->loops, EVENT_WAIT_RETURNS};
    struct wait_node *node = scan_describe(scan, returns, NULL, NULL);
    if (!node)
        return;
    scan_name_wait(node, wait);
    if (wait->stolen)
        scan_depend(scan, returns, REASON_JOINS, thread_of(load_acquire(&wait->stolen->thief)));
    else if (wait->helped)
        scan_depend(scan, returns, REASON_JOINS, helpers_of(wait->helped));
    else
        scan_target(scan, returns, &(const atomic_ptr){(void *)wait->target}, REASON_AWAITS);

    scan_contexts(scan, wait, returns);
    for (const struct origin_help *help = wait->helps; help; help = help->outer)
        scan_depend(scan, helpers_of(help->origin), REASON_SAME, returns);
    scan_depend(scan, thread_of(wait->loops), REASON_SAME, returns);
    if (wait->thread)
        scan_depend(scan, thread_of(wait->thread), REASON_SAME, returns);
    for (const bobbin_loop *loop = *wait->loops; loop; loop = loop->next_on_thread) {
        scan_depend(scan, thread_of(&loop->host), REASON_SAME, returns);
        scan->has_blocked_loop |= wait->target != (void *)WAITS_FOR_MAIL;
    }
}

static void scan_long_run(struct wait_scan *scan, const struct long_run *run) {
    const struct long_wait *wait = &run->wait;
    const struct wait_subject returns = {wait->loops, EVENT_RUN_RETURNS};
    struct wait_node *node = scan_describe(scan, returns, NULL, NULL);
    if (!node)
        return;
    scan_name_wait(node, wait);
    scan_depend(scan, returns, REASON_AWAITS, end_of(wait->target));
    scan_contexts(scan, wait, returns);
    if (!run->has_callbacks)
        scan_depend(scan, thread_of(wait->loops), REASON_SAME, returns);
    scan_set_happens(scan, (struct wait_subject){run->loop, EVENT_LOOP_IS_RUN});
    scan->has_run = true;
}

/* Adds the threads that are asleep. False if some other has not been added yet. */
static bool scan_sleeping_threads(struct wait_scan *scan, bool is_last_look) {
    struct long_waits *waits = &scan->pool->scheduler.long_waits;
    bool has_all = true;
    os_mutex_lock(&waits->lock);
    for (struct list *at = waits->list.next; at != &waits->list; at = at->next) {
        struct long_wait *wait = CONTAINER_OF(at, struct long_wait, link);
        scan->has_waits = true;
        if (long_wait_stays_asleep(wait)) {
            scan_long_wait(scan, wait);
        } else if (!wait_graph_find(&scan->graph, wait->loops, EVENT_WAIT_RETURNS)) {
            has_all = false;
            wait->was_missed |= is_last_look;
        }
    }
    for (const struct list *at = waits->runs.next; at != &waits->runs; at = at->next)
        scan_long_run(scan, CONTAINER_OF(at, const struct long_run, wait.link));
    os_mutex_unlock(&waits->lock);
    return has_all;
}

/* A waiter that polls, or that gets mail, is awake for moments, so this looks several times. */
static void scan_threads(struct wait_scan *scan) {
    for (unsigned looks = 1;
         !scan_sleeping_threads(scan, looks == LOOKS_AT_THREADS) && looks < LOOKS_AT_THREADS;
         looks++)
        sleep_for(BETWEEN_LOOKS_SECONDS);
}

/* ---- Tasks, each under its lock ---- */

/* A tick may have postponed the wake of an edge whose input has ended. */
static bool edge_has_live_input(const struct edge *edge) {
    return edge_status(edge) == BOBBIN_PENDING && handle_is_live(edge->input);
}

static void scan_let_cancel_end(struct wait_scan *scan, const struct task *task) {
    scan_depend(scan, end_of(task), REASON_CANCEL_ENDS_IT, cancel_of(task));
}

/* The cancel that reaches a task from above. A coroutine's children are cancelled when it stops,
 * and scan_coroutine adds that the unshielded ones are cancelled sooner. */
static void scan_inherited_cancel(struct wait_scan *scan, const struct task *task) {
    const uint32_t marks = task->traits & TRAIT_HIDDEN ? load_relaxed(&task->marks) : 0;
    if ((task->traits & TRAIT_HIDDEN) && !(marks & GROUP_OWNER_RETURNED)) {
        scan_depend(scan, cancel_of(task), REASON_SAME, stop_of(task->arg));
        scan_depend(scan, stop_of(task->arg), REASON_SAME, cancel_of(task->arg));
    } else if (task_parent(task) && !(marks & GROUP_IS_SHIELD)) {
        scan_depend(scan, cancel_of(task), REASON_SAME, cancel_of(task_parent(task)));
        /* A parent in another pool is not scanned, so it is taken to have a timeout. */
        if (((uintptr_t)load_relaxed(&task->parent) & PARENT_IS_FOREIGN) && !scan->ignores_timeouts)
            scan_set_happens(scan, cancel_of(task));
    }
}

static void scan_causes_of_cancel(struct wait_scan *scan, const struct task *task) {
    const bool has_timeout = task->timeout != NULL;
    if (task_has_cancel_flag(task) || (has_timeout && !scan->ignores_timeouts))
        scan_set_happens(scan, cancel_of(task));
    /* Game time stands still while the loop's thread is blocked. */
    if ((task->traits & TRAIT_GAME_TIMEOUT) && task->coroutine.host && !scan->ignores_timeouts)
        scan_depend(scan, cancel_of(task), REASON_SAME, thread_of(task->coroutine.host));
    scan_inherited_cancel(scan, task);
    if ((task->traits & TRAIT_CANCEL_PREVIOUS) && edge_has_live_input(task->edges))
        scan_depend(scan, cancel_of(task->edges->input.record), REASON_SAME, cancel_of(task));
}

/* Makes `subject` depend on each input that has not ended, and returns how many those are. */
static size_t scan_inputs(struct wait_scan *scan, const struct task *task,
                          struct wait_subject subject, enum wait_reason reason) {
    size_t count = 0;
    for (const struct edge *edge = task->edges; edge; edge = edge->next) {
        if (edge_has_live_input(edge)) {
            scan_depend(scan, subject, reason, end_of(edge->input.record));
            count++;
        }
    }
    return count;
}

/* An `any` ends, and a race cancels its inputs, once one input ends or it is cancelled itself. */
static struct wait_subject scan_decision(struct wait_scan *scan, const struct task *task) {
    const struct wait_subject decision = {task, EVENT_ONE_INPUT_ENDS};
    scan_inputs(scan, task, decision, REASON_WAITS_FOR);
    scan_depend(scan, decision, REASON_CANCEL_ENDS_IT, cancel_of(task));
    for (const struct edge *edge = task->edges; edge; edge = edge->next) {
        if (!edge_has_live_input(edge))
            scan_set_happens(scan, decision);
        else if (task->kind == KIND_RACE)
            scan_depend(scan, cancel_of(edge->input.record), REASON_SAME, decision);
    }
    return decision;
}

static void scan_combination(struct wait_scan *scan, const struct task *task) {
    if (task->kind == KIND_ANY) {
        scan_depend(scan, end_of(task), REASON_SAME, scan_decision(scan, task));
        return;
    }
    scan_inputs(scan, task, end_of(task), REASON_WAITS_FOR);
    if (task->kind == KIND_RACE)
        scan_decision(scan, task);
    else
        scan_let_cancel_end(scan, task);
}

/* The step thread may have yet to pass on the permit of a task that has ended. */
static void scan_holder(struct wait_scan *scan, struct wait_subject release,
                        const struct permit *held) {
    if (handle_is_live((bobbin_task){held->task, held->generation}))
        scan_depend(scan, release, REASON_IS_HELD_BY, end_of(held->task));
    else
        scan_set_happens(scan, release);
}

static void scan_permit(struct wait_scan *scan, const struct task *task, struct permit *permit) {
    bobbin_limit *limit = permit->limit;
    const struct wait_subject release = {limit, EVENT_PERMIT_IS_FREE};
    os_mutex_lock(&limit->lock);
    if (permit->stage == PERMIT_QUEUED) {
        scan_depend(scan, end_of(task), REASON_WAITS_FOR, release);
        scan_let_cancel_end(scan, task);
        if (scan_describe(scan, release, "a permit", NULL))
            for (const struct list *at = limit->held.next; at != &limit->held; at = at->next)
                scan_holder(scan, release, CONTAINER_OF(at, const struct permit, link));
    }
    os_mutex_unlock(&limit->lock);
}

/* Makes `subject` depend on the end of the coroutine's present wait, which `note` describes. */
static void scan_suspension(struct wait_scan *scan, const struct task *task,
                            struct wait_subject subject, uint32_t note) {
    scan->has_waits = true;
    scan_target(scan, subject, &task->waits_for,
                note & WAIT_NOTE_STOPPING ? REASON_SAME : REASON_AWAITS);
    struct wait_node *node = wait_graph_find(&scan->graph, subject.key, subject.event);
    if (!node)
        return;
    node->serial = note;
    if (subject.event == EVENT_TASK_ENDS)
        scan_name_running_task(node, task);
}

/* 0 if it is not in a wait. */
static uint32_t coroutine_wait_note(const struct task *task, enum phase phase) {
    return phase == PHASE_RUNNING && load_acquire(&task->waits_for) ? load_relaxed(&task->wait_note)
                                                                    : 0;
}

static const bobbin_loop *scan_loop_of(const struct task *coroutine) {
    return CONTAINER_OF(coroutine->coroutine.host, const bobbin_loop, host);
}

/* A thread that is in bobbin_loop_run resumes no coroutine of its other loops. */
static bool scan_finds_loop_left_out(const struct wait_scan *scan, const struct task *coroutine) {
    return scan->has_run && coroutine->coroutine.host &&
           !wait_graph_find(&scan->graph, scan_loop_of(coroutine), EVENT_LOOP_IS_RUN) &&
           wait_graph_find(&scan->graph, scan_loop_of(coroutine)->thread, EVENT_RUN_RETURNS);
}

static void scan_need_for_loop(struct wait_scan *scan, const struct task *coroutine) {
    const bobbin_loop *loop = scan_loop_of(coroutine);
    if (scan->has_blocked_loop)
        scan_depend(scan, end_of(coroutine), REASON_NEEDS_LOOP, thread_of(&loop->host));
    if (scan_finds_loop_left_out(scan, coroutine))
        scan_depend(scan, end_of(coroutine), REASON_NEEDS_LOOP,
                    (struct wait_subject){loop->thread, EVENT_RUN_RETURNS});
}

static void scan_coroutine(struct wait_scan *scan, const struct task *task, enum phase phase) {
    const uint32_t note = coroutine_wait_note(task, phase);
    if (note & WAIT_NOTE_ENDLESS)
        scan_suspension(scan, task, end_of(task), note);
    if ((note & WAIT_NOTE_ENDLESS) && (note & WAIT_NOTE_SHIELDED)) {
        const struct wait_subject returns = {task, EVENT_WAIT_RETURNS};
        scan_suspension(scan, task, returns, note);
        scan_depend(scan, stop_of(task), REASON_SAME, returns);
    }
    const struct task *scope = phase == PHASE_RUNNING ? load_relaxed(&task->coroutine.scope) : NULL;
    if (scope)
        scan_depend(scan, cancel_of(scope), REASON_SAME, cancel_of(task));
    /* A blocked loop thread still unwinds the coroutines that are stopping. */
    if (task->coroutine.host && !(note & WAIT_NOTE_STOPPING))
        scan_need_for_loop(scan, task);
    if (!(note & (WAIT_NOTE_SHIELDED | WAIT_NOTE_STOPPING)))
        scan_let_cancel_end(scan, task);
}

/* A task asks for its permit, and needs its loop, only if its inputs succeed. A cancel callback
 * that has not returned may do anything, so it counts as a way out for a job. */
static void scan_body(struct wait_scan *scan, const struct task *task, enum phase phase) {
    if (phase == PHASE_WAITING && scan_inputs(scan, task, end_of(task), REASON_STARTS_AFTER))
        return;
    const struct task_extras *extras = task_extras(task);
    if (phase == PHASE_WAITING && extras && extras->permit)
        scan_permit(scan, task, extras->permit);
    if (task->kind == KIND_COROUTINE)
        scan_coroutine(scan, task, phase);
    else if (extras && extras->hooks && (task->armed_hooks || hook_index_has_call(extras->hooks)))
        scan_let_cancel_end(scan, task);
}

static void scan_task(struct wait_scan *scan, const struct task *task, enum phase phase) {
    struct wait_node *node = scan_describe(scan, end_of(task), NULL, NULL);
    if (!node)
        return;
    scan_name_task(node, task);
    scan_causes_of_cancel(scan, task);
    if (task_parent(task))
        scan_depend(scan, end_of(task_parent(task)), REASON_HAS_MEMBER, end_of(task));
    if (task->kind <= KIND_COROUTINE)
        scan_body(scan, task, phase);
    else if (task->kind >= KIND_ALL)
        scan_combination(scan, task);
}

/* False if the task needs no node, because it can end whatever else happens. That is true of most
 * tasks in a large pool. A task that is in a thread's wait has a node already. */
static bool scan_task_may_be_stuck(const struct wait_scan *scan, const struct task *task,
                                   enum phase phase) {
    if (task->kind > KIND_COROUTINE)
        return task->kind != KIND_PROMISE;
    if (wait_graph_find(&scan->graph, task, EVENT_TASK_ENDS) ||
        (phase == PHASE_WAITING && (task->edges || (task->traits & TRAIT_LIMITED))))
        return true;
    return task->kind == KIND_COROUTINE &&
           (scan->has_blocked_loop || scan_finds_loop_left_out(scan, task) ||
            (coroutine_wait_note(task, phase) & WAIT_NOTE_ENDLESS));
}

/* A queued job can run, so it needs no node. */
static void scan_record(struct wait_scan *scan, struct task *task, bool is_needed) {
    const uint64_t state = load_acquire(&task->state);
    if (state_phase(state) == PHASE_DONE || state_phase(state) == PHASE_QUEUED)
        return;
    const uint64_t locked = task_lock((bobbin_task){task, state_generation(state)}, IF_LIVE, 0);
    if (!locked)
        return;
    if (is_needed || scan_task_may_be_stuck(scan, task, state_phase(locked)))
        scan_task(scan, task, state_phase(locked));
    task_unlock(task, locked);
}

static void scan_any_record(void *record, void *scan) {
    scan_record(scan, record, false);
}

/* The cancel of a coroutine may be the way out for its children, even if it is not stuck itself. */
static void scan_owners_of_children(struct wait_scan *scan) {
    for (wait_node_id id = 0; id < scan->graph.node_count; id++) {
        const struct wait_node *node = wait_graph_at(&scan->graph, id);
        if (node->event == EVENT_COROUTINE_STOPS)
            scan_record(scan, (struct task *)node->key, true);
    }
}

void wait_scan_run(struct wait_scan *scan) {
    wait_graph_init(&scan->graph, scan->pool->scheduler.allocator);
    scan_threads(scan);
    store_each_record(scan->pool, scan_any_record, scan);
    scan_owners_of_children(scan);
}
