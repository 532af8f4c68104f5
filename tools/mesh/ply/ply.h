/* PLY, ASCII and binary. All rows of all elements are kept, in binary, so that what Bobbin does
 * not understand can be written again. */
#ifndef MESH_PLY_PLY_H
#define MESH_PLY_PLY_H

#include "mesh/io/emit.h"
#include "mesh/materials/materials.h"
#include "mesh/ply/types.h"

enum { PLY_HEADER_LIMIT = 1 << 20, PLY_PROPERTY_LIMIT = 1024 };

/* What a property means. Those that make up a group are in order. */
enum ply_role {
    PLY_OTHER,
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_U,
    PLY_V,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_ALPHA,
    PLY_TEXTURE_NUMBER,   /* which of the header's textures a face has */
    PLY_CORNERS,          /* a face's list of vertices */
    PLY_CORNER_TEXCOORDS, /* a face's lists with values for each corner */
    PLY_CORNER_COLOURS,
    PLY_VERTEX_NUMBER, /* in another element, such as an edge */
    PLY_ROLES,
};

struct ply_property {
    const char *name;
    enum ply_type type;
    enum ply_type count_type;             /* PLY_NONE unless it is a list */
    enum ply_type stored;                 /* in the rows: ASCII floats are kept as doubles */
    bool type_has_width, count_has_width; /* which spelling */
    enum ply_role role;
};

struct ply_element {
    const char *name;
    size_t count;
    size_t declared_at; /* an offset in the file */
    ARRAY_OF(struct ply_property) properties;
    bool has[PLY_ROLES];
    size_t place[PLY_ROLES]; /* of the property that has a role */

    const char *rows;
    bool swap;     /* their byte order is not this machine's */
    size_t stride; /* 0 where rows have lists, and so have `row_offsets` */
    size_array row_offsets;
    struct bytes own_rows;   /* unless they lie in the source */
    size_array text_offsets; /* of an ASCII file's rows, for messages */
};

/* A header line that declares nothing. */
struct ply_remark {
    const char *text;
    bool needs_keyword;
    size_t after; /* how many declarations come before it */
};

struct ply_file {
    enum encoding encoding;
    struct bytes header; /* names and remarks point into it */
    size_t body;         /* the offset of the data */
    ARRAY_OF(struct ply_element) elements;
    ARRAY_OF(struct ply_remark) remarks;
    struct ply_element *vertices, *faces; /* `faces` may be NULL */
    bool had_strips;                      /* they were turned into faces */
};

/* The file may point into the source afterwards. */
int ply_read(struct work *work, struct source *source, enum keep keep, struct mesh *mesh,
             struct ply_file *file);
void ply_free(struct ply_file *file);
/* What another format will not get. */
void ply_list_losses(const struct ply_file *file, enum keep keep, struct note *losses);
/* Makes a material of each "comment TextureFile" line, and gives each face its material. */
int ply_list_materials(const struct ply_file *file, struct mesh *mesh, struct materials *materials);
/* `file` is zeroed if the mesh came from another format. */
int ply_write(struct writer *writer, const struct mesh *mesh, const struct ply_file *file);

#endif
