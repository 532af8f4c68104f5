#include "base/blocks.h"

#include "base/assert.h"

bool blocks_add(struct blocks *blocks) {
    if (blocks->count == blocks->directory_size) {
        const size_t larger = 2 * blocks->count + 2;
        void **directory = memory_grow_array(blocks->allocator, blocks->directory, blocks->count,
                                             larger, sizeof *directory);
        if (!directory)
            return false;
        blocks->directory = directory;
        blocks->directory_size = larger;
    }
    void *block = memory_alloc_lines(blocks->allocator, BLOCK_BYTES);
    if (block)
        blocks->directory[blocks->count++] = block;
    return block != NULL;
}

void blocks_remove_last(struct blocks *blocks) {
    ASSERT(blocks->count);
    memory_free_lines(blocks->allocator, blocks->directory[--blocks->count], BLOCK_BYTES);
}

void blocks_destroy(struct blocks *blocks) {
    while (blocks->count)
        blocks_remove_last(blocks);
    memory_free(blocks->allocator, blocks->directory,
                blocks->directory_size * sizeof *blocks->directory);
}
