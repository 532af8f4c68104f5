/* Whole reads and writes on descriptors that may be files, pipes or terminals. Functions return 0
 * or an errno value. ECANCELED means that the command is ending on a signal or a closed pipe, and
 * deserves no message. */
#ifndef TOOLS_COMMON_STREAM_H
#define TOOLS_COMMON_STREAM_H

#include <stddef.h>

/* Opens `path` for stream_read, with `flags` added, and never waits for a pipe's writer. Like open,
 * and unlike the others here, it returns a descriptor, or -1 with errno set. */
int stream_open(const char *path, int flags);
/* *got falls short of `size` only at the end of the input, or on failure. */
int stream_read(int fd, void *data, size_t size, size_t *got);
int stream_write(int fd, const void *data, size_t size);
/* Call this after printing a result. main reports the first failure, so callers need not. */
int stream_flush_stdout(void);

/* Fills any of descriptors 0 to 2 that is closed, so that no message can land in a file. */
void stream_reserve_standard(void);

#endif
