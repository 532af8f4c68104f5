#include "inspect/deadlock_text.h"

#include "inspect/peek.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { CYCLE_NAME_SIZE = 64, CYCLE_MOST_STEPS = 48, CYCLE_STEP_SIZE = 160 };

struct cycle_text {
    char bytes[(CYCLE_MOST_STEPS + 2) * CYCLE_STEP_SIZE];
    size_t length;
};

static PRINTF_LIKE(2, 3) void cycle_text_add(struct cycle_text *text, const char *format, ...) {
    const size_t room = sizeof text->bytes - text->length;
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(text->bytes + text->length, room, format, arguments);
    va_end(arguments);
    text->length += length < room ? length : room - 1;
}

static void cycle_text_add_node(struct cycle_text *text, const struct wait_node *node) {
    char name[CYCLE_NAME_SIZE];
    cycle_text_add(text, "%s", node->noun);
    if (node->thread_id)
        cycle_text_add(text, " %" PRIu32, node->thread_id);
    else if (node->name && peek_text(name, node->name, sizeof name))
        cycle_text_add(text, " \"%s\"", name);
    else if (node->function)
        cycle_text_add(text, " of function 0x%" PRIxPTR, node->function);
    else if (node->event != EVENT_PERMIT_IS_FREE)
        cycle_text_add(text, " at 0x%" PRIxPTR, (uintptr_t)node->key);
}

/* Moves *at on to the next node that has a noun and is another thing to the user. Returns the words
 * for that step. Nodes without a noun, such as hidden groups, are passed over. */
static const char *cycle_step(const struct wait_graph *graph, wait_node_id *at) {
    static const char *const verbs[] = {
        [REASON_AWAITS] = "awaits",
        [REASON_WAITS_FOR] = "waits for",
        [REASON_STARTS_AFTER] = "starts after",
        [REASON_HAS_MEMBER] = "cannot end before",
        [REASON_IS_HELD_BY] = "is held by",
        [REASON_NEEDS_LOOP] = "needs its loop, whose thread is blocked as",
        [REASON_LIES_BENEATH] = "is on the same stack as",
        [REASON_JOINS] = "waits for a part of its parallel call, run by",
    };
    const char *verb = NULL;
    do {
        const struct wait_node *node = wait_graph_at(graph, *at);
        if (!verb && node->reason != REASON_SAME)
            verb = verbs[node->reason];
        *at = node->blocker;
    } while (!verb || !wait_graph_at(graph, *at)->noun);
    return verb;
}

void deadlock_report(const bobbin_pool *pool, const char *headline, const struct wait_graph *graph,
                     wait_node_id first) {
    /* After two steps the walk is at a node where a step ends on every round. It goes on from a
     * guard or a permit to the holder. */
    cycle_step(graph, &first);
    do {
        cycle_step(graph, &first);
    } while (wait_graph_at(graph, first)->event == EVENT_GUARD_IS_UNLOCKED ||
             wait_graph_at(graph, first)->event == EVENT_PERMIT_IS_FREE);
    struct cycle_text text = {.length = 0};
    cycle_text_add(&text, "%s: ", headline);
    cycle_text_add_node(&text, wait_graph_at(graph, first));
    size_t steps = 0;
    wait_node_id at = first;
    do {
        const char *verb = cycle_step(graph, &at);
        if (++steps <= CYCLE_MOST_STEPS) {
            cycle_text_add(&text, "%s %s ", steps > 1 ? ", which" : "", verb);
            cycle_text_add_node(&text, wait_graph_at(graph, at));
        }
    } while (at != first && steps < graph->node_count);
    if (steps > CYCLE_MOST_STEPS)
        cycle_text_add(&text, ", and so on for %" PRIu64 " more steps",
                       (uint64_t)(steps - CYCLE_MOST_STEPS));
    report_text(&pool->scheduler.reporter, BOBBIN_DEADLOCK, text.bytes);
}
