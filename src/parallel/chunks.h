/* Cuts a range into chunks that depend only on the count and the grain, and not on the number of
 * workers or on timing. That makes a reduction or a scan reproducible. */
#ifndef BOBBIN_PARALLEL_CHUNKS_H
#define BOBBIN_PARALLEL_CHUNKS_H

#include "base/assert.h"
#include "os/compiler.h"

struct chunks {
    size_t count;         /* 0 only if the range is empty */
    size_t items, longer; /* the first `longer` chunks hold one item more than `items` */
};

INTERNAL struct chunks chunks_of(size_t count, size_t grain);

static inline size_t chunk_begin(const struct chunks *chunks, size_t chunk) {
    ASSERT(chunk <= chunks->count);
    return chunk * chunks->items + (chunk < chunks->longer ? chunk : chunks->longer);
}

#endif
