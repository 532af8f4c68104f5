/* The headers and trailers of gzip members (RFC 1952). A sized member states its own size in an
 * extra field, so that a reader can split a file among threads without inflating it. Those of
 * --members are sized, and so are bgzip's. */
#ifndef TOOLS_GZIP_MEMBER_H
#define TOOLS_GZIP_MEMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MEMBER_MAGIC_SIZE = 2,
    MEMBER_HEADER_SIZE = 21, /* of our sized members, without a name */
    MEMBER_TRAILER_SIZE = 8,
    MEMBER_MOST_PLAIN = 1 << 20,
    /* Data that does not compress grows by about a thousandth. */
    MEMBER_MOST_PACKED = MEMBER_MOST_PLAIN + MEMBER_MOST_PLAIN / 64,
    ORIGIN_NAME_SIZE = 4096,
};

/* What a file's first header says of the file that was compressed. Zeroed, it says nothing. */
struct origin {
    char name[ORIGIN_NAME_SIZE];
    uint32_t time;      /* of the last modification, in seconds since 1970 */
    size_t header_size; /* when it was read from a header */
};

/* What a trailer says of the plain data. */
struct checksum {
    uint32_t crc;
    uint64_t size;
};

struct member_hint {
    size_t size; /* header and trailer included; 0 when the header does not say */
    bool more_follow;
};

struct checksum checksum_of(const uint8_t *plain, size_t size);
struct checksum checksum_join(struct checksum first, struct checksum second);

/* Returns the header's size. `origin` may be NULL. A sized one still needs member_write_hint. */
size_t member_write_header(uint8_t *member, const struct origin *origin, bool sized);
void member_write_hint(uint8_t *member, struct member_hint hint);
void member_write_trailer(uint8_t *trailer, struct checksum checksum);

bool member_starts_at(const uint8_t *bytes, size_t available);
struct member_hint member_read_hint(const uint8_t *bytes, size_t available);
size_t member_plain_size(const uint8_t *member, size_t size);

#endif
