/* STL, ASCII and binary. Every facet has three vertices of its own. */
#ifndef MESH_STL_STL_H
#define MESH_STL_STL_H

#include "mesh/io/emit.h"

struct stl_solid {
    size_t first_facet;
    size_t name, name_size; /* in `names` */
};

struct stl_file {
    /* Binary. */
    char header[STL_HEADER_SIZE];
    ARRAY_OF(uint16_t) attributes; /* one word for each facet, which some programs put colour in */
    bool has_trailer;
    /* ASCII. */
    ARRAY_OF(struct stl_solid) solids;
    struct bytes names;

    vec3_array normals; /* with KEEP_FILE */
};

int stl_read(struct work *work, const struct source *source, enum encoding encoding, enum keep keep,
             struct mesh *mesh, struct stl_file *file);
void stl_free(struct stl_file *file);
/* What another format will not get. */
void stl_list_losses(const struct stl_file *file, struct note *losses);
/* The mesh has no polygons. `file` is zeroed if the mesh came from another format. */
int stl_write(struct writer *writer, const struct mesh *mesh, const struct stl_file *file);

/* For this folder. The two readers fill in only the mesh's positions. */
int stl_read_ascii(struct work *work, const struct source *source, enum keep keep,
                   struct mesh *mesh, struct stl_file *file);
int stl_read_binary(struct work *work, const struct source *source, enum keep keep,
                    struct mesh *mesh, struct stl_file *file);
bool stl_has_attributes(const struct stl_file *file);

#endif
