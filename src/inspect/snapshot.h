/* A copy of a pool's live tasks, for the dump. It takes no lock, uses no heap and changes nothing,
 * so it works whatever the other threads were doing when they stopped. Each task is copied as it
 * was at one moment, but not all at the same moment. So a pointer in a copy is only a key for
 * snapshot_find, and must not be followed.
 */
#ifndef BOBBIN_INSPECT_SNAPSHOT_H
#define BOBBIN_INSPECT_SNAPSHOT_H

#include "task/store.h"

enum { SHOWN_INPUTS = 4, SHOWN_NAME_SIZE = 64 };

struct snapshot_entry {
    const struct task *record;
    struct task copy;
    char name[SHOWN_NAME_SIZE];
    bool has_name;
    const struct task *inputs[SHOWN_INPUTS]; /* the first of those that have not ended */
    size_t input_count;
    int64_t spawned; /* a group's members that have no record */

    /* What a coroutine of the calling thread is doing; NULL for any other task. */
    const char *doing;
    const char *unit; /* of `left`, if it waits for a time */
    double left;
    bool is_stopping, is_shielded;

    /* The tree. Children are in order of age, oldest first. */
    struct snapshot_entry *parent, *first_child, *next_sibling;
    struct snapshot_entry *next_line;
    size_t number, depth; /* a hidden group has no line, and its number is 0 */
    bool is_placed;
};

struct ranked {
    uint64_t key;
    struct snapshot_entry *entry;
};

struct snapshot {
    const bobbin_pool *pool;
    uint32_t now_ms;
    struct snapshot_entry *entries;
    struct ranked *by_address, *by_age;
    size_t count, capacity;
    struct snapshot_entry *first_line;
    size_t lines;
};

/* False if there is no memory. */
INTERNAL bool snapshot_take(struct snapshot *snapshot, const bobbin_pool *pool);
INTERNAL void snapshot_destroy(struct snapshot *snapshot);
/* NULL if that record was not a live task of the pool. */
INTERNAL struct snapshot_entry *snapshot_find(const struct snapshot *snapshot, const void *record);
/* Says what the coroutines of the calling thread's loops are doing. */
INTERNAL void snapshot_add_own_loops(struct snapshot *snapshot);
/* Arranges the entries as a tree, and numbers its lines. */
INTERNAL void snapshot_arrange(struct snapshot *snapshot);

/* 0 for a task whose creation time was not recorded. */
static inline uint32_t entry_age_ms(const struct snapshot *snapshot,
                                    const struct snapshot_entry *entry) {
    return entry->copy.created_ms ? snapshot->now_ms - entry->copy.created_ms : 0;
}

#endif
