/* The operations on a mesh. */
#ifndef MESH_GEOMETRY_EDIT_H
#define MESH_GEOMETRY_EDIT_H

#include "mesh/base/work.h"
#include "mesh/geometry/mesh.h"

/* In the order in which they are done. */
struct edits {
    vec3 scale;  /* no part is zero */
    vec3 rotate; /* degrees about x, then y, then z */
    bool center;
    vec3 translate;
    bool to_float;
    bool weld;
    double weld_distance;
    bool triangulate;
    bool normals;
    bool smoothing_groups, crease; /* which edges the new normals keep hard */
    double crease_degrees;
    bool split;
};

#define NO_EDITS ((struct edits){.scale = {{1, 1, 1}}})

int mesh_edit(struct work *work, struct mesh *mesh, const struct edits *edits);

/* Its steps. A mesh is transformed and welded once at most. */
int mesh_transform(struct work *work, struct mesh *mesh, const struct edits *edits);
int mesh_round_to_floats(struct work *work, struct mesh *mesh);
int mesh_weld(struct work *work, struct mesh *mesh, double distance);
int mesh_triangulate(struct work *work, struct mesh *mesh);
int mesh_compute_normals(struct work *work, struct mesh *mesh, const struct edits *edits);
int mesh_split(struct work *work, struct mesh *mesh);

/* Sets `first[v]` to the first vertex that has the position of vertex v. */
int mesh_match_positions(struct work *work, const struct mesh *mesh, uint32_t *first);

/* A normal of the file, turned to suit the transformed mesh. Its length stays. */
vec3 mesh_map_normal(const struct mesh *mesh, vec3 normal);

#endif
