/* Meshes in gzip files. */
#ifndef MESH_IO_GZIP_H
#define MESH_IO_GZIP_H

#include "mesh/io/emit.h"

/* Replaces the source's content with that of all of its members. */
int gzip_decompress(struct work *work, struct source *source);

/* Stands between a writer and its output, and writes one member. Set `output`, zero the rest, and
 * free `pending` at the end. */
struct gzip_filter {
    struct writer output;
    struct bytes pending;
    uint64_t size; /* of the data that has been compressed */
    uint32_t crc;
};

/* A writer's `write`, whose `user` is the filter. */
int gzip_filter_write(void *user, const char *data, size_t size);
int gzip_filter_finish(struct gzip_filter *filter);

#endif
