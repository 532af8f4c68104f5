/* Lays out and recognises headers and trailers. docs/gzip.md gives the format. */
#include "gzip/member.h"

#include <libdeflate.h>
#include <string.h>
#include <zlib.h>

enum { FLAGS_AT = 3, TIME_AT = 4, EXTRA_AT = 10, SIZE_AT = 16, MORE_AT = 20 };
enum { HAS_EXTRA = 4, HAS_NAME = 8 };
enum { BGZF_HEADER_SIZE = 18 };

/* Magic, deflate, no flags, no time, no speed hint, Unix. */
static const uint8_t opening[EXTRA_AT] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3};
/* The extra field's length, then its one subfield's name and length. */
static const uint8_t our_extra[SIZE_AT - EXTRA_AT] = {9, 0, 'B', 'n', 5, 0};
static const uint8_t bgzf_extra[SIZE_AT - EXTRA_AT] = {6, 0, 'B', 'C', 2, 0};

static void store_little(uint8_t *bytes, uint64_t value) {
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static size_t load_little(const uint8_t *bytes, int count) {
    size_t value = 0;
    while (count--)
        value = value << 8 | bytes[count];
    return value;
}

struct checksum checksum_of(const uint8_t *plain, size_t size) {
    return (struct checksum){libdeflate_crc32(0, plain, size), size};
}

struct checksum checksum_join(struct checksum first, struct checksum second) {
    return (struct checksum){(uint32_t)crc32_combine(first.crc, second.crc, (z_off_t)second.size),
                             first.size + second.size};
}

size_t member_write_header(uint8_t *member, const struct origin *origin, bool sized) {
    memcpy(member, opening, sizeof opening);
    size_t size = sizeof opening;
    if (sized) {
        member[FLAGS_AT] |= HAS_EXTRA;
        memcpy(member + EXTRA_AT, our_extra, sizeof our_extra);
        size = MEMBER_HEADER_SIZE;
    }
    if (origin)
        store_little(member + TIME_AT, origin->time);
    if (origin && *origin->name) {
        member[FLAGS_AT] |= HAS_NAME;
        size_t name_size = strlen(origin->name) + 1;
        memcpy(member + size, origin->name, name_size);
        size += name_size;
    }
    return size;
}

void member_write_hint(uint8_t *member, struct member_hint hint) {
    store_little(member + SIZE_AT, hint.size);
    member[MORE_AT] = hint.more_follow;
}

void member_write_trailer(uint8_t *trailer, struct checksum checksum) {
    store_little(trailer, checksum.crc);
    store_little(trailer + 4, checksum.size);
}

bool member_starts_at(const uint8_t *bytes, size_t available) {
    return available >= MEMBER_MAGIC_SIZE && memcmp(bytes, opening, MEMBER_MAGIC_SIZE) == 0;
}

struct member_hint member_read_hint(const uint8_t *bytes, size_t available) {
    struct member_hint hint = {0};
    if (available < MEMBER_HEADER_SIZE || memcmp(bytes, opening, FLAGS_AT) != 0 ||
        (bytes[FLAGS_AT] & ~HAS_NAME) != HAS_EXTRA)
        return hint;
    if (memcmp(bytes + EXTRA_AT, our_extra, sizeof our_extra) == 0)
        hint = (struct member_hint){load_little(bytes + SIZE_AT, 4), bytes[MORE_AT] & 1};
    else if (memcmp(bytes + EXTRA_AT, bgzf_extra, sizeof bgzf_extra) == 0)
        hint.size = load_little(bytes + SIZE_AT, 2) + 1;
    if (hint.size < BGZF_HEADER_SIZE + MEMBER_TRAILER_SIZE || hint.size > MEMBER_MOST_PACKED)
        hint.size = 0;
    return hint;
}

size_t member_plain_size(const uint8_t *member, size_t size) {
    return load_little(member + size - 4, 4);
}
