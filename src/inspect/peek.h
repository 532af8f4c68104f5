/* Reads this process's memory as a debugger would, through the kernel. Memory that is being written
 * gives a torn copy, and memory that has been unmapped gives false. So the caller needs no lock,
 * and checks afterwards whether the copy is valid. */
#ifndef BOBBIN_INSPECT_PEEK_H
#define BOBBIN_INSPECT_PEEK_H

#include "os/compiler.h"

#include <stdbool.h>

/* Where the system cannot help, these read directly: pass only addresses that were valid just now.
 */
INTERNAL bool peek_bytes(void *to, const void *from, size_t size);
/* Copies a string, cut to fit `size`, which is at most a page. It always ends `to` with a NUL. */
INTERNAL bool peek_text(char *to, const char *from, size_t size);

#endif
