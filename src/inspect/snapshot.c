#include "inspect/snapshot.h"

#include "base/clock.h"
#include "depend/edges.h"
#include "group/group.h"
#include "inspect/peek.h"
#include "os/os.h"
#include "sched/registry.h"

#include <stdlib.h>

enum { BYTES_PER_ENTRY = sizeof(struct snapshot_entry) + 2 * sizeof(struct ranked) };

/* True if the record still has that generation, so all that was read from it belongs to one task.
 */
static bool record_is_unchanged(const struct task *task, uint64_t generation) {
    fence_acquire();
    return state_is_live(load_acquire(&task->state), generation);
}

static bool entry_copy(struct snapshot_entry *entry, const struct task *task, uint64_t generation) {
    *entry = (struct snapshot_entry){.record = task};
    if (!peek_bytes(&entry->copy, task, sizeof *task) || !record_is_unchanged(task, generation))
        return false;
    const char *name = entry->copy.name;
    entry->has_name = name && peek_text(entry->name, name, sizeof entry->name);
    struct edge edge = {.next = entry->copy.edges};
    while (edge.next) {
        if (!peek_bytes(&edge, edge.next, sizeof edge) || !record_is_unchanged(task, generation))
            return false;
        if (edge.input.record && edge_status(&edge) == BOBBIN_PENDING &&
            entry->input_count++ < SHOWN_INPUTS)
            entry->inputs[entry->input_count - 1] = task_of(edge.input);
    }
    if (entry->copy.kind == KIND_GROUP)
        entry->spawned = (int64_t)(load_relaxed(&entry->copy.group.members) & MEMBERS_COUNT);
    return record_is_unchanged(task, generation);
}

static void snapshot_count_record(void *record, void *count) {
    (void)record;
    ++*(size_t *)count;
}

static void snapshot_copy_record(void *record, void *argument) {
    struct snapshot *snapshot = argument;
    const struct task *task = record;
    const uint64_t state = load_acquire(&task->state);
    if (state_phase(state) != PHASE_DONE && snapshot->count < snapshot->capacity)
        snapshot->count +=
            entry_copy(&snapshot->entries[snapshot->count], task, state_generation(state));
}

/* A Shell sort, since the C library's qsort may call malloc. */
static void ranked_sort(struct ranked *items, size_t count) {
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : (5 * gap - 1) / 11;
        for (size_t next = gap; next < count; next++) {
            const struct ranked item = items[next];
            size_t place = next;
            for (; place >= gap && items[place - gap].key > item.key; place -= gap)
                items[place] = items[place - gap];
            items[place] = item;
        }
    }
}

static void snapshot_rank(struct snapshot *snapshot) {
    for (size_t index = 0; index < snapshot->count; index++) {
        struct snapshot_entry *entry = &snapshot->entries[index];
        const uint64_t youth = UINT32_MAX - entry_age_ms(snapshot, entry);
        snapshot->by_address[index] = (struct ranked){(uintptr_t)entry->record, entry};
        snapshot->by_age[index] = (struct ranked){youth << 32 | (uint32_t)index, entry};
    }
    ranked_sort(snapshot->by_address, snapshot->count);
    ranked_sort(snapshot->by_age, snapshot->count);
}

static void snapshot_discount(const struct snapshot *snapshot, const struct task *group,
                              uint64_t members) {
    struct snapshot_entry *entry = snapshot_find(snapshot, group);
    if (entry)
        entry->spawned -= (int64_t)members;
}

/* A group's count also holds its members with records, and those whose decrements are still
 * deferred. */
static void snapshot_count_spawned(const struct snapshot *snapshot) {
    for (size_t index = 0; index < snapshot->count; index++)
        snapshot_discount(snapshot, task_parent(&snapshot->entries[index].copy), 1);
    const struct scheduler *scheduler = &snapshot->pool->scheduler;
    const uint32_t made = load_acquire(&scheduler->states_made);
    for (uint32_t index = 0; index < made; index++) {
        const struct task_thread *thread = (struct task_thread *)registry_at(scheduler, index);
        void *group;
        uint64_t deferred_decrements;
        if (peek_bytes(&group, &thread->deferred_group, sizeof group) &&
            peek_bytes(&deferred_decrements, &thread->deferred_decrements,
                       sizeof deferred_decrements))
            snapshot_discount(snapshot, group, deferred_decrements);
    }
}

static size_t snapshot_bytes(const struct snapshot *snapshot) {
    const size_t page = os_page_size();
    return (snapshot->capacity * BYTES_PER_ENTRY + page - 1) / page * page;
}

bool snapshot_take(struct snapshot *snapshot, const bobbin_pool *pool) {
    /* Only the pages that are used cost anything, so there is room for the pool to grow. */
    size_t records = 0;
    store_each_record(pool, snapshot_count_record, &records);
    *snapshot = (struct snapshot){.pool = pool, .capacity = 2 * records + 4096};
    char *room = os_pages_reserve(snapshot_bytes(snapshot));
    if (!room)
        return false;
    snapshot->entries = (struct snapshot_entry *)(void *)room;
    if (!os_pages_commit(room, snapshot_bytes(snapshot))) {
        snapshot_destroy(snapshot);
        return false;
    }
    snapshot->by_address = (struct ranked *)(void *)(snapshot->entries + snapshot->capacity);
    snapshot->by_age = snapshot->by_address + snapshot->capacity;
    store_each_record(pool, snapshot_copy_record, snapshot);
    snapshot->now_ms = clock_coarse_ms();
    snapshot_rank(snapshot);
    snapshot_count_spawned(snapshot);
    return true;
}

void snapshot_destroy(struct snapshot *snapshot) {
    os_pages_release((char *)snapshot->entries, snapshot_bytes(snapshot));
}

static int ranked_compare(const void *key, const void *item) {
    const uint64_t wanted = *(const uint64_t *)key;
    const uint64_t found = ((const struct ranked *)item)->key;
    return (wanted > found) - (wanted < found);
}

struct snapshot_entry *snapshot_find(const struct snapshot *snapshot, const void *record) {
    const uint64_t key = (uintptr_t)record;
    const struct ranked *found =
        bsearch(&key, snapshot->by_address, snapshot->count, sizeof *found, ranked_compare);
    return found ? found->entry : NULL;
}
