#include "loop/order.h"

/* Merges two sorted lists that are linked by `next` alone. */
static struct list *turns_merge(struct list *a, struct list *b) {
    struct list head;
    struct list *last = &head;
    while (a && b) {
        struct list **first = turn_order(a) < turn_order(b) ? &a : &b;
        last = last->next = *first;
        *first = last->next;
    }
    last->next = a ? a : b;
    return head.next;
}

static bool turns_are_sorted(const struct list *list) {
    const struct list *turn = list->next;
    while (turn != list->previous && turn_order(turn) < turn_order(turn->next))
        turn = turn->next;
    return turn == list->previous;
}

/* A merge sort of the runs that are in order already. */
static void turns_sort(struct list *list) {
    if (turns_are_sorted(list))
        return;
    struct list *merged[64];
    size_t levels = 0;
    list->previous->next = NULL;
    for (struct list *run = list->next, *rest; run; run = rest) {
        struct list *last = run;
        while (last->next && turn_order(last) < turn_order(last->next))
            last = last->next;
        rest = last->next;
        last->next = NULL;
        size_t level = 0;
        for (; level < levels && merged[level]; level++) {
            run = turns_merge(merged[level], run);
            merged[level] = NULL;
        }
        levels += level == levels;
        merged[level] = run;
    }
    struct list *all = NULL;
    for (size_t level = 0; level < levels; level++)
        all = turns_merge(merged[level], all);
    list_init(list);
    for (struct list *next; all; all = next) {
        next = all->next;
        list_append(list, all);
    }
}

void batch_sort(struct batch *batch, size_t most) {
    ASSERT(list_is_empty(&batch->sorted));
    if (most == SIZE_MAX)
        list_splice(&batch->sorted, &batch->unsorted);
    for (; most && !list_is_empty(&batch->unsorted); most--)
        list_append(&batch->sorted, list_pop_front(&batch->unsorted));
    turns_sort(&batch->sorted);
}
