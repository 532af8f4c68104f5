/* Lets deflate streams (RFC 1951) that were compressed apart be joined into one. */
#ifndef TOOLS_GZIP_SPLICE_H
#define TOOLS_GZIP_SPLICE_H

#include "gzip/scan.h"

/* The bytes needed after a stream. It grows by 5 at most. */
enum { SPLICE_SLACK = SCAN_SLACK };

/* Edits the whole stream of `size` bytes so that another may follow it. Returns its new size, or 0
 * if it is not a whole stream. */
size_t splice_leave_open(uint8_t *stream, size_t size);

#endif
