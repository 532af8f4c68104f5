/* Decompresses with zlib, and compresses blocks in parallel, joined as bobbin gzip joins them. */
#include "mesh/io/gzip.h"

#include "common/portable.h"
#include "gzip/splice.h"

#include <libdeflate.h>
#include <zlib.h>

enum { BLOCK_SIZE = 1 << 20, MOST_BLOCKS = 16, LEVEL = 6, ONLY_GZIP = 16 };

static int inflate_all(z_stream *stream, const struct source *source, struct bytes *content,
                       struct fault *fault) {
    Bytef *end = (Bytef *)source->memory.items + source->end;
    stream->next_in = (Bytef *)source->memory.items;
    while (!bobbin_cancelled()) {
        if (!bytes_reserve(content, BLOCK_SIZE))
            return BOBBIN_NO_MEMORY;
        stream->avail_in =
            end - stream->next_in < BLOCK_SIZE ? (uInt)(end - stream->next_in) : BLOCK_SIZE;
        stream->next_out = (Bytef *)content->items + content->count;
        stream->avail_out = BLOCK_SIZE;
        int result = inflate(stream, Z_NO_FLUSH);
        content->count += BLOCK_SIZE - stream->avail_out;
        if (result == Z_MEM_ERROR)
            return BOBBIN_NO_MEMORY;
        if (result == Z_OK)
            continue;
        if (result != Z_STREAM_END)
            return refuse(fault, 0, "the gzip data is %s",
                          result == Z_BUF_ERROR ? "cut off" : "damaged");
        while (stream->next_in < end && *stream->next_in == 0) /* padding, as on tapes */
            stream->next_in++;
        if (stream->next_in == end)
            return 0;
        inflateReset(stream);
    }
    return BOBBIN_CANCELLED;
}

int gzip_decompress(struct work *work, struct source *source) {
    int status = source_load(work, source);
    if (status)
        return status;
    z_stream stream = {0};
    if (inflateInit2(&stream, ONLY_GZIP + MAX_WBITS) != Z_OK)
        return BOBBIN_NO_MEMORY;
    struct bytes content = {0};
    status = inflate_all(&stream, source, &content, &work->fault);
    inflateEnd(&stream);
    source_adopt(source, &content);
    return status;
}

/* Every block but the file's last is full, so the output does not depend on how data arrives. */
struct blocks {
    const struct bytes *plain;
    struct bytes packed[MOST_BLOCKS];
};

static int compress_block(struct blocks *blocks, size_t index) {
    size_t left = blocks->plain->count - index * BLOCK_SIZE;
    size_t size = left < BLOCK_SIZE ? left : BLOCK_SIZE;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    if (!compressor)
        return BOBBIN_NO_MEMORY;
    struct bytes *packed = &blocks->packed[index];
    size_t room = libdeflate_deflate_compress_bound(compressor, size);
    if (bytes_reserve(packed, room + SPLICE_SLACK)) {
        packed->count = libdeflate_deflate_compress(
            compressor, blocks->plain->items + index * BLOCK_SIZE, size, packed->items, room);
        if (size == BLOCK_SIZE)
            packed->count = splice_leave_open((uint8_t *)packed->items, packed->count);
    }
    libdeflate_free_compressor(compressor);
    return packed->failed ? BOBBIN_NO_MEMORY : packed->count == 0 ? BOBBIN_INVALID : 0;
}

static int compress_range(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    int status = 0;
    for (size_t i = begin; i < end && !status; i++)
        status = compress_block(arg, i);
    return status;
}

static int flush(struct gzip_filter *filter, size_t count) {
    static const char header[10] = {0x1f, (char)0x8b, Z_DEFLATED, [9] = 3 /* Unix */};
    struct writer *output = &filter->output;
    struct blocks blocks = {.plain = &filter->pending};
    int status = filter->size == 0 ? output->write(output->user, header, sizeof header) : 0;
    if (!status)
        status = bobbin_for(output->work->pool, count, 1, compress_range, &blocks);
    for (size_t i = 0; i < count; i++) {
        if (!status)
            status = output->write(output->user, blocks.packed[i].items, blocks.packed[i].count);
        free(blocks.packed[i].items);
    }
    filter->crc = libdeflate_crc32(filter->crc, filter->pending.items, filter->pending.count);
    filter->size += filter->pending.count;
    filter->pending.count = 0;
    return status;
}

int gzip_filter_write(void *user, const char *data, size_t size) {
    const size_t capacity = (size_t)MOST_BLOCKS * BLOCK_SIZE;
    struct gzip_filter *filter = user;
    int status = 0;
    while (size > 0 && !status) {
        size_t room = capacity - filter->pending.count, taken = size < room ? size : room;
        put_bytes(&filter->pending, data, taken);
        if (filter->pending.failed)
            return BOBBIN_NO_MEMORY;
        data += taken;
        size -= taken;
        if (filter->pending.count == capacity)
            status = flush(filter, MOST_BLOCKS);
    }
    return status;
}

int gzip_filter_finish(struct gzip_filter *filter) {
    int status = flush(filter, filter->pending.count / BLOCK_SIZE + 1);
    const uint32_t trailer[] = {little_endian_32(filter->crc),
                                little_endian_32((uint32_t)filter->size)};
    return status
               ? status
               : filter->output.write(filter->output.user, (const char *)trailer, sizeof trailer);
}
