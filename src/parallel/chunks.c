#include "parallel/chunks.h"

enum {
    FEWEST_CHUNKS = 32, /* a few expensive items must still spread over the workers */
    MOST_CHUNKS = 4096,
};

/* With no grain, there are about a quarter as many chunks as the square root of the count. The
 * overhead of the chunks and the share of any one chunk then both shrink as the count grows. */
struct chunks chunks_of(size_t count, size_t grain) {
    if (count == 0)
        return (struct chunks){0, 0, 0};
    size_t chunks = MOST_CHUNKS;
    if (grain == 0) {
        chunks = FEWEST_CHUNKS;
        while (chunks < MOST_CHUNKS && 16 * chunks * chunks < count)
            chunks *= 2;
    }
    const size_t possible = grain ? count / grain : count;
    if (possible < chunks)
        chunks = possible ? possible : 1;
    return (struct chunks){chunks, count / chunks, count % chunks};
}
