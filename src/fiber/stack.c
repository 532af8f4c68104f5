/* Cuts stacks out of large mappings, and gives their pages back after a burst.
 * Invariant: a slot is taken, warm (in its class's list) or vacant (it holds no pages), and none is
 * handed out before its guard is in place.
 *
 * A slot, from its lowest address:  guard | the size asked for | one page: stagger, header */
#include "fiber/stack.h"

#include "fiber/machine.h"
#include "os/os.h"

#include <errno.h>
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
    STACK_STAGGER_LINES = 2560 / CACHE_LINE,
    STACK_CHUNK_SLOTS = 64, /* the bits of a mask */
    STACK_CHUNK_BYTES = 32 * 1024 * 1024,
    STACK_WARM_COUNT = 1024,
    STACK_WARM_BYTES = 256 * 1024 * 1024,
};

_Static_assert(sizeof(struct stack_header) <= CACHE_LINE, "a header takes one line");

/* One mapping. */
struct stack_chunk {
    struct stack_chunk *next, **link; /* in its class's open list, while any slot is vacant */
    struct stack_chunk *next_shed;
    char *start;
    size_t slot_size;
    uint64_t vacant, shed; /* a bit for each slot; `shed` ones are about to become vacant */
    unsigned slots;
    unsigned guarded; /* slots are first used in order, and those below this have their guards */
    unsigned first_stagger;
    enum os_guard_method guard_method;
};

static size_t stack_clamp(size_t value, size_t most) {
    return value < 1 ? 1 : value > most ? most : value;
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

/* Each mapping doubles the class, so that a program with three coroutines reserves little. */
static const char *stack_chunk_add(struct stack_pool *pool, struct stack_class *size_class,
                                   size_t size) {
    const size_t page = os_page_size();
    const size_t slot_size = (OS_STACK_GUARD_BYTES + size + page - 1) / page * page + page;
    size_t slots = stack_clamp(size_class->slots,
                               stack_clamp(STACK_CHUNK_BYTES / slot_size, STACK_CHUNK_SLOTS));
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
        .first_stagger = (unsigned)(size_class->slots % STACK_STAGGER_LINES),
    };
    chunk->vacant = stack_chunk_mask(chunk);
    stack_chunk_open(size_class, chunk);
    size_class->slots += slots;
    size_class->warm_limit = (unsigned)stack_clamp(STACK_WARM_BYTES / size, STACK_WARM_COUNT);
    return NULL;
}

static void stack_chunk_remove(struct stack_pool *pool, struct stack_class *size_class,
                               struct stack_chunk *chunk) {
    stack_chunk_close(chunk);
    size_class->slots -= chunk->slots;
    memory_release(pool->allocator, chunk->start, chunk->slots * chunk->slot_size);
    memory_free(pool->allocator, chunk, sizeof *chunk);
}

static const char *stack_occupy(struct stack_pool *pool, struct stack_class *size_class,
                                struct stack *stack) {
    struct stack_chunk *chunk = size_class->open;
    const unsigned slot = count_trailing_zeros(chunk->vacant);
    char *start = chunk->start + slot * chunk->slot_size;
    if (slot == chunk->guarded && os_pages_guard(start, OS_STACK_GUARD_BYTES, &chunk->guard_method))
        chunk->guarded++;
    const bool is_guarded = slot < chunk->guarded;
    char *limit =
        is_guarded ? os_stack_commit(start + OS_STACK_GUARD_BYTES, start + chunk->slot_size) : NULL;
    if (!limit) {
        if (chunk->vacant == stack_chunk_mask(chunk))
            stack_chunk_remove(pool, size_class, chunk);
        return is_guarded ? "cannot commit a stack: out of memory"
                          : "cannot guard a stack: out of mappings (raise vm.max_map_count; from "
                            "Linux 6.13 a guard takes none)";
    }
    chunk->vacant &= chunk->vacant - 1;
    if (!chunk->vacant)
        stack_chunk_close(chunk);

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

OUT_OF_LINE const char *stack_take_cold(struct stack_pool *pool, unsigned class_index,
                                        struct stack *stack) {
    if (machine_has_shadow_stack())
        return "cannot switch stacks in a program that runs with a hardware shadow stack";
    const int saved_errno = errno;
    struct stack_class *size_class = &pool->classes[class_index];
    const size_t size = (size_t)1 << (STACK_SMALLEST_LOG2 + class_index);
    pool->under_valgrind = RUNNING_ON_VALGRIND != 0;
    const char *failure = size_class->open ? NULL : stack_chunk_add(pool, size_class, size);
    if (!failure)
        failure = stack_occupy(pool, size_class, stack);
    errno = saved_errno;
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

static void stack_chunk_vacate(struct stack_pool *pool, struct stack_class *size_class,
                               struct stack_chunk *chunk) {
    if (!chunk->vacant)
        stack_chunk_open(size_class, chunk);
    chunk->vacant |= chunk->shed;
    if (chunk->vacant == stack_chunk_mask(chunk)) {
        stack_chunk_remove(pool, size_class, chunk);
    } else {
        stack_chunk_purge(chunk);
        chunk->shed = 0;
    }
}

OUT_OF_LINE void stack_shed(struct stack_pool *pool, struct stack_class *size_class,
                            unsigned keep) {
    const int saved_errno = errno;
    struct stack_chunk *touched = NULL;
    for (; size_class->warm_count > keep; size_class->warm_count--) {
        const struct stack_header *header = size_class->warm;
        struct stack_chunk *chunk = header->chunk;
        size_class->warm = header->next_warm;
        VALGRIND_STACK_DEREGISTER(header->valgrind_id);
        if (!chunk->shed) {
            chunk->next_shed = touched;
            touched = chunk;
        }
        chunk->shed |= (uint64_t)1 << (size_t)(header->base - chunk->start) / chunk->slot_size;
    }
    while (touched) {
        struct stack_chunk *chunk = touched;
        touched = chunk->next_shed;
        stack_chunk_vacate(pool, size_class, chunk);
    }
    errno = saved_errno;
}

/* Memcheck forbids what lies below a stack's last frame, where the next user may put its data. */
RARE void stack_forget_contents(struct stack stack) {
    (void)VALGRIND_MAKE_MEM_UNDEFINED(stack.base, stack.top - stack.base);
}

void stack_pool_destroy(struct stack_pool *pool) {
    for (unsigned index = 0; index < STACK_CLASSES; index++)
        stack_shed(pool, &pool->classes[index], 0);
}
