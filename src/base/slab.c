#include "base/slab.h"

#include "base/assert.h"
#include "os/fault.h"

/* ---- Segments ---- */

/* Values of a segment's `idle` that are not a list. */
#define SEGMENT_BLANK NULL        /* it has no objects: it is new, or was purged */
#define SEGMENT_TAKEN ((void *)1) /* its objects are in use, or on other lists */

static size_t segments_per_slab(const struct slab_cache *cache) {
    return SLAB_SIZE / cache->segment_size;
}

static struct slab_segment *segment_at(struct slab *slab, size_t index) {
    return (struct slab_segment *)(void *)((char *)slab + CACHE_LINE) + index;
}

/* From the start of the slab to the segment's first object. */
static size_t segment_offset(const struct slab_cache *cache, size_t index) {
    return index ? index * cache->segment_size : SLAB_HEADER_SIZE;
}

static size_t segment_capacity(const struct slab_cache *cache, size_t index) {
    return (segment_offset(cache, index + 1) - segment_offset(cache, index)) / cache->object_size;
}

static struct slab_object *segment_object(struct slab *slab, size_t index, size_t position) {
    const struct slab_cache *cache = slab->home;
    return (struct slab_object *)(void *)((char *)slab + segment_offset(cache, index) +
                                          position * cache->object_size);
}

static bool slab_cache_is_large(const struct slab_cache *cache) {
    return load_relaxed(&cache->segments) > cache->kept_segments;
}

static void slab_count_segments(struct slab_cache *cache, int32_t change) {
    fetch_add(&cache->segments, (uint32_t)change);
    allocator_count_mapped(cache->allocator, change * (int64_t)cache->segment_size);
}

/* ---- Trimming: step 4 ---- */

static void segment_gather(const struct slab_cache *cache, struct slab_object *object) {
    struct slab *slab = slab_of(object);
    struct slab_segment *segment =
        segment_at(slab, (size_t)((char *)object - (char *)slab) / cache->segment_size);
    if (!segment->gathered) {
        struct slab_object *idle = exchange(&segment->idle, SEGMENT_TAKEN);
        ASSERT(idle != SEGMENT_BLANK);
        if (idle == SEGMENT_TAKEN)
            segment->idle_count = 0;
        else
            segment->gathered = idle;
    }
    object->next_free = segment->gathered;
    object->ahead = NULL;
    segment->gathered = object;
    segment->idle_count++;
}

/* All of its objects are in `gathered`. First words may wrap, so it compares their advances. */
static void segment_retire(struct slab_cache *cache, struct slab_segment *segment) {
    const uint64_t base = cache->first_word + segment->advance;
    uint64_t furthest = 0;
    for (const struct slab_object *at = segment->gathered; at; at = at->next_free) {
        const uint64_t advance = load_relaxed(&at->first_word) - base;
        furthest = advance > furthest ? advance : furthest;
    }
    segment->advance += furthest;
    store_relaxed(&segment->is_initialized, false);
    slab_count_segments(cache, -1);
}

/* True if the trim now owns the segment, and is to purge it. Otherwise it has left it to step 5. */
static bool segment_settle(struct slab *slab, size_t index) {
    struct slab_segment *segment = segment_at(slab, index);
    if (!segment->gathered)
        return false;
    const bool is_unused = segment->idle_count == segment_capacity(slab->home, index);
    if (is_unused)
        segment_retire(slab->home, segment);
    else
        store_release(&segment->idle, segment->gathered);
    segment->gathered = NULL;
    return is_unused;
}

/* Purges the segments from `first` up to `end`, but not the page of the slab's header. */
static void slab_purge(struct slab *slab, size_t first, size_t end) {
    const size_t from = (segment_offset(slab->home, first) + SLAB_PAGE - 1) / SLAB_PAGE * SLAB_PAGE;
    const size_t to = segment_offset(slab->home, end);
    if (from < to)
        os_pages_purge((char *)slab + from, to - from);
    for (size_t index = first; index < end; index++)
        store_release(&segment_at(slab, index)->idle, SEGMENT_BLANK);
}

static void slab_settle(struct slab *slab) {
    _Static_assert(SLAB_SIZE / SLAB_SEGMENT <= 64, "a mask has a bit for each segment");
    const size_t count = segments_per_slab(slab->home);
    uint64_t unused = 0;
    for (size_t index = 0; index < count; index++)
        unused |= (uint64_t)segment_settle(slab, index) << index;
    /* Neighbours go in one call, since each call interrupts every CPU that runs this process. */
    for (size_t index = 0; index < count; index++) {
        const size_t first = index;
        while (index < count && (unused >> index & 1))
            index++;
        if (index > first)
            slab_purge(slab, first, index);
    }
}

static void slab_retire_chains(struct slab_cache *cache, struct slab_object *chains) {
    while (chains) {
        struct slab_object *object = chains;
        chains = object->next_chain;
        while (object) {
            struct slab_object *next = object->next_free;
            segment_gather(cache, object);
            object = next;
        }
    }
    for (struct slab *slab = load_acquire(&cache->newest_slab); slab; slab = slab->older)
        slab_settle(slab);
    store_release(&cache->has_idle, true);
}

static bool slab_trim(struct trimmed_cache *trimmed) {
    struct slab_cache *cache = CONTAINER_OF(trimmed, struct slab_cache, trimmed);
    if (!slab_cache_is_large(cache))
        return false;
    if (exchange(&cache->is_popping, true))
        return true;
    struct slab_object *chains = exchange(&cache->returned, NULL);
    bool has_more = false;
    for (size_t age = 0; age < TRIM_GENERATIONS - 1; age++) {
        struct slab_object *older = cache->aged[age];
        cache->aged[age] = chains;
        has_more |= chains != NULL;
        chains = older;
    }
    store_release(&cache->is_popping, false);
    if (chains)
        slab_retire_chains(cache, chains);
    return has_more;
}

/* ---- Allocating: steps 3 and 5 ---- */

static struct slab_object *slab_pop_chain(struct slab_cache *cache) {
    if (exchange(&cache->is_popping, true))
        return NULL;
    void *top = load_acquire(&cache->returned);
    while (top && !compare_swap(&cache->returned, &top, ((struct slab_object *)top)->next_chain)) {
    }
    struct slab_object *chain = top;
    for (size_t age = 0; !chain && age < TRIM_GENERATIONS - 1; age++)
        if ((chain = cache->aged[age]))
            cache->aged[age] = chain->next_chain;
    store_release(&cache->is_popping, false);
    if (chain)
        chain->ahead = NULL;
    return chain;
}

/* Returns its objects. NULL if there is no memory, and then the segment is blank again. */
static struct slab_object *segment_initialize(struct slab *slab, size_t index) {
    struct slab_cache *cache = slab->home;
    struct slab_segment *segment = segment_at(slab, index);
    if (fault_strikes(FAULT_ALLOCATION) ||
        !os_pages_commit((char *)slab + index * cache->segment_size, cache->segment_size)) {
        store_release(&segment->idle, SEGMENT_BLANK);
        return NULL;
    }
    struct slab_object *first = NULL;
    for (size_t position = segment_capacity(cache, index); position--;) {
        struct slab_object *object = segment_object(slab, index, position);
        store_relaxed(&object->first_word, cache->first_word + segment->advance);
        object->next_free = first;
        object->ahead = NULL;
        first = object;
    }
    /* Pairs with the acquire in slab_each. */
    store_release(&segment->is_initialized, true);
    slab_count_segments(cache, 1);
    if (slab_cache_is_large(cache) && allocator_trimmer(cache->allocator))
        trimmer_add(allocator_trimmer(cache->allocator), &cache->trimmed, slab_trim);
    return first;
}

/* Maps a slab, and points the scan at it. It has no huge pages, because the first touch of one can
 * take milliseconds, and may happen in a tick. */
static bool slab_add(struct slab_cache *cache) {
    char *start = os_pages_reserve_aligned(SLAB_SIZE);
    if (!start)
        return false;
    if (!os_pages_commit(start, cache->segment_size)) {
        os_pages_release(start, SLAB_SIZE);
        return false;
    }
    struct slab *older = load_relaxed(&cache->newest_slab);
    struct slab *slab = (struct slab *)(void *)start;
    *slab = (struct slab){cache, cache->context, older};
    store_release(&cache->newest_slab, slab);
    cache->scan.slab = slab;
    cache->scan.end = older;
    cache->scan.index = 0;
    return true;
}

static struct slab_object *slab_take_segment(struct slab_cache *cache) {
    if (load_relaxed(&cache->has_idle) && exchange(&cache->has_idle, false)) {
        cache->scan.slab = load_relaxed(&cache->newest_slab);
        cache->scan.end = NULL;
        cache->scan.index = 0;
    }
    while (cache->scan.slab != cache->scan.end || slab_add(cache)) {
        struct slab *slab = cache->scan.slab;
        for (; cache->scan.index < segments_per_slab(cache); cache->scan.index++) {
            struct slab_object *idle =
                exchange(&segment_at(slab, cache->scan.index)->idle, SEGMENT_TAKEN);
            if (idle != SEGMENT_TAKEN)
                return idle == SEGMENT_BLANK ? segment_initialize(slab, cache->scan.index) : idle;
        }
        cache->scan.slab = slab->older;
        cache->scan.index = 0;
    }
    return NULL;
}

struct slab_object *slab_refill(struct slab_cache *cache) {
    ASSERT(!cache->free);
    cache->room = SLAB_SPILL;
    cache->is_large = slab_cache_is_large(cache);
    struct slab_object *chain = slab_pop_chain(cache);
    return chain ? chain : slab_take_segment(cache);
}

/* ---- Freeing: step 2 ---- */

/* The request comes before the push, after which the cache may be destroyed. */
static void slab_push_chain(struct slab_cache *home, struct slab_object *chain) {
    void *top = load_relaxed(&home->returned);
    do {
        if (!top && slab_cache_is_large(home) && allocator_trimmer(home->allocator))
            trimmer_request(allocator_trimmer(home->allocator));
        chain->next_chain = top;
    } while (!compare_swap(&home->returned, &top, chain));
}

void slab_flush(struct slab_cache *cache) {
    if (!cache->batch_count)
        return;
    slab_push_chain(cache->batch_home, cache->batch);
    cache->batch = NULL;
    cache->batch_count = 0;
}

/* Keeps the private list short, since a trim cannot reach it. */
static void slab_spill(struct slab_cache *cache) {
    cache->room = SLAB_SPILL - 1;
    if (!slab_cache_is_large(cache))
        return;
    struct slab_object *chain = cache->free;
    struct slab_object *last = chain;
    for (int length = 1; length < SLAB_SPILL; length++)
        last = last->next_free;
    cache->free = last->next_free;
    last->next_free = NULL;
    slab_push_chain(cache, chain);
}

static void slab_add_to_batch(struct slab_cache *own, struct slab_cache *home,
                              struct slab_object *object) {
    if (own->batch_home != home || own->batch_count == SLAB_BATCH) {
        slab_flush(own);
        own->batch_home = home;
    }
    slab_note_freed(own, object);
    object->next_free = own->batch;
    own->batch = object;
    own->batch_count++;
}

void slab_free_slowly(struct slab_cache *own, struct slab_object *object) {
    struct slab_cache *home = slab_of(object)->home;
    if (!own) {
        object->next_free = NULL;
        slab_push_chain(home, object);
    } else if (own != home) {
        slab_add_to_batch(own, home, object);
    } else {
        slab_spill(own);
        slab_push(own, object);
    }
}

/* ---- The cache as a whole ---- */

void slab_cache_init(struct slab_cache *cache, struct allocator *allocator, unsigned object_size,
                     uint64_t first_word, void *context) {
    cache->allocator = allocator;
    cache->object_size = object_size;
    cache->first_word = first_word;
    cache->context = context;
    cache->segment_size = SLAB_PAGE > SLAB_SEGMENT ? SLAB_PAGE : SLAB_SEGMENT;
    cache->kept_segments = SLAB_KEPT_SEGMENTS;
}

void slab_cache_destroy(struct slab_cache *cache) {
    trimmer_remove(allocator_trimmer(cache->allocator), &cache->trimmed);
    struct slab *slab = load_relaxed(&cache->newest_slab);
    if (slab)
        slab_count_segments(cache, -(int32_t)load_relaxed(&cache->segments));
    while (slab) {
        struct slab *older = slab->older;
        os_pages_release((char *)slab, SLAB_SIZE);
        slab = older;
    }
}

void slab_each(const struct slab_cache *cache, void (*visit)(void *object, void *argument),
               void *argument) {
    for (struct slab *slab = load_acquire(&cache->newest_slab); slab; slab = slab->older) {
        for (size_t index = 0; index < segments_per_slab(cache); index++) {
            const bool has_objects = load_acquire(&segment_at(slab, index)->is_initialized);
            const size_t count = has_objects ? segment_capacity(cache, index) : 0;
            for (size_t position = 0; position < count; position++)
                visit(segment_object(slab, index, position), argument);
        }
    }
}
