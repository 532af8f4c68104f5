/* Compresses or decompresses one open stream into another, on bobbin_pipeline. */
#ifndef TOOLS_GZIP_TRANSFER_H
#define TOOLS_GZIP_TRANSFER_H

#include "common/output.h"
#include "common/progress.h"
#include "gzip/block.h"
#include "gzip/settings.h"

/* What all the transfers of one command share. */
struct gzip_context {
    const struct gzip_settings *settings;
    bobbin_pool *pool;
    bobbin_channel *spares;
    struct progress *progress;
};

struct transfer {
    const struct gzip_context *context;
    int input;
    struct output *output; /* NULL only checks the input */
    size_t window;         /* most blocks in memory */
    bool copy_other;
    struct origin origin; /* to be stored, or as found by transfer_peek_origin */

    /* The read stage's. */
    struct splitter *splitter;
    bool input_started, input_ended;

    /* The write stage's, and the outcome. */
    uint64_t bytes_read, bytes_written;
    struct checksum checksum; /* of the plain data, when compressing or listing */
    struct fault fault;
};

/* False when memory runs out. transfer_close is harmless either way. */
bool transfer_open(struct transfer *transfer);
void transfer_close(struct transfer *transfer);

/* When decompressing, before transfer_run. */
void transfer_peek_origin(struct transfer *transfer);
/* From a job. Cancelling the job stops it with a fault whose error is ECANCELED. */
void transfer_run(struct transfer *transfer);

#endif
