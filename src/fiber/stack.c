/* Cuts stacks out of large mappings, and gives their pages back after a burst.
 * Invariant: a slot is taken, unused (in its class's `warm` or `idle`) or vacant (it holds no
 * pages), and none is handed out before its guard is in place.
 *
 * A slot, from its lowest address:  guard | the size asked for | one page: stagger, header */
#include "fiber/stack.h"

#include "base/assert.h"
#include "base/tick.h"
#include "os/machine.h"
#include "os/os.h"

#include <stdint.h>

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_STACK_REGISTER(start, end) 0U
#define VALGRIND_STACK_DEREGISTER(id) (void)(id)
#define VALGRIND_MAKE_MEM_UNDEFINED(start, size) ((void)(start), (size))
#endif

enum {
    /* The lowest top leaves 1.5 KiB of a 4 KiB page, so a shallow coroutine touches only one. */
    STACK_STAGGER_LINES = 2560 / CACHE_LINE, /* the workload `tick-100` needs the stagger */
    STACK_CHUNK_SLOTS = 64,                  /* the bits of a mask */
    STACK_CHUNK_BYTES = 32 * 1024 * 1024,
    /* What the owner keeps of each class, where no trim can reach it. */
    STACK_WARM_COUNT = 64,
    STACK_WARM_BYTES = 8 * 1024 * 1024,
    /* How much of each class may be idle in a pool that has no trimmer. */
    STACK_IDLE_COUNT = 960,
    STACK_IDLE_BYTES = 256 * 1024 * 1024,
};

_Static_assert(sizeof(struct stack_header) <= CACHE_LINE, "a header takes one line");

/* One mapping. */
struct stack_chunk {
    struct stack_chunk *next, **link; /* in its class's open list, while any slot is vacant */
    char *start;
    size_t slot_size;
    uint64_t vacant; /* a bit for each slot */
    /* These two belong to stack_free_batches: the slots that it is about to make vacant. */
    uint64_t shed;
    struct stack_chunk *next_shed;
    unsigned slots;
    unsigned guarded; /* slots are first used in order, and those below this have their guards */
    unsigned first_stagger;
    enum os_guard_method guard_method;
};

static size_t stack_clamp(size_t value, size_t most) {
    return value < 1 ? 1 : value > most ? most : value;
}

static size_t stack_limit(size_t size, size_t most_bytes, size_t most_count) {
    return most_bytes / size < most_count ? most_bytes / size : most_count;
}

static size_t stack_class_size(const struct stack_pool *pool,
                               const struct stack_class *size_class) {
    return (size_t)1 << (STACK_SMALLEST_LOG2 + (size_class - pool->classes));
}

static uint64_t stack_chunk_mask(const struct stack_chunk *chunk) {
    return UINT64_MAX >> (STACK_CHUNK_SLOTS - chunk->slots);
}

static void stack_chunk_open(struct stack_class *size_class, struct stack_chunk *chunk) {
    chunk->next = size_class->open;
    chunk->link = &size_class->open;
    if (chunk->next)
        chunk->next->link = &chunk->next;
    size_class->open = chunk;
}

static void stack_chunk_close(struct stack_chunk *chunk) {
    *chunk->link = chunk->next;
    if (chunk->next)
        chunk->next->link = chunk->link;
}

/* Makes a chunk that is in no list, with at most that many slots. */
static const char *stack_chunk_map(struct stack_pool *pool, struct stack_class *size_class,
                                   size_t most_slots, struct stack_chunk **made) {
    const size_t page = os_page_size();
    const size_t size = stack_class_size(pool, size_class);
    const size_t slot_size = (OS_STACK_GUARD_BYTES + size + page - 1) / page * page + page;
    const size_t slots =
        stack_clamp(most_slots, stack_clamp(STACK_CHUNK_BYTES / slot_size, STACK_CHUNK_SLOTS));
    struct stack_chunk *chunk = memory_alloc(pool->allocator, sizeof *chunk);
    if (!chunk)
        return "no memory for the record of a stack";
    char *start = memory_reserve(pool->allocator, slots * slot_size);
    if (!start) {
        memory_free(pool->allocator, chunk, sizeof *chunk);
        return "cannot map a stack: out of address space (ulimit -v), of mappings "
               "(vm.max_map_count) or, after mlockall, of locked memory (ulimit -l)";
    }
    *chunk = (struct stack_chunk){
        .start = start,
        .slot_size = slot_size,
        .slots = (unsigned)slots,
        .first_stagger = (unsigned)(fetch_add(&size_class->slots, slots) % STACK_STAGGER_LINES),
    };
    chunk->vacant = stack_chunk_mask(chunk);
    *made = chunk;
    return NULL;
}

static void stack_chunk_free(const struct stack_pool *pool, struct stack_class *size_class,
                             struct stack_chunk *chunk) {
    fetch_sub(&size_class->slots, (uint64_t)chunk->slots);
    memory_release(pool->allocator, chunk->start, chunk->slots * chunk->slot_size);
    memory_free(pool->allocator, chunk, sizeof *chunk);
}

/* Takes the chunk's first vacant slot. */
static const char *stack_chunk_occupy(struct stack_chunk *chunk, struct stack_class *size_class,
                                      struct stack *stack) {
    const unsigned slot = count_trailing_zeros(chunk->vacant);
    char *start = chunk->start + slot * chunk->slot_size;
    if (slot == chunk->guarded && os_pages_guard(start, OS_STACK_GUARD_BYTES, &chunk->guard_method))
        chunk->guarded++;
    const bool is_guarded = slot < chunk->guarded;
    char *limit =
        is_guarded ? os_stack_commit(start + OS_STACK_GUARD_BYTES, start + chunk->slot_size) : NULL;
    if (!limit)
        return is_guarded ? "cannot commit a stack: out of memory"
                          : "cannot guard a stack: out of mappings (raise vm.max_map_count; from "
                            "Linux 6.13 a guard takes none)";
    chunk->vacant &= chunk->vacant - 1;

    const size_t lines = 1 + (chunk->first_stagger + slot) % STACK_STAGGER_LINES;
    stack->base = start + OS_STACK_GUARD_BYTES;
    stack->top = start + chunk->slot_size - lines * CACHE_LINE;
    const unsigned valgrind_id = VALGRIND_STACK_REGISTER(stack->base, stack->top);
    *stack_header_of(stack) = (struct stack_header){.size_class = size_class,
                                                    .chunk = chunk,
                                                    .base = stack->base,
                                                    .limit = limit,
                                                    .valgrind_id = valgrind_id};
    return NULL;
}

/* Each mapping doubles the class, so that a program with three coroutines reserves little. */
static const char *stack_occupy(struct stack_pool *pool, struct stack_class *size_class,
                                struct stack *stack) {
    ASSERT(os_mutex_is_held(&pool->lock));
    struct stack_chunk *chunk = size_class->open;
    if (!chunk) {
        const char *failure =
            stack_chunk_map(pool, size_class, (size_t)load_relaxed(&size_class->slots), &chunk);
        if (failure)
            return failure;
        stack_chunk_open(size_class, chunk);
    }
    const char *failure = stack_chunk_occupy(chunk, size_class, stack);
    const bool is_unused = chunk->vacant == stack_chunk_mask(chunk);
    if (is_unused || !chunk->vacant)
        stack_chunk_close(chunk);
    if (is_unused)
        stack_chunk_free(pool, size_class, chunk);
    return failure;
}

/* Takes one stack from the youngest idle batch, and makes the rest of that batch the warm list. */
static bool stack_reuse_batch(struct stack_class *size_class, struct stack *stack) {
    for (size_t age = 0; age < TRIM_GENERATIONS; age++) {
        struct stack_header *batch = size_class->idle[age];
        if (!batch)
            continue;
        size_class->idle[age] = batch->next_batch;
        size_class->idle_count -= batch->batch_size;
        size_class->warm = batch->next_warm;
        size_class->warm_count = batch->batch_size - 1;
        *stack = (struct stack){batch->base, (char *)batch};
        return true;
    }
    return false;
}

#define SHADOW_STACK_ERROR                                                                         \
    "cannot switch stacks in a program that runs with a hardware shadow stack"

const char *stack_take_alone(struct stack_pool *pool, size_t size, struct stack *stack) {
    if (!stack_size_is_allowed(size))
        return STACK_TOO_LARGE;
    if (machine_has_shadow_stack())
        return SHADOW_STACK_ERROR;
    struct stack_class *size_class = &pool->classes[stack_class_index(size)];
    struct stack_chunk *chunk = NULL;
    const char *failure = stack_chunk_map(pool, size_class, 1, &chunk);
    if (!failure && (failure = stack_chunk_occupy(chunk, size_class, stack)))
        stack_chunk_free(pool, size_class, chunk);
    return failure;
}

/* For the owner, before it first uses the class under the lock. */
static void stack_class_prepare(struct stack_pool *pool, struct stack_class *size_class) {
    if (!pool->has_lock) {
        os_mutex_init(&pool->lock);
        pool->has_lock = true;
        pool->under_valgrind = RUNNING_ON_VALGRIND != 0;
    }
    size_class->warm_limit = (unsigned)stack_limit(stack_class_size(pool, size_class),
                                                   STACK_WARM_BYTES, STACK_WARM_COUNT);
}

OUT_OF_LINE const char *stack_take_cold(struct stack_pool *pool, unsigned class_index,
                                        struct stack *stack) {
    if (machine_has_shadow_stack())
        return SHADOW_STACK_ERROR;
    struct stack_class *size_class = &pool->classes[class_index];
    stack_class_prepare(pool, size_class);
    if (!mutex_acquire(&pool->lock, tick_patience()))
        return stack_take_alone(pool, stack_class_size(pool, size_class), stack);
    const char *failure =
        stack_reuse_batch(size_class, stack) ? NULL : stack_occupy(pool, size_class, stack);
    os_mutex_unlock(&pool->lock);
    return failure;
}

/* Neighbours go in one call, since each call interrupts every CPU that runs this process. */
static void stack_chunk_purge(const struct stack_chunk *chunk) {
    for (unsigned slot = 0; slot < chunk->slots; slot++) {
        const unsigned first = slot;
        while (slot < chunk->slots && (chunk->shed >> slot & 1))
            slot++;
        if (slot > first)
            os_stack_purge(chunk->start + first * chunk->slot_size,
                           (slot - first) * chunk->slot_size);
    }
}

/* Purges the slots in `shed`, or unmaps the chunk if no other slot is in use. */
static void stack_chunk_vacate(struct stack_pool *pool, struct stack_class *size_class,
                               struct stack_chunk *chunk) {
    os_mutex_lock(&pool->lock);
    const bool is_unused = (chunk->vacant | chunk->shed) == stack_chunk_mask(chunk);
    if (is_unused && chunk->vacant)
        stack_chunk_close(chunk);
    os_mutex_unlock(&pool->lock);
    if (is_unused) {
        stack_chunk_free(pool, size_class, chunk);
        return;
    }
    stack_chunk_purge(chunk);
    os_mutex_lock(&pool->lock);
    if (!chunk->vacant)
        stack_chunk_open(size_class, chunk);
    chunk->vacant |= chunk->shed;
    chunk->shed = 0;
    os_mutex_unlock(&pool->lock);
}

/* Gives their pages back to the system. One thread at a time calls it, without the lock. */
static void stack_free_batches(struct stack_pool *pool, struct stack_class *size_class,
                               const struct stack_header *batch) {
    struct stack_chunk *touched = NULL;
    for (; batch; batch = batch->next_batch) {
        for (const struct stack_header *header = batch; header; header = header->next_warm) {
            struct stack_chunk *chunk = header->chunk;
            VALGRIND_STACK_DEREGISTER(header->valgrind_id);
            if (!chunk->shed) {
                chunk->next_shed = touched;
                touched = chunk;
            }
            chunk->shed |= (uint64_t)1 << (size_t)(header->base - chunk->start) / chunk->slot_size;
        }
    }
    while (touched) {
        struct stack_chunk *chunk = touched;
        touched = chunk->next_shed;
        stack_chunk_vacate(pool, size_class, chunk);
    }
}

static bool stack_class_trim(struct stack_pool *pool, struct stack_class *size_class) {
    struct stack_header *batches = NULL;
    bool has_more = false;
    os_mutex_lock(&pool->lock);
    for (size_t age = 0; age < TRIM_GENERATIONS; age++) {
        struct stack_header *older = size_class->idle[age];
        size_class->idle[age] = batches;
        has_more |= batches != NULL;
        batches = older;
    }
    os_mutex_unlock(&pool->lock);
    stack_free_batches(pool, size_class, batches);
    return has_more;
}

static bool stack_pool_trim(struct trimmed_cache *trimmed) {
    struct stack_pool *pool = CONTAINER_OF(trimmed, struct stack_pool, trimmed);
    bool has_more = false;
    for (unsigned index = 0; index < STACK_CLASSES; index++)
        has_more |= stack_class_trim(pool, &pool->classes[index]);
    return has_more;
}

/* Cuts a batch of `size` stacks off the front of the warm list. */
static struct stack_header *stack_cut_batch(struct stack_class *size_class, unsigned size) {
    ASSERT(size > 0 && size <= size_class->warm_count);
    struct stack_header *batch = size_class->warm;
    struct stack_header *last = batch;
    for (unsigned count = 1; count < size; count++)
        last = last->next_warm;
    size_class->warm = last->next_warm;
    size_class->warm_count -= size;
    last->next_warm = NULL;
    batch->next_batch = NULL;
    batch->batch_size = size;
    return batch;
}

/* If it gives up on the lock, the stacks stay warm until the next one is given. */
OUT_OF_LINE void stack_spill(struct stack_pool *pool, struct stack_class *size_class) {
    stack_class_prepare(pool, size_class);
    if (size_class->warm_count <= size_class->warm_limit)
        return;
    const unsigned size = size_class->warm_limit / 2 + 1;
    struct trimmer *trimmer = allocator_trimmer(pool->allocator);
    if (!trimmer &&
        size_class->idle_count + size >
            stack_limit(stack_class_size(pool, size_class), STACK_IDLE_BYTES, STACK_IDLE_COUNT)) {
        stack_free_batches(pool, size_class, stack_cut_batch(size_class, size));
        return;
    }
    if (!mutex_acquire(&pool->lock, tick_patience()))
        return;
    struct stack_header *batch = stack_cut_batch(size_class, size);
    batch->next_batch = size_class->idle[0];
    size_class->idle[0] = batch;
    size_class->idle_count += batch->batch_size;
    os_mutex_unlock(&pool->lock);
    if (trimmer) {
        trimmer_add(trimmer, &pool->trimmed, stack_pool_trim);
        trimmer_request(trimmer);
    }
}

/* Memcheck forbids what lies below a stack's last frame, where the next user may put its data. */
RARE void stack_forget_contents(struct stack stack) {
    (void)stack; /* the macro is empty on processors that Valgrind does not know */
    (void)VALGRIND_MAKE_MEM_UNDEFINED(stack.base, stack.top - stack.base);
}

void stack_pool_destroy(struct stack_pool *pool) {
    if (!pool->has_lock)
        return;
    trimmer_remove(allocator_trimmer(pool->allocator), &pool->trimmed);
    bool has_stacks = false;
    for (unsigned index = 0; index < STACK_CLASSES; index++) {
        struct stack_class *size_class = &pool->classes[index];
        while (stack_class_trim(pool, size_class)) {
        }
        if (size_class->warm)
            stack_free_batches(pool, size_class,
                               stack_cut_batch(size_class, size_class->warm_count));
        size_class->idle_count = 0;
        has_stacks |= load_relaxed(&size_class->slots) != 0;
    }
    /* A stack that is still taken may yet be given back. */
    pool->has_lock = has_stacks;
    if (!has_stacks)
        os_mutex_destroy(&pool->lock);
}
