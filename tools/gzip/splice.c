/* Gives a finished stream the ending that zlib's Z_SYNC_FLUSH would, which libdeflate lacks.
 * It clears the last block's first bit, BFINAL, and appends an empty stored block, which ends on a
 * byte boundary. */
#include "gzip/splice.h"

#include <string.h>

enum { BLOCK_HEADER_BITS = 3 };

/* Its header and its padding are zero bits. Its length, 0, and the complement of that follow. */
static size_t append_empty_block(uint8_t *stream, size_t at_bit) {
    static const uint8_t lengths[] = {0, 0, 0xff, 0xff};
    size_t at = at_bit / 8, lengths_at = (at_bit + BLOCK_HEADER_BITS + 7) / 8;
    unsigned kept = stream[at] & ((1u << at_bit % 8) - 1);
    memset(stream + at, 0, lengths_at - at);
    stream[at] = (uint8_t)kept;
    memcpy(stream + lengths_at, lengths, sizeof lengths);
    return lengths_at + sizeof lengths;
}

size_t splice_leave_open(uint8_t *stream, size_t size) {
    struct bit_range last;
    if (!scan_last_block(stream, size, &last))
        return 0;
    stream[last.begin / 8] &= (uint8_t) ~(1u << last.begin % 8);
    return append_empty_block(stream, last.end);
}
