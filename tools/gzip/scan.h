/* Finds the last block of a deflate stream (RFC 1951). */
#ifndef TOOLS_GZIP_SCAN_H
#define TOOLS_GZIP_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* So many bytes after the stream must be readable. Their values do not matter. */
enum { SCAN_SLACK = 8 };

struct bit_range {
    size_t begin, end;
};

/* For a compressor's own output: it checks only that the last block ends in the last byte. */
bool scan_last_block(const uint8_t *stream, size_t size, struct bit_range *last);

#endif
