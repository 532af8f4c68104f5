/* Whether a mesh is a solid that can be printed. Equal positions count as one vertex. */
#ifndef MESH_GEOMETRY_CHECK_H
#define MESH_GEOMETRY_CHECK_H

#include "mesh/base/work.h"
#include "mesh/geometry/mesh.h"

struct soundness {
    size_t open_edges;        /* in one face */
    size_t nonmanifold_edges; /* in more than two */
    size_t flipped_edges;     /* in two that run along it the same way */
    size_t degenerate_faces;  /* without area */
    size_t parts;             /* sets of faces that edges connect */
    bool watertight;
    double volume; /* NaN unless the faces enclose one; negative if they point inward */
};

int mesh_check(struct work *work, const struct mesh *mesh, struct soundness *soundness);

#endif
