/* With _GNU_SOURCE, glibc declares a strerror_r of its own in place of the standard one. */
#undef _GNU_SOURCE
#define _POSIX_C_SOURCE 200809L /* NOLINT: a program is meant to define this reserved name */

#include "common/portable.h"

#include <stdlib.h>

void *reallocate_items(void *items, size_t count, size_t item_size) {
    size_t size;
    return __builtin_mul_overflow(count, item_size, &size) ? NULL : realloc(items, size);
}

struct error_text describe_error(int error) {
    struct error_text description = {"unknown error"};
    (void)strerror_r(error, description.text, sizeof description.text);
    return description;
}
