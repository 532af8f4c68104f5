/* A finished trace, and the arrows that join its events. */
#ifndef BOBBIN_INSPECT_TRACE_ARROWS_H
#define BOBBIN_INSPECT_TRACE_ARROWS_H

#include "base/trace.h"

struct recording {
    struct allocator *allocator;
    const struct trace_track *tracks;
    size_t track_count;
    struct trace_moment length;
};

/* A submit or a wake is an arrow's tail, and the job or the resume that follows is its head. */
static inline bool trace_is_tail(const struct trace_event *event) {
    return event->kind == TRACE_SUBMIT || event->kind == TRACE_WAKE;
}

static inline bool trace_is_head(const struct trace_event *event) {
    return event->kind == TRACE_JOB_BEGIN || event->kind == TRACE_RESUME;
}

/* For each tail and head, track by track: the number of its arrow, or 0 if the other end is not in
 * the trace. */
struct trace_arrows {
    uint32_t *numbers;
    size_t count;
};

/* `numbers` is NULL if there is no memory. */
INTERNAL struct trace_arrows trace_match_arrows(const struct recording *recording);
INTERNAL void trace_free_arrows(const struct recording *recording, struct trace_arrows arrows);

#endif
