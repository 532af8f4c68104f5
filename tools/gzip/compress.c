/* Compresses blocks with libdeflate, as parts of one member or as a member each.
 * Invariant: only the last block is short, if need be empty, so a block's size says whether another
 * follows it. */
#include "gzip/compress.h"

#include "common/stream.h"
#include "gzip/splice.h"

#include <errno.h>
#include <libdeflate.h>

static bool more_follow(const struct block *block) {
    return block->plain_size == sizeof block->plain;
}

bool compress_read(int fd, struct block *block) {
    int error = stream_read(fd, block->plain, sizeof block->plain, &block->plain_size);
    if (error)
        block->fault = (struct fault){.kind = FAULT_READ, .error = error};
    block->consumed = block->plain_size;
    return more_follow(block);
}

/* Appends the block's deflate stream to what `packed` holds. */
static struct fault deflate_block(struct block *block, const struct gzip_settings *settings) {
    if (!block->compressor)
        block->compressor = libdeflate_alloc_compressor(settings->level);
    if (!block->compressor)
        return (struct fault){.kind = FAULT_READ, .error = ENOMEM};
    uint8_t *stream = block->packed + block->packed_size;
    size_t room = sizeof block->packed - block->packed_size - SPLICE_SLACK - MEMBER_TRAILER_SIZE;
    size_t size = libdeflate_deflate_compress(block->compressor, block->plain, block->plain_size,
                                              stream, room);
    if (!settings->members && more_follow(block))
        size = splice_leave_open(stream, size);
    if (size == 0)
        return (struct fault){.kind = FAULT_DATA, .cause = "libdeflate gave no whole stream"};
    block->packed_size += size;
    return (struct fault){0};
}

void compress_block(struct block *block, const struct gzip_settings *settings,
                    const struct origin *origin) {
    if (block->fault.kind)
        return;
    if (origin || settings->members)
        block->packed_size = member_write_header(block->packed, origin, settings->members);
    block->fault = deflate_block(block, settings);
    if (block->fault.kind)
        block->packed_size = 0;
}

void compress_finish(struct block *block, const struct gzip_settings *settings,
                     struct checksum whole) {
    if (block->fault.kind || (more_follow(block) && !settings->members))
        return;
    member_write_trailer(block->packed + block->packed_size,
                         settings->members ? block->checksum : whole);
    block->packed_size += MEMBER_TRAILER_SIZE;
    if (settings->members)
        member_write_hint(block->packed,
                          (struct member_hint){block->packed_size, more_follow(block)});
}
