/* Parses one chunk of OBJ, knowing nothing of those before it. */
#ifndef MESH_OBJ_PARSE_H
#define MESH_OBJ_PARSE_H

#include "mesh/io/chunks.h"
#include "mesh/obj/obj.h"

struct obj_chunk {
    struct chunk chunk;
    struct work *work;
    bool keep_attributes, keep_directives;
    struct obj_directives directives; /* counted from the start of the chunk */
    bool has_short_faces;
    struct mesh part; /* its colours end at the last vertex that has one */
    struct obj_counts counts;
    unsigned features;
    int64_t highest[OBJ_TABLES], deepest[OBJ_TABLES]; /* as in struct obj_stretch */
    /* The corners that had negative indices. They count from the chunk's start, modulo 2^32. */
    index_array relative[OBJ_TABLES];
};

int obj_parse(struct obj_chunk *self);

/* The fast path, for when attributes are not kept. Prepare each chunk first: false without memory.
 * It takes whole lines from `at` up to `end`, and returns the first that it leaves. */
bool obj_prepare_plain(struct obj_chunk *self);
const char *obj_parse_plain(struct obj_chunk *self, const char *at, const char *end);

/* Where a mesh keeps each corner's index into a table. */
static inline index_array *obj_indices(struct mesh *mesh, enum obj_table table) {
    return table == OBJ_POSITIONS   ? &mesh->read.corners
           : table == OBJ_TEXCOORDS ? &mesh->texcoords.of_corner
                                    : &mesh->normals.of_corner;
}

/* Gives vertices NaN, which is no colour, until `count` have an entry. False without memory. */
bool obj_pad_colours(struct mesh *mesh, size_t count);

/* Records the line if it is a directive, and adds its features. `at` is at its first word, or at
 * the "#" of a line that is all comment. False without memory. */
bool obj_note_directive(struct obj_chunk *self, const char *at);
/* Moves the chunk's directives to the file, which does not count the chunk yet. */
bool obj_append_directives(struct obj_file *file, const struct obj_chunk *chunk);
/* Once the file is read: gives the mesh its smoothing groups and its "#MRGB" colours. */
int obj_apply_directives(struct obj_file *file, enum keep keep, struct mesh *mesh);

#endif
