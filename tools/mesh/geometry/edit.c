/* Fixes the order of the operations. */
#include "mesh/geometry/edit.h"

int mesh_edit(struct work *work, struct mesh *mesh, const struct edits *edits) {
    int status = mesh_transform(work, mesh, edits);
    if (!status && edits->to_float)
        status = mesh_round_to_floats(work, mesh);
    if (!status && edits->weld)
        status = mesh_weld(work, mesh, edits->weld_distance);
    if (!status && edits->triangulate)
        status = mesh_triangulate(work, mesh);
    if (!status && edits->normals)
        status = mesh_compute_normals(work, mesh, edits);
    if (!status && edits->split)
        status = mesh_split(work, mesh);
    return status;
}
