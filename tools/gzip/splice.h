/* Lets deflate streams (RFC 1951) that were compressed apart be joined into one. */
#ifndef TOOLS_GZIP_SPLICE_H
#define TOOLS_GZIP_SPLICE_H

#include <stddef.h>
#include <stdint.h>

enum { SPLICE_MOST_GROWTH = 5 };

/* Edits the whole stream of `size` bytes so that another may follow it, and returns its new size,
 * or 0 when memory runs out. The stream is inflated into `plain`, which must have room for it. */
size_t splice_leave_open(uint8_t *stream, size_t size, uint8_t *plain, size_t plain_size);

#endif
