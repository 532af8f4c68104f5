/* What POSIX.1-2008 lacks, or what systems spell in different ways. */
#ifndef TOOLS_COMMON_PORTABLE_H
#define TOOLS_COMMON_PORTABLE_H

#include <stdint.h>
#include <string.h>

/* As in the library, BOBBIN_PORTABLE_POSIX lets Linux run the code of the other systems. */
#if defined(__linux__) && !defined(BOBBIN_PORTABLE_POSIX)
#define USES_LINUX_CALLS 1
#endif

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#endif

/* Each converts between the machine's byte order and little-endian, in either direction. */
static inline uint16_t little_endian_16(uint16_t value) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap16(value);
}

static inline uint32_t little_endian_32(uint32_t value) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap32(value);
}

static inline uint64_t little_endian_64(uint64_t value) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap64(value);
}

/* memcpy, but it returns the end of what it wrote. */
static inline char *append_bytes(char *out, const void *from, size_t size) {
    memcpy(out, from, size);
    return out + size;
}

/* How much of `size` to ask of one read or write. macOS refuses more than INT_MAX bytes. */
static inline size_t transfer_size(size_t size) {
    const size_t most = (size_t)1 << 30;
    return size < most ? size : most;
}

/* realloc for `count` items. It also fails if their size does not fit in a size_t. */
void *reallocate_items(void *items, size_t count, size_t item_size);

struct error_text {
    char text[128];
};

/* strerror for any thread. */
struct error_text describe_error(int error);

#endif
