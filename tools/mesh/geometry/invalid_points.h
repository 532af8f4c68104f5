/* Points that are not finite, which scanners write where they measured nothing. */
#ifndef MESH_GEOMETRY_INVALID_POINTS_H
#define MESH_GEOMETRY_INVALID_POINTS_H

#include "mesh/base/fault.h"
#include "mesh/geometry/mesh.h"

/* Both are for a mesh as it was read. The first counts the points, makes all of their coordinates
 * NaN, and refuses a face that has one. The second then takes them out. */
int mesh_mark_invalid_points(struct mesh *mesh, struct fault *fault);
int mesh_remove_invalid_points(struct mesh *mesh);

#endif
