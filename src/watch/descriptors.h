/* A hash table of the descriptors that are being watched, each with its watches. */
#ifndef BOBBIN_WATCH_DESCRIPTORS_H
#define BOBBIN_WATCH_DESCRIPTORS_H

#include "base/list.h"
#include "base/memory.h"
#include "os/poller.h"

enum { ALL_EVENTS = OS_READABLE | OS_WRITABLE };

struct watched_descriptor {
    intptr_t descriptor;
    struct watched_descriptor *next_in_bucket;
    struct list in_all;
    int armed_events; /* as last given to the poller */
    /* Indexed by a watch's events minus 1, so that an event visits only watches that it ends. */
    struct list watches[ALL_EVENTS];
};

struct descriptor_table {
    struct allocator *allocator;
    struct watched_descriptor **buckets;
    size_t bucket_count; /* 0 or a power of two */
    size_t count;
    struct list all;
};

INTERNAL void descriptors_init(struct descriptor_table *table, struct allocator *allocator);
/* The table must be empty. */
INTERNAL void descriptors_dispose(struct descriptor_table *table);
/* NULL if it is not in the table. */
INTERNAL struct watched_descriptor *descriptors_find(const struct descriptor_table *table,
                                                     intptr_t descriptor);
/* NULL if there is no memory. */
INTERNAL struct watched_descriptor *descriptors_find_or_add(struct descriptor_table *table,
                                                            intptr_t descriptor);
INTERNAL void descriptors_remove(struct descriptor_table *table,
                                 struct watched_descriptor *watched);
/* The events that at least one of its watches waits for. */
INTERNAL int descriptor_wanted_events(const struct watched_descriptor *watched);

#endif
