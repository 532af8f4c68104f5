/* Members that state their size are gathered whole, for libdeflate to inflate in parallel. Any
 * other member's end is found only by inflating it, so zlib streams it here, a block at a time.
 * Invariant: a block holds sized members (packed_size > 0) or finished data, never both. */
#include "gzip/decompress.h"

#include "gzip/source.h"

#include <errno.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { GZIP_FRAMING_ONLY = 16 };
/* Enough for the longest extra field and the name after it. */
enum { ORIGIN_PEEK = 128 << 10 };

struct splitter {
    enum { AT_BOUNDARY, INFLATING, COPYING, SKIPPING_ZEROS, AT_END } state;
    bool copy_other;
    bool more_promised; /* by the last member's header */
    z_stream zlib;
    struct source source;
};

static const char cut_off[] = "unexpected end of file";
static const char damaged[] = "damaged compressed data";

struct splitter *splitter_create(int fd, bool copy_other) {
    struct splitter *splitter = malloc(sizeof *splitter);
    if (!splitter)
        return NULL;
    splitter->state = AT_BOUNDARY;
    splitter->copy_other = copy_other;
    splitter->more_promised = false;
    splitter->zlib = (z_stream){0};
    source_init(&splitter->source, fd);
    if (inflateInit2(&splitter->zlib, MAX_WBITS + GZIP_FRAMING_ONLY) == Z_OK)
        return splitter;
    free(splitter);
    return NULL;
}

void splitter_destroy(struct splitter *splitter) {
    inflateEnd(&splitter->zlib);
    free(splitter);
}

void decompress_peek_origin(struct splitter *splitter, struct origin *origin) {
    struct source *source = &splitter->source;
    z_stream *zlib = &splitter->zlib;
    *origin = (struct origin){0};
    gz_header header = {.name = (Bytef *)origin->name, .name_max = sizeof origin->name - 1};
    Bytef no_output;
    source_peek(source, ORIGIN_PEEK);
    zlib->next_in = source->next;
    zlib->avail_in = (uInt)source->available;
    zlib->next_out = &no_output;
    zlib->avail_out = 0;
    inflateGetHeader(zlib, &header);
    inflate(zlib, Z_BLOCK);
    origin->time = (uint32_t)header.time;
    origin->header_size = zlib->total_in;
    zlib->next_out = NULL;
    inflateReset(zlib); /* which forgets `header` */
}

static void fail(struct splitter *splitter, struct block *block, const char *cause) {
    block->fault = (struct fault){.kind = FAULT_DATA, .cause = cause};
    splitter->state = AT_END;
}

/* A tool that recompresses a file may keep the header, so a stated size is believed only if the
 * member would end at another member or at the end of the file. */
static bool hint_holds(struct source *source, struct member_hint hint) {
    if (hint.size == 0)
        return false;
    source_peek(source, hint.size + MEMBER_MAGIC_SIZE);
    if (source->available < hint.size)
        return false;
    size_t beyond = source->available - hint.size;
    return (beyond == 0 || member_starts_at(source->next + hint.size, beyond)) &&
           member_plain_size(source->next, hint.size) <= MEMBER_MOST_PLAIN;
}

/* Each step below returns false when the block can take no more. */

static bool gather_member(struct splitter *splitter, struct block *block, size_t size) {
    size_t plain_size = member_plain_size(splitter->source.next, size);
    if ((block->plain_size && !block->packed_size) ||
        block->packed_size + size > sizeof block->packed ||
        block->plain_size + plain_size > sizeof block->plain)
        return false;
    memcpy(block->packed + block->packed_size, splitter->source.next, size);
    block->packed_size += size;
    block->plain_size += plain_size;
    source_take(&splitter->source, size);
    return block->plain_size < sizeof block->plain;
}

static void leave_gzip_data(struct splitter *splitter, struct block *block) {
    const struct source *source = &splitter->source;
    bool half_a_magic = source->available == 1 && source->next[0] == 0x1f;
    if (splitter->more_promised)
        fail(splitter, block, source->available > 1 ? damaged : cut_off);
    else if (splitter->copy_other)
        splitter->state = COPYING;
    else if (half_a_magic || (source->taken == 0 && source->available == 0))
        fail(splitter, block, cut_off);
    else if (source->taken == 0)
        fail(splitter, block, "not in gzip format");
    else
        splitter->state = SKIPPING_ZEROS;
}

static bool cross_boundary(struct splitter *splitter, struct block *block) {
    struct source *source = &splitter->source;
    source_peek(source, MEMBER_HEADER_SIZE);
    if (!member_starts_at(source->next, source->available)) {
        leave_gzip_data(splitter, block);
        return splitter->state != COPYING || block->packed_size == 0;
    }
    struct member_hint hint = member_read_hint(source->next, source->available);
    splitter->more_promised = hint.more_follow;
    if (hint_holds(source, hint))
        return gather_member(splitter, block, hint.size);
    inflateReset(&splitter->zlib);
    splitter->state = INFLATING;
    return block->packed_size == 0;
}

static bool inflate_some(struct splitter *splitter, struct block *block) {
    struct source *source = &splitter->source;
    z_stream *zlib = &splitter->zlib;
    source_peek(source, 1);
    zlib->next_in = source->next;
    zlib->avail_in = (uInt)source->available;
    zlib->next_out = block->plain + block->plain_size;
    zlib->avail_out = (uInt)(sizeof block->plain - block->plain_size);
    int status = inflate(zlib, Z_NO_FLUSH);
    source_take(source, source->available - zlib->avail_in);
    block->plain_size = sizeof block->plain - zlib->avail_out;
    if (status == Z_STREAM_END)
        splitter->state = AT_BOUNDARY;
    else if (status == Z_BUF_ERROR) /* there was room, so it wanted input */
        fail(splitter, block, cut_off);
    else if (status != Z_OK)
        fail(splitter, block, status == Z_MEM_ERROR ? "out of memory" : damaged);
    return zlib->avail_out > 0;
}

static bool copy_some(struct splitter *splitter, struct block *block) {
    struct source *source = &splitter->source;
    if (!source_peek(source, 1))
        splitter->state = AT_END;
    size_t room = sizeof block->plain - block->plain_size;
    size_t size = source->available < room ? source->available : room;
    memcpy(block->plain + block->plain_size, source->next, size);
    block->plain_size += size;
    source_take(source, size);
    return size < room;
}

/* Tapes and dd pad a file with zeros. Anything else after the last member is somebody's data. */
static bool skip_zeros(struct splitter *splitter, struct block *block) {
    struct source *source = &splitter->source;
    while (source_peek(source, 1) && source->next[0] == 0)
        source_take(source, 1);
    if (source->available)
        block->fault = (struct fault){.kind = FAULT_TRAILING_DATA,
                                      .cause = "other data follows the compressed data"};
    splitter->state = AT_END;
    return false;
}

static bool step(struct splitter *splitter, struct block *block) {
    switch (splitter->state) {
    case AT_BOUNDARY:
        return cross_boundary(splitter, block);
    case INFLATING:
        return inflate_some(splitter, block);
    case COPYING:
        return copy_some(splitter, block);
    case SKIPPING_ZEROS:
        return skip_zeros(splitter, block);
    case AT_END:
        break;
    }
    return false;
}

bool decompress_read(struct splitter *splitter, struct block *block) {
    const struct source *source = &splitter->source;
    uint64_t before = source->taken;
    while (step(splitter, block))
        continue;
    block->consumed = (size_t)(source->taken - before);
    if (splitter->state != AT_END)
        return true;
    if (source->error)
        block->fault = (struct fault){.kind = FAULT_READ, .error = source->error};
    return false;
}

void decompress_block(struct block *block) {
    if (block->packed_size == 0)
        return;
    block->plain_size = 0;
    if (!block->decompressor)
        block->decompressor = libdeflate_alloc_decompressor();
    if (!block->decompressor) {
        block->fault = (struct fault){.kind = FAULT_READ, .error = ENOMEM};
        return;
    }
    for (size_t at = 0; at < block->packed_size;) {
        size_t packed, plain;
        if (libdeflate_gzip_decompress_ex(block->decompressor, block->packed + at,
                                          block->packed_size - at, block->plain + block->plain_size,
                                          sizeof block->plain - block->plain_size, &packed,
                                          &plain) != LIBDEFLATE_SUCCESS) {
            block->fault = (struct fault){.kind = FAULT_DATA, .cause = damaged};
            return;
        }
        at += packed;
        block->plain_size += plain;
    }
}
