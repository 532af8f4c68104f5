/* Allocates blocks and keeps spare ones. */
#include "gzip/block.h"

#include <libdeflate.h>
#include <stdlib.h>

static void block_free(struct block *block) {
    libdeflate_free_compressor(block->compressor);
    libdeflate_free_decompressor(block->decompressor);
    free(block);
}

bobbin_channel *block_spares_create(bobbin_pool *pool, size_t capacity) {
    return bobbin_channel_create(pool, sizeof(struct block *), capacity);
}

void block_spares_destroy(bobbin_channel *spares) {
    struct block *block;
    while (bobbin_try_receive(spares, &block) == BOBBIN_OK)
        block_free(block);
    bobbin_channel_destroy(spares);
}

struct block *block_take(bobbin_channel *spares) {
    struct block *block;
    if (bobbin_try_receive(spares, &block) != BOBBIN_OK) {
        block = malloc(sizeof *block);
        if (!block)
            return NULL;
        block->compressor = NULL;
        block->decompressor = NULL;
    }
    block->plain_size = block->packed_size = block->consumed = 0;
    block->checksum = (struct checksum){0};
    block->fault = (struct fault){0};
    return block;
}

void block_give_back(bobbin_channel *spares, struct block *block) {
    if (bobbin_try_send(spares, &block) != BOBBIN_OK)
        block_free(block);
}
