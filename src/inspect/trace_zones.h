/* While a track is written: the zones that are open in coroutines that are suspended. It is a hash
 * table by coroutine, whose chains link the places of the zones' events in the track. */
#ifndef BOBBIN_INSPECT_TRACE_ZONES_H
#define BOBBIN_INSPECT_TRACE_ZONES_H

#include "base/trace.h"

struct suspended_zones {
    const struct trace_event *track;
    /* A link is 1 + an event's place, or 0. There is one for each slot, then one for each bucket.
     */
    uint32_t *links;
    size_t slots, buckets;
};

/* For tracks of up to `slots` slots. `links` is NULL if there is no memory. */
INTERNAL struct suspended_zones suspended_zones_create(struct allocator *allocator, size_t slots);
INTERNAL void suspended_zones_destroy(struct allocator *allocator, struct suspended_zones *zones);
/* Empties the table, for the track that begins at this event. */
INTERNAL void suspended_zones_reset(struct suspended_zones *zones, const struct trace_event *track);
INTERNAL void suspended_zones_push(struct suspended_zones *zones, const struct trace_event *zone);
/* The coroutine's zone that was pushed last, or NULL. */
INTERNAL const struct trace_event *suspended_zones_pop(struct suspended_zones *zones,
                                                       uint64_t coroutine);

#endif
