/* Gives a finished stream the ending that zlib's Z_SYNC_FLUSH would, which libdeflate lacks.
 *   1. Inflate it a deflate block at a time. Blocks start at any bit and do not state their size,
 *      so nothing else finds the last one.
 *   2. Clear that block's first bit, BFINAL.
 *   3. Append an empty stored block, which ends on a byte boundary. */
#include "gzip/splice.h"

#include <stdbool.h>
#include <string.h>
#include <zlib.h>

/* The fields of z_stream's data_type, after inflate with Z_BLOCK. */
enum { UNUSED_BITS = 7, IN_LAST_BLOCK = 64, AT_BLOCK_END = 128 };
enum { BLOCK_HEADER_BITS = 3 };

struct bit_range {
    size_t begin, end;
};

static bool find_last_block(z_stream *zlib, struct bit_range *block) {
    *block = (struct bit_range){0, 0};
    while (inflate(zlib, Z_BLOCK) == Z_OK && (zlib->data_type & AT_BLOCK_END)) {
        block->begin = block->end;
        block->end = 8 * (size_t)zlib->total_in - (size_t)(zlib->data_type & UNUSED_BITS);
        if (zlib->data_type & IN_LAST_BLOCK)
            return true;
    }
    return false;
}

/* Its header and its padding are zero bits. Its length, 0, and the complement of that follow. */
static size_t append_empty_block(uint8_t *stream, size_t at_bit) {
    static const uint8_t lengths[] = {0, 0, 0xff, 0xff};
    size_t at = at_bit / 8, lengths_at = (at_bit + BLOCK_HEADER_BITS + 7) / 8;
    uint8_t kept = at_bit % 8 ? stream[at] & (uint8_t)((1u << at_bit % 8) - 1) : 0;
    memset(stream + at, 0, lengths_at - at);
    stream[at] = kept;
    memcpy(stream + lengths_at, lengths, sizeof lengths);
    return lengths_at + sizeof lengths;
}

size_t splice_leave_open(uint8_t *stream, size_t size, uint8_t *plain, size_t plain_size) {
    z_stream zlib = {.next_in = stream, .avail_in = (uInt)size, .avail_out = (uInt)plain_size};
    zlib.next_out = plain;
    if (inflateInit2(&zlib, -MAX_WBITS) != Z_OK)
        return 0;
    struct bit_range last;
    bool found = find_last_block(&zlib, &last);
    inflateEnd(&zlib);
    if (!found)
        return 0;
    stream[last.begin / 8] &= (uint8_t) ~(1u << last.begin % 8);
    return append_empty_block(stream, last.end);
}
