/* Marks and removes the points that are not finite. */
#include "mesh/geometry/invalid_points.h"

#include <bobbin.h>

int mesh_mark_invalid_points(struct mesh *mesh, struct fault *fault) {
    for (size_t i = 0; i < mesh->positions.count; i++)
        if (!vec3_is_finite(mesh->positions.items[i])) {
            mesh->positions.items[i] = vec3_of(NAN, NAN, NAN);
            mesh->invalid_points++;
        }
    const struct faces *faces = &mesh->read;
    for (size_t face = 0; face < faces->ends.count; face++)
        for (uint32_t i = face_begin(faces, face); i < faces->ends.items[face]; i++)
            if (isnan(mesh->positions.items[faces->corners.items[i]].at[0]))
                return refuse(fault, 0,
                              "a coordinate of vertex %u is not a number, and face %zu uses it "
                              "(both counted from 1)",
                              faces->corners.items[i] + 1, face + 1);
    return 0;
}

static void compact(vec3_array *values, const uint32_t *target) {
    size_t kept = 0;
    for (size_t i = 0; i < values->count; i++)
        if (target[i] != NO_INDEX)
            values->items[kept++] = values->items[i];
    values->count = kept;
}

static void compact_attribute(struct attribute *attribute, size_t vertices,
                              const uint32_t *target) {
    if (attribute->of_corner.count == 0 && attribute->values.count == vertices)
        compact(&attribute->values, target);
}

int mesh_remove_invalid_points(struct mesh *mesh) {
    size_t count = mesh->positions.count;
    uint32_t kept = 0, *target = array_allocate(count, sizeof *target);
    if (!target)
        return BOBBIN_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        target[i] = isnan(mesh->positions.items[i].at[0]) ? NO_INDEX : kept++;
        if (target[i] != NO_INDEX && mesh->colours.count > 0)
            mesh->colours.items[target[i]] = mesh->colours.items[i];
    }
    mesh->colours.count = mesh->colours.count > 0 ? kept : 0;
    compact(&mesh->positions, target);
    compact_attribute(&mesh->normals, count, target);
    compact_attribute(&mesh->texcoords, count, target);
    for (size_t i = 0; i < mesh->read.corners.count; i++)
        mesh->read.corners.items[i] = target[mesh->read.corners.items[i]];
    mesh->read_vertices = kept;
    mesh->invalid_points = 0;
    free(target);
    return 0;
}
