/* The pipeline's stages: read blocks in order, code them in parallel, write them in order. */
#include "gzip/transfer.h"

#include "gzip/compress.h"
#include "gzip/decompress.h"

#include <errno.h>

enum { STOPPED_BY_FAULT = 1 };

static int read_block(void *arg, void **item) {
    struct transfer *transfer = arg;
    if (transfer->input_ended)
        return BOBBIN_CLOSED;
    struct block *block = block_take(transfer->context->spares);
    if (!block)
        return BOBBIN_NO_MEMORY;
    block->is_first = !transfer->input_started;
    transfer->input_started = true;
    transfer->input_ended = transfer->splitter ? !decompress_read(transfer->splitter, block)
                                               : !compress_read(transfer->input, block);
    *item = block;
    return BOBBIN_OK;
}

static int code_block(void *arg, void *item) {
    const struct transfer *transfer = arg;
    const struct gzip_settings *settings = transfer->context->settings;
    struct block *block = item;
    if (transfer->splitter)
        decompress_block(block);
    else
        compress_block(block, settings, block->is_first ? &transfer->origin : NULL);
    if (!transfer->splitter || settings->list)
        block->checksum = checksum_of(block->plain, block->plain_size);
    return BOBBIN_OK;
}

static void discard_block(void *arg, void *item) {
    const struct transfer *transfer = arg;
    block_give_back(transfer->context->spares, item);
}

static int write_block(void *arg, void *item) {
    struct transfer *transfer = arg;
    struct block *block = item;
    transfer->checksum = checksum_join(transfer->checksum, block->checksum);
    if (!transfer->splitter)
        compress_finish(block, transfer->context->settings, transfer->checksum);
    const uint8_t *data = transfer->splitter ? block->plain : block->packed;
    size_t size = transfer->splitter ? block->plain_size : block->packed_size;
    int error = transfer->output ? output_write(transfer->output, data, size) : 0;
    transfer->fault = error ? (struct fault){.kind = FAULT_WRITE, .error = error} : block->fault;
    transfer->bytes_read += block->consumed;
    transfer->bytes_written += size;
    progress_advance(transfer->context->progress, block->consumed);
    discard_block(transfer, item);
    return transfer->fault.kind ? STOPPED_BY_FAULT : BOBBIN_OK;
}

bool transfer_open(struct transfer *transfer) {
    if (!transfer->context->settings->decompress)
        return true;
    transfer->splitter = splitter_create(transfer->input, transfer->copy_other);
    return transfer->splitter != NULL;
}

void transfer_close(struct transfer *transfer) {
    if (transfer->splitter)
        splitter_destroy(transfer->splitter);
    transfer->splitter = NULL;
}

void transfer_peek_origin(struct transfer *transfer) {
    decompress_peek_origin(transfer->splitter, &transfer->origin);
}

void transfer_run(struct transfer *transfer) {
    const bobbin_stages stages = {.read = read_block,
                                  .transform = code_block,
                                  .write = write_block,
                                  .discard = discard_block,
                                  .window = transfer->window};
    int status = bobbin_pipeline(transfer->context->pool, &stages, transfer);
    if (status != BOBBIN_OK && !transfer->fault.kind)
        transfer->fault = (struct fault){.kind = FAULT_READ,
                                         .error = status == BOBBIN_CANCELLED ? ECANCELED : ENOMEM};
}
