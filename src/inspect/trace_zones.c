#include "inspect/trace_zones.h"

#include <string.h>

enum { SLOTS_PER_ZONE_BUCKET = 16 };

struct suspended_zones suspended_zones_create(struct allocator *allocator, size_t slots) {
    const size_t buckets = slots / SLOTS_PER_ZONE_BUCKET + 1;
    return (struct suspended_zones){
        NULL, memory_alloc_array(allocator, slots + buckets, sizeof(uint32_t)), slots, buckets};
}

void suspended_zones_destroy(struct allocator *allocator, struct suspended_zones *zones) {
    memory_free(allocator, zones->links, (zones->slots + zones->buckets) * sizeof(uint32_t));
}

void suspended_zones_reset(struct suspended_zones *zones, const struct trace_event *track) {
    zones->track = track;
    memset(zones->links + zones->slots, 0, zones->buckets * sizeof(uint32_t));
}

static uint32_t *suspended_zones_bucket(const struct suspended_zones *zones, uint64_t coroutine) {
    const uint64_t hash = coroutine * UINT64_C(0x9E3779B97F4A7C15);
    return &zones->links[zones->slots + (size_t)(hash >> 32) % zones->buckets];
}

void suspended_zones_push(struct suspended_zones *zones, const struct trace_event *zone) {
    uint32_t *bucket = suspended_zones_bucket(zones, zone->id);
    const uint32_t place = (uint32_t)(zone - zones->track);
    zones->links[place] = *bucket;
    *bucket = place + 1;
}

const struct trace_event *suspended_zones_pop(struct suspended_zones *zones, uint64_t coroutine) {
    for (uint32_t *link = suspended_zones_bucket(zones, coroutine); *link;) {
        const uint32_t place = *link - 1;
        if (zones->track[place].id == coroutine) {
            *link = zones->links[place];
            return &zones->track[place];
        }
        link = &zones->links[place];
    }
    return NULL;
}
