/* Arranges a snapshot's tasks as the user thinks of them: a coroutine's children appear below it,
 * and the hidden groups that hold them do not show. */
#include "group/group.h"
#include "inspect/snapshot.h"

static bool entry_is_hidden(const struct snapshot_entry *entry) {
    return entry->copy.traits & TRAIT_HIDDEN;
}

static struct snapshot_entry *tree_parent_of(const struct snapshot *snapshot,
                                             const struct snapshot_entry *entry) {
    const struct task *task = &entry->copy;
    if (entry_is_hidden(entry) && !(load_relaxed(&task->marks) & GROUP_OWNER_RETURNED)) {
        struct snapshot_entry *owner = snapshot_find(snapshot, task->arg);
        if (owner && owner->copy.kind == KIND_COROUTINE)
            return owner;
    }
    struct snapshot_entry *group = snapshot_find(snapshot, task_parent(task));
    return group && group->copy.kind == KIND_GROUP ? group : NULL;
}

static struct snapshot_entry *tree_first_unplaced(struct snapshot_entry *sibling) {
    while (sibling && sibling->is_placed)
        sibling = sibling->next_sibling;
    return sibling;
}

/* A tree can be as deep as it has tasks, so this does not recurse. Returns the new end of the list.
 */
static struct snapshot_entry **tree_place(struct snapshot *snapshot, struct snapshot_entry *root,
                                          struct snapshot_entry **end) {
    for (struct snapshot_entry *at = root; at;) {
        at->is_placed = true;
        if (at != root)
            at->depth = at->parent->depth + !entry_is_hidden(at->parent);
        if (!entry_is_hidden(at)) {
            at->number = ++snapshot->lines;
            *end = at;
            end = &at->next_line;
        }
        struct snapshot_entry *next = tree_first_unplaced(at->first_child);
        for (; !next && at != root; at = at->parent)
            next = tree_first_unplaced(at->next_sibling);
        at = next;
    }
    return end;
}

void snapshot_arrange(struct snapshot *snapshot) {
    for (size_t rank = snapshot->count; rank--;) {
        struct snapshot_entry *child = snapshot->by_age[rank].entry;
        if ((child->parent = tree_parent_of(snapshot, child))) {
            child->next_sibling = child->parent->first_child;
            child->parent->first_child = child;
        }
    }
    /* Records that were reused during the copy can form a cycle, which no root leads to. */
    struct snapshot_entry **end = &snapshot->first_line;
    for (int includes_cycles = 0; includes_cycles < 2; includes_cycles++) {
        for (size_t rank = 0; rank < snapshot->count; rank++) {
            struct snapshot_entry *root = snapshot->by_age[rank].entry;
            if (!root->is_placed && (!root->parent || includes_cycles))
                end = tree_place(snapshot, root, end);
        }
    }
}
