/* Wavefront OBJ. The text is never held whole: to write it again, it is read again. */
#ifndef MESH_OBJ_OBJ_H
#define MESH_OBJ_OBJ_H

#include "mesh/io/emit.h"
#include "mesh/materials/materials.h"

/* The three tables that a face's corner points into, in the order of "v/vt/vn". */
enum obj_table { OBJ_POSITIONS, OBJ_TEXCOORDS, OBJ_NORMALS, OBJ_TABLES };

struct obj_counts {
    size_t tables[OBJ_TABLES];
    size_t faces;
};

/* A chunk of the file. */
struct obj_stretch {
    size_t offset, size;
    struct obj_counts before;
    int64_t highest[OBJ_TABLES]; /* of its indices */
    int64_t deepest[OBJ_TABLES]; /* how many entries before it its negative indices need */
};

/* What a file has besides vertices and faces. */
enum obj_feature {
    OBJ_HAS_TEXCOORDS = 1 << 0,
    OBJ_HAS_NORMALS = 1 << 1,
    OBJ_HAS_COLOURS = 1 << 2,
    OBJ_HAS_WEIGHTS = 1 << 3,
    OBJ_HAS_LINES = 1 << 4,
    OBJ_HAS_FREE_FORM = 1 << 5,
    OBJ_HAS_GROUPS = 1 << 6,
    OBJ_HAS_SMOOTHING = 1 << 7,
    OBJ_HAS_MATERIALS = 1 << 8,
    OBJ_HAS_COMMENTS = 1 << 9,
    OBJ_HAS_UNKNOWN = 1 << 10,
    OBJ_HAS_MASKS = 1 << 11,
};

/* A line whose meaning depends on the rest of the file. */
struct obj_directive {
    enum obj_directive_kind { OBJ_MTLLIB, OBJ_USEMTL, OBJ_SMOOTHING, OBJ_PAINT } kind;
    size_t offset;          /* of its argument in the file */
    size_t vertices, faces; /* before it */
    size_t text;            /* the place of its argument in `texts` */
    size_t first_painted;   /* the vertex of an "#MRGB" line's first colour */
};

struct obj_directives {
    ARRAY_OF(struct obj_directive) list;
    struct bytes texts; /* each ends in a zero */
};

struct obj_file {
    ARRAY_OF(struct obj_stretch) stretches;
    struct obj_counts total;
    unsigned features;
    struct obj_directives directives; /* unless only the geometry is kept */
    bool needs_repair;                /* it has short faces or bad indices, which were ignored */
    const char *newline;              /* how its first line ends, for lines that are added */
};

int obj_read(struct work *work, const struct source *source, enum keep keep, struct mesh *mesh,
             struct obj_file *file);
void obj_free(struct obj_file *file);
/* What another format will not get. */
void obj_list_losses(const struct obj_file *file, enum keep keep, struct note *losses);

/* Lists the libraries and the materials' names, and gives each face its material. */
int obj_list_materials(const struct obj_file *file, struct mesh *mesh, struct materials *materials);

/* Copies the source, changing only what was edited. */
int obj_rewrite(struct writer *writer, const struct mesh *mesh, const struct obj_file *file,
                const struct source *source);
/* For a mesh from another format. */
int obj_write(struct writer *writer, const struct mesh *mesh);

#endif
