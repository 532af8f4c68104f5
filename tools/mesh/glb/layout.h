/* What goes where in a GLB file. Its binary chunk holds the interleaved vertices of all
 * primitives, then their indices, then the images. */
#ifndef MESH_GLB_LAYOUT_H
#define MESH_GLB_LAYOUT_H

#include "mesh/geometry/measure.h"
#include "mesh/glb/glb.h"

/* A vertex has the first, and then those of the others that the file has, in this order. */
enum glb_attribute { GLB_POSITION, GLB_NORMAL, GLB_TEXCOORD, GLB_COLOUR, GLB_ATTRIBUTES };

struct glb_primitive {
    uint32_t material;                                   /* of the mesh, or NO_INDEX */
    size_t first_vertex, vertices, first_index, indices; /* a point cloud has no indices */
    bool has_texcoords;
    struct bounds bounds;          /* from the origin, as floats */
    uint32_t images[TEXTURE_USES]; /* or NO_INDEX */
};

struct glb_image {
    char *path;
    const char *media_type;
    size_t size;
};

struct glb_layout {
    const struct mesh *mesh;
    const struct materials *materials;
    vec3 origin; /* the node's translation */
    bool has[GLB_ATTRIBUTES], is_opaque;
    size_t offsets[GLB_ATTRIBUTES], stride, index_size;

    ARRAY_OF(struct glb_primitive) primitives;
    ARRAY_OF(struct vertex_use) vertices;
    index_array indices; /* each counts from the first vertex of its primitive */
    ARRAY_OF(struct glb_image) images;
};

/* Set the mesh and the materials, and zero the rest. Free the layout even if this fails. */
int glb_lay_out(struct work *work, struct glb_layout *layout);
int glb_find_images(struct work *work, struct glb_layout *layout);
void glb_free_layout(struct glb_layout *layout);

/* Of unit length, as the format demands. */
vec3 glb_normal(const struct mesh *mesh, struct vertex_use use);
/* The JSON chunk, without padding. */
int glb_describe(const struct glb_layout *layout, struct bytes *json);

static inline size_t glb_padded(size_t size) {
    return (size + 3) / 4 * 4;
}

static inline size_t glb_vertex_bytes(const struct glb_layout *layout) {
    return layout->vertices.count * layout->stride;
}

static inline size_t glb_index_bytes(const struct glb_layout *layout) {
    return layout->indices.count * layout->index_size;
}

static inline size_t glb_binary_size(const struct glb_layout *layout) {
    size_t size = glb_vertex_bytes(layout) + glb_padded(glb_index_bytes(layout));
    for (size_t i = 0; i < layout->images.count; i++)
        size += glb_padded(layout->images.items[i].size);
    return size;
}

static inline const struct material *glb_material(const struct glb_layout *layout,
                                                  const struct glb_primitive *primitive) {
    return primitive->material == NO_INDEX ? &default_material
                                           : &layout->materials->definitions[primitive->material];
}

#endif
