/* What every step of the work on one file needs: where to run, and whom to tell. */
#ifndef MESH_BASE_WORK_H
#define MESH_BASE_WORK_H

#include "mesh/base/fault.h"
#include "mesh/base/notes.h"

#include <bobbin.h>

/* A chunk and what is parsed from it fit in a core's second-level cache. */
enum { DEFAULT_CHUNK_SIZE = 256 * 1024 };

struct work {
    bobbin_pool *pool;
    size_t chunk_size; /* no result depends on it */
    size_t line_limit; /* 0, except where a trial reading must give up early */
    /* Optional; hears of each further stretch of the input that has been read. */
    void (*on_progress)(void *user, size_t bytes);
    void *user;
    bool strict; /* flaws are refused */
    _Atomic unsigned flaws;
    struct note notes[NOTE_KINDS];
    struct fault fault;
};

static inline bool work_has_flaw(const struct work *work, enum flaw flaw) {
    return work->flaws >> flaw & 1;
}

/* Whether a reader may pass over the flaw, which is then recorded for a note. Any thread. */
static inline bool work_tolerate(struct work *work, enum flaw flaw) {
    if (!work->strict && !work_has_flaw(work, flaw))
        work->flaws |= 1U << flaw;
    return !work->strict;
}

static inline void work_advance(const struct work *work, size_t bytes) {
    if (work->on_progress)
        work->on_progress(work->user, bytes);
}

/* Chunks in flight: enough that no thread waits for a slow neighbour. */
static inline size_t work_window(const struct work *work) {
    size_t window = 2 * (size_t)bobbin_pool_workers(work->pool) + 2;
    return window < 64 ? window : 64;
}

/* A parallel loop whose body may refuse. The fault that is reported is that of the first item. */
typedef int (*checked_range_fn)(const void *arg, size_t begin, size_t end, struct fault *fault);
int work_for_each(struct work *work, size_t count, checked_range_fn body, const void *arg);

/* For long serial loops, which nothing else would stop. */
static inline bool work_cancelled_at(size_t step) {
    return step % 65536 == 0 && bobbin_cancelled();
}

#endif
