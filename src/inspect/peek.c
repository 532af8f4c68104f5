#include "inspect/peek.h"

#include "os/os.h"

#include <string.h>

enum { SMALLEST_PAGE = 4096 };

static bool peek_range(void *to, const void *from, size_t size, bool is_text) {
    const enum os_peek_result result = os_peek(to, from, size);
    if (result != OS_PEEK_UNSUPPORTED)
        return result == OS_PEEK_COPIED;
    if (is_text)
        strncpy(to, from, size);
    else
        memcpy(to, from, size);
    return true;
}

bool peek_bytes(void *to, const void *from, size_t size) {
    return peek_range(to, from, size, false);
}

bool peek_text(char *to, const char *from, size_t size) {
    memset(to, 0, size);
    /* The page after the string's last page need not be mapped. */
    const size_t on_page = SMALLEST_PAGE - (uintptr_t)from % SMALLEST_PAGE;
    const size_t first = on_page < size - 1 ? on_page : size - 1;
    return peek_range(to, from, first, true) &&
           (first == size - 1 || memchr(to, 0, first) ||
            peek_range(to + first, from + first, size - 1 - first, true));
}
