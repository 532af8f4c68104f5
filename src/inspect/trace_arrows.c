/* Pairs the ends of a trace's arrows. An id alone is not enough: a coroutine is woken many times
 * and resumed more often still, and spawned jobs with one function and argument share theirs. */
#include "inspect/trace_arrows.h"

#include <stdlib.h>
#include <string.h>

struct arrow_end {
    const struct trace_event *event;
    size_t place;
};

/* Lists them if `ends` is not NULL. Returns how many there are. */
static size_t arrows_list_ends(const struct recording *recording, struct arrow_end *ends) {
    size_t count = 0;
    for (size_t index = 0; index < recording->track_count; index++) {
        const struct trace_track *track = &recording->tracks[index];
        for (const struct trace_event *at = track->begin; at != track->end;
             at = trace_event_after(at)) {
            if (!trace_is_tail(at) && !trace_is_head(at))
                continue;
            if (ends)
                ends[count] = (struct arrow_end){at, count};
            count++;
        }
    }
    return count;
}

static int arrows_compare(const void *left, const void *right) {
    const struct trace_event *a = ((const struct arrow_end *)left)->event;
    const struct trace_event *b = ((const struct arrow_end *)right)->event;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return trace_is_head(a) - trace_is_head(b);
}

/* Each head takes the oldest free tail of its id. */
static void arrows_number(const struct arrow_end *ends, size_t count, uint32_t *numbers) {
    uint32_t arrows = 0;
    for (size_t head = 0, tail = 0; head < count; head++) {
        if (!trace_is_head(ends[head].event))
            continue;
        while (tail < head &&
               (ends[tail].event->id != ends[head].event->id || trace_is_head(ends[tail].event)))
            tail++;
        if (tail < head)
            numbers[ends[tail++].place] = numbers[ends[head].place] = ++arrows;
    }
}

struct trace_arrows trace_match_arrows(const struct recording *recording) {
    struct allocator *allocator = recording->allocator;
    const size_t count = arrows_list_ends(recording, NULL);
    struct arrow_end *ends = memory_alloc_array(allocator, count, sizeof *ends);
    uint32_t *numbers = ends ? memory_alloc_array(allocator, count, sizeof *numbers) : NULL;
    if (numbers) {
        memset(numbers, 0, count * sizeof *numbers);
        qsort(ends, arrows_list_ends(recording, ends), sizeof *ends, arrows_compare);
        arrows_number(ends, count, numbers);
    }
    memory_free(allocator, ends, count * sizeof *ends);
    return (struct trace_arrows){numbers, count};
}

void trace_free_arrows(const struct recording *recording, struct trace_arrows arrows) {
    memory_free(recording->allocator, arrows.numbers, arrows.count * sizeof *arrows.numbers);
}
