/* Intrusive doubly linked lists: `list` is circular and keeps order, and `hlist` has a head of one
 * word. */
#ifndef BOBBIN_BASE_LIST_H
#define BOBBIN_BASE_LIST_H

#include "base/assert.h"
#include "os/compiler.h"

#include <stdbool.h>

/* Both the head of a list and a member. A member that is in no list has a NULL `next`.
 * Without MAY_ALIAS, GCC 12 at -O3 can hoist the load of a head's `next` out of a loop that removes
 * members. */
struct MAY_ALIAS list {
    struct list *next, *previous;
};

HOT_INLINE void list_init(struct list *head) {
    head->next = head->previous = head;
}

HOT_INLINE bool list_is_empty(const struct list *head) {
    return head->next == head;
}

HOT_INLINE void list_append(struct list *head, struct list *member) {
    struct list *last = head->previous;
    member->next = head;
    member->previous = last;
    last->next = member;
    head->previous = member;
}

HOT_INLINE void list_remove(struct list *member) {
    ASSERT(member->next);
    struct list *next = member->next;
    struct list *previous = member->previous;
    previous->next = next;
    next->previous = previous;
    member->next = NULL;
}

/* Removes and returns the first member of a list that is not empty. */
HOT_INLINE struct list *list_pop_front(struct list *head) {
    ASSERT(!list_is_empty(head));
    struct list *first = head->next;
    head->next = first->next;
    first->next->previous = head;
    first->next = NULL;
    return first;
}

/* Moves every member of `from` to the end of `to`. */
static inline void list_splice(struct list *to, struct list *from) {
    if (list_is_empty(from))
        return;
    from->next->previous = to->previous;
    to->previous->next = from->next;
    from->previous->next = to;
    to->previous = from->previous;
    list_init(from);
}

/* A member of an hlist, which is newest first. `from` points at the pointer to this member, and is
 * NULL while it is in no hlist. */
struct hlist_node {
    struct hlist_node *next;
    struct hlist_node **from;
};

HOT_INLINE void hlist_push(struct hlist_node **head, struct hlist_node *member) {
    member->next = *head;
    member->from = head;
    if (*head)
        (*head)->from = &member->next;
    *head = member;
}

HOT_INLINE void hlist_remove(struct hlist_node *member) {
    ASSERT(*member->from == member);
    *member->from = member->next;
    if (member->next)
        member->next->from = member->from;
    member->from = NULL;
}

/* The link by which an object is queued in a frame loop's mailbox. */
struct mail {
    void *next;
};

#endif
