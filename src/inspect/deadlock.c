#include "inspect/deadlock.h"

#include "coroutine/state.h"
#include "inspect/deadlock_text.h"
#include "inspect/wait_scan.h"
#include "job/launch.h"
#include "parallel/origin.h"

enum { DEADLOCK_SCANS = 3 };
#define BETWEEN_SCANS 0.05 /* times `long_seconds` */

static bobbin_pool *pool_of_long_waits(struct long_waits *waits) {
    return CONTAINER_OF(waits, bobbin_pool, scheduler.long_waits);
}

/* A thread that only awaits, outside any task, can be in a cycle only if something else is waiting
 * for it. Otherwise its long wait starts no check. */
static bool deadlock_describe_wait(struct long_waits *waits, struct long_wait *wait) {
    bobbin_pool *pool = pool_of_long_waits(waits);
    wait->context = current_context;
    wait->thread = thread_state_if_any(&pool->scheduler);
    wait->loops = &thread_loops;
    wait->helps = current_origin_help;
    wait->thread_id = os_thread_id();
    return ((uintptr_t)wait->target & WAIT_KIND_MASK) || current_context->kind != CONTEXT_PLAIN ||
           own_states.pool_thread || thread_loops || load_relaxed(&waits->have_any);
}

/* Lets every node happen that was not stuck in the same way in the `earlier` graph. */
static void graph_keep_only_confirmed(struct wait_graph *graph, const struct wait_graph *earlier) {
    for (wait_node_id id = 0; id < graph->node_count; id++) {
        struct wait_node *node = wait_graph_at(graph, id);
        const struct wait_node *before =
            wait_graph_find(earlier, node->key, (enum wait_event)node->event);
        node->can_happen |= !before || before->can_happen || before->serial != node->serial ||
                            before->generation != node->generation;
    }
}

static bool graph_has_stuck_node(const struct wait_graph *graph) {
    for (wait_node_id id = 0; id < graph->node_count; id++)
        if (wait_graph_at(graph, id)->blocker != NO_WAIT_NODE)
            return true;
    return false;
}

/* Leaves the last scan in *scan. True if it has nodes that were stuck in all of them. */
static bool deadlock_confirm(struct wait_scan *scan) {
    const struct wait_scan settings = *scan;
    for (unsigned scans = 1;; scans++) {
        struct wait_graph earlier = scan->graph;
        *scan = settings;
        wait_scan_run(scan);
        if (scans > 1)
            graph_keep_only_confirmed(&scan->graph, &earlier);
        wait_graph_destroy(&earlier);
        wait_graph_solve(&scan->graph);
        const bool is_stuck = graph_has_stuck_node(&scan->graph);
        if (!is_stuck || scans == DEADLOCK_SCANS)
            return is_stuck;
        sleep_for(BETWEEN_SCANS * settings.pool->scheduler.long_waits.long_seconds);
    }
}

/* Follows the blockers from `start`. Returns a node on the cycle that they lead to, or NO_WAIT_NODE
 * if an earlier walk has been there. */
static wait_node_id graph_find_cycle(struct wait_graph *graph, wait_node_id start) {
    wait_node_id at = start;
    for (; at != NO_WAIT_NODE && wait_graph_at(graph, at)->walk == NO_WAIT_NODE;
         at = wait_graph_at(graph, at)->blocker)
        wait_graph_at(graph, at)->walk = start;
    return at != NO_WAIT_NODE && wait_graph_at(graph, at)->walk == start ? at : NO_WAIT_NODE;
}

/* The same for the same cycle in any scan, wherever the walk enters it. */
static uint64_t cycle_fingerprint(const struct wait_graph *graph, wait_node_id first) {
    uint64_t sum = 0;
    wait_node_id at = first;
    do {
        const struct wait_node *node = wait_graph_at(graph, at);
        /* Two rounds, since sums of products alone are equal for many sets of nearby addresses. */
        uint64_t word = (uintptr_t)node->key ^ (uint64_t)node->generation << 32;
        for (int round = 0; round < 2; round++)
            word = (word ^ word >> 29) * UINT64_C(0x9E3779B97F4A7C15);
        sum += word;
    } while ((at = wait_graph_at(graph, at)->blocker) != first);
    return sum;
}

static void deadlock_check(struct long_waits *waits) {
    bobbin_pool *pool = pool_of_long_waits(waits);
    /* Set while the scan runs, so that an event during it asks for another. */
    store_relaxed(&waits->have_any, 1);
    struct wait_scan scan = {.pool = pool};
    const bool is_stuck = deadlock_confirm(&scan);
    for (wait_node_id start = 0; is_stuck && start < scan.graph.node_count; start++) {
        const wait_node_id first = graph_find_cycle(&scan.graph, start);
        /* Without the memory to note a cycle, it is not reported either. */
        if (first != NO_WAIT_NODE && hash_set_add(&pool->reported_cycles, pool->scheduler.allocator,
                                                  cycle_fingerprint(&scan.graph, first)))
            deadlock_report(pool, "a cycle of waits will never end", &scan.graph, first);
    }
    wait_graph_destroy(&scan.graph);
    os_mutex_lock(&waits->lock);
    store_relaxed(&waits->have_any, scan.has_waits || !list_is_empty(&waits->list));
    os_mutex_unlock(&waits->lock);
}

void deadlock_checks_init(bobbin_pool *pool) {
#ifdef BOBBIN_MODEL
    if (!model_checks_long_waits())
        return;
#endif
    pool->scheduler.long_waits.describe = deadlock_describe_wait;
    pool->scheduler.long_waits.check = deadlock_check;
}

void deadlock_checks_dispose(bobbin_pool *pool) {
    hash_set_dispose(&pool->reported_cycles, pool->scheduler.allocator);
}

/* A lock comes last, because few callers expect bobbin_lock to fail. */
static void cycle_break(bobbin_pool *pool, const struct wait_graph *graph, wait_node_id first) {
    const struct wait_node *wait = NULL;
    wait_node_id at = first;
    do {
        const struct wait_node *node = wait_graph_at(graph, at);
        const struct wait_node *blocker = wait_graph_at(graph, node->blocker);
        if (node->reason == REASON_STARTS_AFTER || blocker->event == EVENT_PERMIT_IS_FREE) {
            task_skip_despite_input((bobbin_task){(void *)node->key, node->generation},
                                    blocker->key);
            return;
        }
        if (node->may_fail && (!wait || node->reason == REASON_AWAITS))
            wait = node;
    } while ((at = wait_graph_at(graph, at)->blocker) != first);
    if (wait)
        long_waits_fail(&pool->scheduler.long_waits, wait->serial);
}

void deadlock_break_cycles(bobbin_pool *pool) {
    struct wait_scan scan = {.pool = pool, .ignores_timeouts = true};
    const bool is_stuck = deadlock_confirm(&scan);
    for (wait_node_id start = 0; is_stuck && start < scan.graph.node_count; start++) {
        const wait_node_id first = graph_find_cycle(&scan.graph, start);
        if (first == NO_WAIT_NODE)
            continue;
        deadlock_report(pool, "bobbin_pool_destroy: breaking a cycle of waits", &scan.graph, first);
        cycle_break(pool, &scan.graph, first);
    }
    wait_graph_destroy(&scan.graph);
}
