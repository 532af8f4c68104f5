#include "watch/descriptors.h"

#include "base/assert.h"
#include "base/turns.h"

enum { FEWEST_BUCKETS = 16 };

void descriptors_init(struct descriptor_table *table, struct allocator *allocator) {
    *table = (struct descriptor_table){.allocator = allocator};
    list_init(&table->all);
}

static void descriptors_free_buckets(const struct descriptor_table *table) {
    memory_free_lines(table->allocator, table->buckets,
                      table->bucket_count * sizeof(struct watched_descriptor *));
}

void descriptors_dispose(struct descriptor_table *table) {
    ASSERT(table->count == 0);
    descriptors_free_buckets(table);
}

/* Fibonacci hashing, because the numbers of Windows sockets are multiples of 4. */
static struct watched_descriptor **descriptors_bucket(const struct descriptor_table *table,
                                                      intptr_t descriptor) {
    const uint64_t hash = (uint64_t)descriptor * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void descriptors_link(const struct descriptor_table *table,
                             struct watched_descriptor *watched) {
    struct watched_descriptor **bucket = descriptors_bucket(table, watched->descriptor);
    watched->next_in_bucket = *bucket;
    *bucket = watched;
}

static bool descriptors_grow(struct descriptor_table *table) {
    const size_t bucket_count = table->bucket_count ? 2 * table->bucket_count : FEWEST_BUCKETS;
    struct watched_descriptor **buckets =
        memory_alloc_lines(table->allocator, bucket_count * sizeof(struct watched_descriptor *));
    if (!buckets)
        return false;
    descriptors_free_buckets(table);
    table->buckets = buckets;
    table->bucket_count = bucket_count;
    for (struct list *link = table->all.next; link != &table->all; link = link->next)
        descriptors_link(table, CONTAINER_OF(link, struct watched_descriptor, in_all));
    return true;
}

struct watched_descriptor *descriptors_find(const struct descriptor_table *table,
                                            intptr_t descriptor) {
    struct watched_descriptor *watched =
        table->count ? *descriptors_bucket(table, descriptor) : NULL;
    while (watched && watched->descriptor != descriptor)
        watched = watched->next_in_bucket;
    return watched;
}

struct watched_descriptor *descriptors_find_or_add(struct descriptor_table *table,
                                                   intptr_t descriptor) {
    struct watched_descriptor *watched = descriptors_find(table, descriptor);
    if (watched)
        return watched;
    if (table->count == table->bucket_count && !descriptors_grow(table))
        return NULL;
    watched = memory_alloc(table->allocator, sizeof *watched);
    if (!watched)
        return NULL;
    *watched = (struct watched_descriptor){.descriptor = descriptor};
    for (int i = 0; i < ALL_EVENTS; i++)
        list_init(&watched->watches[i]);
    descriptors_link(table, watched);
    list_append(&table->all, &watched->in_all);
    table->count++;
    turns_count_outside_work(1);
    return watched;
}

void descriptors_remove(struct descriptor_table *table, struct watched_descriptor *watched) {
    ASSERT(!descriptor_wanted_events(watched));
    struct watched_descriptor **link = descriptors_bucket(table, watched->descriptor);
    while (*link != watched)
        link = &(*link)->next_in_bucket;
    *link = watched->next_in_bucket;
    list_remove(&watched->in_all);
    table->count--;
    turns_count_outside_work(-1);
    memory_free(table->allocator, watched, sizeof *watched);
}

int descriptor_wanted_events(const struct watched_descriptor *watched) {
    int wanted = 0;
    for (int events = 1; events <= ALL_EVENTS; events++)
        if (!list_is_empty(&watched->watches[events - 1]))
            wanted |= events;
    return wanted;
}
