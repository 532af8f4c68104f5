/* Visits each vertex with the corners and edges that meet at it, in parallel.
 * Faces of fewer than three corners take no part. */
#ifndef MESH_GEOMETRY_INCIDENCE_H
#define MESH_GEOMETRY_INCIDENCE_H

#include "mesh/base/work.h"
#include "mesh/geometry/mesh.h"

struct incident_corner {
    uint32_t corner, face;
};

/* One face's use of an edge at the vertex. */
struct half_edge {
    uint32_t neighbour; /* the vertex at the other end */
    uint32_t member;    /* which of the star's corners */
    bool outgoing;
};

/* The values by which corners are told apart. They are compared bit for bit. */
struct corner_key {
    vec3 normal, texcoord;
    uint64_t set; /* such as a material or a smoothing group */
};

/* One vertex and its corners, in their order in the mesh. */
struct star {
    const struct mesh *mesh;
    const uint32_t *alias;
    uint32_t vertex, count;
    const struct incident_corner *corners;

    /* Working memory, kept from one vertex to the next. */
    ARRAY_OF(struct half_edge) edges;
    ARRAY_OF(struct corner_key) keys;
    ARRAY_OF(const struct corner_key *) order;
    index_array labels; /* for each corner, the first one of its group */
};

/* False without memory. */
typedef bool (*star_fn)(void *arg, struct star *star);

/* `alias` is NULL, or has for each vertex the one that stands for it. */
int mesh_for_each_star(struct work *work, const struct mesh *mesh, const uint32_t *alias,
                       star_fn visit, void *arg);
/* Fills `edges`, sorted by neighbour. */
bool star_find_edges(struct star *star);

/* `label` finds each corner labelled with its own number, and sets the labels of those that share
 * a group to the first of them. Free the groups even if this fails. */
int mesh_group_corners(struct work *work, const struct mesh *mesh, star_fn label, void *arg,
                       struct corner_groups *groups);

/* Groups the corners of each vertex that have equal keys. */
typedef struct corner_key (*corner_key_fn)(const void *arg, struct vertex_use use);
int mesh_group_by_key(struct work *work, const struct mesh *mesh, corner_key_fn key,
                      const void *arg, struct corner_groups *groups);

#endif
