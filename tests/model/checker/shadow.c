#include "model/checker/shadow.h"

#include "model/checker/engine.h"
#include "model/checker/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    WORD = 8,
    GRAIN = 64,
    HEAP_SIZE = 4 << 20,
    MOST_BLOCKS = 1024,
    MOST_CELLS = 1 << 15,
    BUCKETS = 1 << 14,
    REMEMBERED = 2 * ENGINE_THREADS,
    GARBAGE = 0xA5,
};

struct access {
    const void *code;
    uint32_t time;
    uint8_t thread, bytes, flags;
};

struct block {
    struct access birth, death; /* death.code is NULL while it lives */
    size_t size;
    struct cell *cells;
};

/* One word, with those of its accesses that no later one stands for. */
struct cell {
    uintptr_t word;
    struct cell *next_in_bucket, *next_in_block;
    struct block *block;
    struct atom_slot atoms[2];
    unsigned count;
    struct access accesses[REMEMBERED];
};

static struct cell cells[MOST_CELLS];
static struct cell *buckets[BUCKETS];
static struct block blocks[MOST_BLOCKS];
static uint16_t block_numbers[HEAP_SIZE / GRAIN];
static _Alignas(64 * 1024) unsigned char heap[HEAP_SIZE];
static size_t cells_used, blocks_used, heap_used;

void shadow_reset(void) {
    while (cells_used)
        buckets[cells[--cells_used].word % BUCKETS] = NULL;
    blocks_used = heap_used = 0;
}

static void describe(const struct access *access) {
    printf("%s %s by thread %u:\n", access->flags & ACCESS_ATOMIC ? "atomic" : "plain",
           access->flags & ACCESS_WRITE ? "write" : "read", access->thread);
    char command[128];
    snprintf(command, sizeof command, "addr2line -fips -e /proc/%d/exe %p", getpid(),
             (const void *)((const char *)access->code - 1));
    fflush(stdout);
    if (!engine.is_tracing || system(command) != 0)
        printf("    at %p\n", access->code);
}

static _Noreturn void fail_at(const char *fault, const struct access *earlier,
                              const struct access *later) {
    describe(earlier);
    describe(later);
    engine_fail("%s", fault);
}

static struct block *block_of(const void *address) {
    const size_t offset = (uintptr_t)address - (uintptr_t)heap;
    return offset < heap_used ? &blocks[block_numbers[offset / GRAIN]] : NULL;
}

static struct cell *cell_of(uintptr_t word) {
    struct cell **bucket = &buckets[word % BUCKETS];
    for (struct cell *cell = *bucket; cell; cell = cell->next_in_bucket)
        if (cell->word == word)
            return cell;
    if (cells_used == MOST_CELLS)
        engine_fail("the model touches too much memory");
    struct cell *cell = &cells[cells_used++];
    memset(cell, 0, offsetof(struct cell, accesses));
    cell->word = word;
    cell->next_in_bucket = *bucket;
    *bucket = cell;
    cell->block = block_of((const void *)(word * WORD));
    if (cell->block) {
        cell->next_in_block = cell->block->cells;
        cell->block->cells = cell;
        cell->accesses[cell->count++] = cell->block->birth;
    }
    return cell;
}

struct atom_slot *shadow_atom(const void *atom) {
    return &cell_of((uintptr_t)atom / WORD)->atoms[(uintptr_t)atom % WORD / 4];
}

/* An atomic step has moved the clock itself, and must not come later than what it released. */
static struct access access_now(unsigned flags, const void *code) {
    engine.clock[engine.thread] += !(flags & ACCESS_ATOMIC);
    return (struct access){code, (uint32_t)engine.clock[engine.thread], (uint8_t)engine.thread,
                           UINT8_MAX, (uint8_t)flags};
}

static bool conflicts(unsigned flags, unsigned other) {
    return ((flags | other) & ACCESS_WRITE) && !(flags & other & ACCESS_ATOMIC);
}

/* Whether all that conflicts with the earlier access conflicts with the later one too. */
static bool stands_for(const struct access *later, const struct access *earlier) {
    return !(earlier->bytes & ~later->bytes) && !(earlier->flags & ~later->flags & ACCESS_WRITE) &&
           !(later->flags & ~earlier->flags & ACCESS_ATOMIC);
}

static void cell_access(struct cell *cell, const struct access *access) {
    if (cell->block && cell->block->death.code)
        fail_at("use of freed memory", &cell->block->death, access);
    unsigned kept = 0;
    for (unsigned index = 0; index < cell->count; index++) {
        const struct access *earlier = &cell->accesses[index];
        const bool is_ordered = earlier->time <= engine.clock[earlier->thread];
        if (!is_ordered && (earlier->bytes & access->bytes) &&
            conflicts(earlier->flags, access->flags) && !settings.allows_races)
            fail_at("data race", earlier, access);
        if (!is_ordered || !stands_for(access, earlier))
            cell->accesses[kept++] = *earlier;
    }
    cell->count = kept < REMEMBERED ? kept + 1 : REMEMBERED;
    cell->accesses[cell->count - 1] = *access;
    for (unsigned half = 0; half < 2 && access->flags == ACCESS_WRITE; half++)
        if (access->bytes >> 4 * half & 0xF)
            cell->atoms[half].size = 0;
}

void shadow_access(const void *address, size_t size, unsigned flags, const void *code) {
    if (!engine.clock)
        return; /* a constructor, before any run */
    /* Clearing a new block adds nothing to the write that allocating it counts as. */
    const struct block *block = size >= GRAIN && flags == ACCESS_WRITE ? block_of(address) : NULL;
    if (block && block->birth.thread == engine.thread &&
        block->birth.time == engine.clock[engine.thread])
        return;
    struct access access = access_now(flags, code);
    for (uintptr_t at = (uintptr_t)address, end = at + size; at < end;) {
        const size_t offset = at % WORD;
        const size_t length = end - at < WORD - offset ? end - at : WORD - offset;
        access.bytes = (uint8_t)(((1U << length) - 1) << offset);
        cell_access(cell_of(at / WORD), &access);
        at += length;
    }
}

void *shadow_allocate(size_t size, size_t alignment, const void *code) {
    const size_t step = alignment > GRAIN ? alignment : GRAIN;
    const size_t begin = (heap_used + step - 1) / step * step;
    if (blocks_used == MOST_BLOCKS || begin + size >= HEAP_SIZE)
        engine_fail("the model allocates too much");
    for (; heap_used <= begin + size; heap_used += GRAIN)
        block_numbers[heap_used / GRAIN] = (uint16_t)blocks_used;
    blocks[blocks_used++] = (struct block){.birth = access_now(ACCESS_WRITE, code), .size = size};
    return memset(&heap[begin], GARBAGE, size);
}

void shadow_free(void *memory, const void *code) {
    struct block *block = block_of(memory);
    if (!block)
        engine_fail("%p is freed, and was never allocated", memory);
    const struct access death = access_now(ACCESS_WRITE, code);
    cell_of((uintptr_t)memory / WORD);
    for (struct cell *cell = block->cells; cell; cell = cell->next_in_block)
        cell_access(cell, &death);
    block->death = death;
}

bool shadow_holds(const void *address) {
    return block_of(address) != NULL;
}

void shadow_check_for_leaks(void) {
    for (const struct block *block = blocks; block < blocks + blocks_used; block++) {
        if (!block->death.code) {
            describe(&block->birth);
            engine_fail("%zu bytes leaked", block->size);
        }
    }
}
