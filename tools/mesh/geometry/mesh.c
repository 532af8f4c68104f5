/* Keeps a mesh's tables. */
#include "mesh/geometry/mesh.h"

void faces_free(struct faces *faces) {
    free(faces->ends.items);
    free(faces->corners.items);
    *faces = (struct faces){0};
}

void corner_groups_free(struct corner_groups *groups) {
    free(groups->starts);
    free(groups->of_corner);
    free(groups->members);
    *groups = (struct corner_groups){0};
}

static void attribute_free(struct attribute *attribute) {
    free(attribute->values.items);
    free(attribute->of_corner.items);
}

void mesh_free(struct mesh *mesh) {
    free(mesh->positions.items);
    faces_free(&mesh->read);
    attribute_free(&mesh->normals);
    attribute_free(&mesh->texcoords);
    free(mesh->colours.items);
    free(mesh->smoothing_groups.items);
    free(mesh->materials.items);
    free(mesh->new_normals);
    corner_groups_free(&mesh->normal_groups);
    corner_groups_free(&mesh->split);
    free(mesh->vertex_origin);
    free(mesh->vertex_target);
    faces_free(&mesh->edited);
    free(mesh->face_origin.items);
    free(mesh->corner_origin.items);
    *mesh = (struct mesh){0};
}

bool faces_append(struct faces *faces, const struct faces *more) {
    if (!array_reserve(&faces->ends, more->ends.count))
        return false;
    uint32_t base = (uint32_t)faces->corners.count;
    uint32_t *ends = faces->ends.items + faces->ends.count;
    for (size_t i = 0; i < more->ends.count; i++)
        ends[i] = base + more->ends.items[i];
    faces->ends.count += more->ends.count;
    return array_append(&faces->corners, &more->corners);
}

size_t mesh_first_face_from(const struct mesh *mesh, size_t origin) {
    size_t low = 0, high = mesh_faces(mesh)->ends.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (face_origin(mesh, middle) < origin)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
