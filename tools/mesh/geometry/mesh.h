/* The geometry that all formats share.
 * Edits never touch what a file says about its vertices and faces. They record where each new
 * vertex, face and corner came from, and writers look everything else up through that. */
#ifndef MESH_GEOMETRY_MESH_H
#define MESH_GEOMETRY_MESH_H

#include "mesh/base/array.h"
#include "mesh/geometry/vector.h"

#define MESH_LIMIT ((uint32_t)INT32_MAX) /* of vertices, of faces, and of corners in all */
#define NO_INDEX UINT32_MAX

typedef ARRAY_OF(vec3) vec3_array;

/* Red, green, blue and alpha, from 0 to 1. */
typedef struct {
    double at[4];
} colour;

struct faces {
    index_array ends;    /* for each face, one past its last corner */
    index_array corners; /* for each corner, its vertex */
};

/* Normals or texture coordinates, as read. */
struct attribute {
    vec3_array values;
    index_array of_corner; /* may hold NO_INDEX; empty where there is one value for each vertex */
};

/* What a transform does to normals. Zeroed, it does nothing. */
struct normal_map {
    bool active;
    bool stretches; /* lengths change, and must be put back */
    vec3 rows[3];
};

/* A vertex as one face uses it. Both `corner` and `face` are NO_INDEX where no face does. */
struct vertex_use {
    uint32_t vertex, corner, face;
};

/* A division of each vertex's corners into groups. Every vertex has at least one group, and the
 * groups are numbered in the order of their vertices. Zeroed, there is no division. */
struct corner_groups {
    size_t count;
    uint32_t *starts;           /* for each vertex, its first group; then `count` */
    uint32_t *of_corner;        /* for each present corner */
    struct vertex_use *members; /* one from each group */
};

struct mesh {
    vec3_array positions;
    size_t invalid_points; /* positions that are NaN; no face has one */
    bool single_precision; /* coordinates that are floats are printed as floats */
    size_t read_vertices;  /* how many the file has */
    struct faces read;     /* as in the file; a PLY face may have fewer than three corners */

    /* Filled only for a conversion, and numbered as in the file. */
    struct attribute normals, texcoords;
    ARRAY_OF(colour) colours;
    bool has_alpha;

    /* For each face of the file, or empty. Group 0 is flat, and material NO_INDEX is none. */
    index_array smoothing_groups, materials;

    bool moved, rounded; /* the second to floats */
    double log_scale;    /* the natural logarithm of the size of the scale on x */
    struct normal_map normal_map;
    vec3 *new_normals; /* they replace those of the file: one for each group, or else each vertex */
    struct corner_groups normal_groups;
    struct corner_groups split; /* if there is one, each group is a vertex of the output */

    /* Set by a weld that merged something. Both keep the order of the vertices. */
    uint32_t *vertex_origin, *vertex_target;

    /* Set by any edit of the faces. Faces keep their order. */
    bool refaced;
    struct faces edited;
    index_array face_origin, corner_origin;
};

void mesh_free(struct mesh *mesh);
void faces_free(struct faces *faces);
void corner_groups_free(struct corner_groups *groups);
/* Appends faces that were numbered from corner 0. False without memory. */
bool faces_append(struct faces *faces, const struct faces *more);
/* The first present face that comes from face `origin` of the file, or from a later one. */
size_t mesh_first_face_from(const struct mesh *mesh, size_t origin);

static inline const struct faces *mesh_faces(const struct mesh *mesh) {
    return mesh->refaced ? &mesh->edited : &mesh->read;
}

static inline uint32_t face_begin(const struct faces *faces, size_t face) {
    return face ? faces->ends.items[face - 1] : 0;
}

static inline uint32_t face_size(const struct faces *faces, size_t face) {
    return faces->ends.items[face] - face_begin(faces, face);
}

static inline size_t vertex_origin(const struct mesh *mesh, size_t vertex) {
    return mesh->vertex_origin ? mesh->vertex_origin[vertex] : vertex;
}

static inline size_t vertex_target(const struct mesh *mesh, size_t origin) {
    return mesh->vertex_target ? mesh->vertex_target[origin] : origin;
}

static inline size_t face_origin(const struct mesh *mesh, size_t face) {
    return mesh->refaced ? mesh->face_origin.items[face] : face;
}

static inline uint32_t corner_origin(const struct mesh *mesh, uint32_t corner) {
    return mesh->refaced ? mesh->corner_origin.items[corner] : corner;
}

/* Which of the attribute's values a present corner has, or NO_INDEX. */
static inline uint32_t attribute_at(const struct mesh *mesh, const struct attribute *attribute,
                                    uint32_t corner) {
    if (attribute->values.count == 0)
        return NO_INDEX;
    const index_array *table =
        attribute->of_corner.count ? &attribute->of_corner : &mesh->read.corners;
    return table->items[corner_origin(mesh, corner)];
}

/* The same for a vertex, which in a point cloud has the value of its own number. */
static inline uint32_t attribute_of(const struct mesh *mesh, const struct attribute *attribute,
                                    struct vertex_use use) {
    if (use.corner != NO_INDEX)
        return attribute_at(mesh, attribute, use.corner);
    bool by_vertex =
        attribute->of_corner.count == 0 && attribute->values.count == mesh->read_vertices;
    return by_vertex ? (uint32_t)vertex_origin(mesh, use.vertex) : NO_INDEX;
}

/* Zero for NO_INDEX. */
static inline vec3 attribute_value(const struct attribute *attribute, uint32_t index) {
    return index == NO_INDEX ? vec3_of(0, 0, 0) : attribute->values.items[index];
}

/* Also for the number of vertices, which gives the number of groups. */
static inline uint32_t first_group(const struct corner_groups *groups, size_t vertex) {
    return groups->starts ? groups->starts[vertex] : (uint32_t)vertex;
}

static inline uint32_t group_at(const struct mesh *mesh, const struct corner_groups *groups,
                                uint32_t corner) {
    return groups->of_corner ? groups->of_corner[corner] : mesh_faces(mesh)->corners.items[corner];
}

static inline vec3 new_normal_of(const struct mesh *mesh, struct vertex_use use) {
    const struct corner_groups *groups = &mesh->normal_groups;
    return mesh->new_normals[use.corner == NO_INDEX ? first_group(groups, use.vertex)
                                                    : group_at(mesh, groups, use.corner)];
}

/* Points out of the face, and is twice as long as a flat face's area (Newell's method). Edges are
 * taken from the first corner, so that a mesh far from the origin loses no precision. */
static inline vec3 face_area_vector(const struct mesh *mesh, size_t face) {
    const struct faces *faces = mesh_faces(mesh);
    uint32_t size = face_size(faces, face);
    vec3 sum = vec3_of(0, 0, 0);
    if (size < 3)
        return sum;
    const uint32_t *corners = faces->corners.items + face_begin(faces, face);
    const vec3 *positions = mesh->positions.items;
    vec3 first = positions[corners[0]], edge = vec3_subtract(positions[corners[1]], first);
    for (uint32_t i = 2; i < size; i++) {
        vec3 next = vec3_subtract(positions[corners[i]], first);
        sum = vec3_add(sum, vec3_cross(edge, next));
        edge = next;
    }
    return sum;
}

#endif
