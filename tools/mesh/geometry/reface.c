/* Turns a description of new faces into the mesh's tables. */
#include "mesh/geometry/reface.h"

#include <bobbin.h>

bool refacing_begin(struct refacing *refacing, size_t faces, size_t corners) {
    *refacing = (struct refacing){0};
    if (array_reserve(&refacing->ends, faces) && array_reserve(&refacing->faces, faces) &&
        array_reserve(&refacing->corners, corners))
        return true;
    refacing_discard(refacing);
    return false;
}

void refacing_discard(struct refacing *refacing) {
    free(refacing->ends.items);
    free(refacing->faces.items);
    free(refacing->corners.items);
}

/* New normals stay with their corners. A split does not outlast its faces. */
static bool carry_groups(const struct refacing *refacing, struct mesh *mesh) {
    corner_groups_free(&mesh->split);
    uint32_t *old = mesh->normal_groups.of_corner;
    if (!old)
        return true;
    uint32_t *carried = array_allocate(refacing->corners.count, sizeof *carried);
    if (!carried)
        return false;
    for (size_t i = 0; i < refacing->corners.count; i++)
        carried[i] = old[refacing->corners.items[i]];
    free(old);
    mesh->normal_groups.of_corner = carried;
    return true;
}

int refacing_apply(struct refacing *refacing, struct mesh *mesh) {
    struct faces faces = {.ends = refacing->ends};
    if (!array_reserve(&faces.corners, refacing->corners.count) || !carry_groups(refacing, mesh)) {
        free(faces.corners.items);
        refacing_discard(refacing);
        return BOBBIN_NO_MEMORY;
    }
    faces.corners.count = refacing->corners.count;
    for (size_t i = 0; i < faces.corners.count; i++) {
        uint32_t origin = corner_origin(mesh, refacing->corners.items[i]);
        refacing->corners.items[i] = origin;
        faces.corners.items[i] = (uint32_t)vertex_target(mesh, mesh->read.corners.items[origin]);
    }
    for (size_t i = 0; i < refacing->faces.count; i++)
        refacing->faces.items[i] = (uint32_t)face_origin(mesh, refacing->faces.items[i]);

    faces_free(&mesh->edited);
    free(mesh->face_origin.items);
    free(mesh->corner_origin.items);
    mesh->refaced = true;
    mesh->edited = faces;
    mesh->face_origin = refacing->faces;
    mesh->corner_origin = refacing->corners;
    return 0;
}

int reface_each(struct mesh *mesh, remake_fn remake) {
    const struct faces *faces = mesh_faces(mesh);
    struct refacing refacing;
    if (!refacing_begin(&refacing, faces->ends.count, faces->corners.count))
        return BOBBIN_NO_MEMORY;
    for (size_t face = 0; face < faces->ends.count; face++)
        remake(&refacing, mesh, face);
    return refacing_apply(&refacing, mesh);
}
