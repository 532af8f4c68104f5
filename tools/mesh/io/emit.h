/* Writes output in pieces: formatted in parallel, written in order, a few in memory at a time. */
#ifndef MESH_IO_EMIT_H
#define MESH_IO_EMIT_H

#include "mesh/geometry/mesh.h"
#include "mesh/io/format.h"

struct writer {
    struct work *work;
    enum encoding encoding;
    /* On MESH_REFUSED it has filled in the work's fault. */
    int (*write)(void *user, const char *data, size_t size);
    void *user;
};

/* The list of what the output cannot hold. */
static inline struct note *losses_of(const struct writer *writer) {
    return &writer->work->notes[NOTE_LOST];
}

struct piece {
    size_t begin, end; /* the items to format */
    struct bytes out;  /* starts empty */
    struct bytes scratch;
    int status;
    struct fault fault; /* set it to return MESH_REFUSED */
};

typedef int (*format_fn)(const void *arg, struct piece *piece);

/* `item_size` is about how many bytes an item takes, which decides how many make a piece. */
int emit_items(struct writer *writer, size_t count, size_t item_size, format_fn format,
               const void *arg);
/* Writes the bytes, and frees them. */
int emit_bytes(struct writer *writer, struct bytes *bytes);

/* For a format that holds only triangles: counts them, and notes what is not part of one. */
int survey_triangles(const struct mesh *mesh, size_t *triangles, struct note *losses);

void note_third_texcoords(const struct mesh *mesh, struct note *losses);

/* One of the mesh's coordinates, with the fewest digits that keep its precision. */
void put_coordinate(struct bytes *out, const struct mesh *mesh, double value);
/* " x y z"; and the same for normals and the like. */
void put_position(struct bytes *out, const struct mesh *mesh, vec3 position);
void put_values(struct bytes *out, const double *values, int count);

#endif
