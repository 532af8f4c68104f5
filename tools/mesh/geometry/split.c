/* Divides the corners of each vertex into groups, such as those that agree on a normal and a
 * texture coordinate and can therefore share a vertex of the output. */
#include "mesh/geometry/edit.h"
#include "mesh/geometry/incidence.h"

struct grouping {
    star_fn label;
    void *arg;
    struct corner_groups *groups;
};

/* Numbers the groups within their vertex, and leaves their count in `starts`. */
static bool group_star(void *arg, struct star *star) {
    const struct grouping *job = arg;
    if (!array_resize(&star->labels, star->count))
        return false;
    for (uint32_t i = 0; i < star->count; i++)
        star->labels.items[i] = i;
    if (star->count > 1 && !job->label(job->arg, star))
        return false;
    uint32_t *of_corner = job->groups->of_corner, count = 0;
    for (uint32_t i = 0; i < star->count; i++) {
        uint32_t first = star->labels.items[i];
        of_corner[star->corners[i].corner] =
            first == i ? count++ : of_corner[star->corners[first].corner];
    }
    job->groups->starts[star->vertex] = count;
    return true;
}

static int number_groups(struct work *work, const struct mesh *mesh, struct corner_groups *groups) {
    for (size_t vertex = 0; vertex < mesh->positions.count; vertex++) {
        uint32_t count = groups->starts[vertex];
        groups->starts[vertex] = (uint32_t)groups->count;
        groups->count += count ? count : 1;
    }
    if (groups->count > MESH_LIMIT)
        return refuse(&work->fault, 0, "it would have more than %u vertices", MESH_LIMIT);
    groups->starts[mesh->positions.count] = (uint32_t)groups->count;
    groups->members = array_allocate(groups->count, sizeof *groups->members);
    if (!groups->members)
        return BOBBIN_NO_MEMORY;
    for (uint32_t vertex = 0; vertex < mesh->positions.count; vertex++)
        groups->members[groups->starts[vertex]] = (struct vertex_use){vertex, NO_INDEX, NO_INDEX};

    const struct faces *faces = mesh_faces(mesh);
    for (uint32_t face = 0; face < faces->ends.count; face++)
        for (uint32_t i = face_begin(faces, face); i < faces->ends.items[face]; i++) {
            uint32_t vertex = faces->corners.items[i];
            groups->of_corner[i] += groups->starts[vertex];
            if (face_size(faces, face) >= 3)
                groups->members[groups->of_corner[i]] = (struct vertex_use){vertex, i, face};
        }
    return 0;
}

int mesh_group_corners(struct work *work, const struct mesh *mesh, star_fn label, void *arg,
                       struct corner_groups *groups) {
    groups->starts = calloc(mesh->positions.count + 1, sizeof *groups->starts);
    groups->of_corner = calloc(mesh_faces(mesh)->corners.count + 1, sizeof *groups->of_corner);
    if (!groups->starts || !groups->of_corner)
        return BOBBIN_NO_MEMORY;
    struct grouping job = {label, arg, groups};
    int status = mesh_for_each_star(work, mesh, NULL, group_star, &job);
    return status ? status : number_groups(work, mesh, groups);
}

struct keying {
    corner_key_fn key;
    const void *arg;
};

static int compare_keys(const void *left, const void *right) {
    return memcmp(left, right, sizeof(struct corner_key));
}

/* Equal keys stay in the order of their corners. */
static int compare_key_pointers(const void *a, const void *b) {
    const struct corner_key *left = *(const struct corner_key *const *)a;
    const struct corner_key *right = *(const struct corner_key *const *)b;
    int order = compare_keys(left, right);
    return order ? order : (left > right) - (left < right);
}

/* NOLINTBEGIN(bugprone-sizeof-expression): the items of `order` are pointers */
static bool label_by_key(void *arg, struct star *star) {
    const struct keying *keying = arg;
    if (!array_resize(&star->keys, star->count) || !array_resize(&star->order, star->count))
        return false;
    const struct corner_key *keys = star->keys.items, **order = star->order.items;
    bool all_equal = true;
    for (uint32_t i = 0; i < star->count; i++) {
        struct vertex_use use = {star->vertex, star->corners[i].corner, star->corners[i].face};
        struct corner_key key = keying->key(keying->arg, use);
        key.normal = vec3_add(key.normal, vec3_of(0, 0, 0)); /* no negative zeros */
        key.texcoord = vec3_add(key.texcoord, vec3_of(0, 0, 0));
        star->keys.items[i] = key;
        order[i] = &keys[i];
        all_equal &= compare_keys(&keys[0], &keys[i]) == 0;
    }
    if (!all_equal)
        qsort(order, star->count, sizeof *order, compare_key_pointers);
    for (uint32_t i = 1; i < star->count; i++)
        if (all_equal || compare_keys(order[i - 1], order[i]) == 0)
            star->labels.items[order[i] - keys] = star->labels.items[order[i - 1] - keys];
    return true;
}
/* NOLINTEND(bugprone-sizeof-expression) */

int mesh_group_by_key(struct work *work, const struct mesh *mesh, corner_key_fn key,
                      const void *arg, struct corner_groups *groups) {
    struct keying keying = {key, arg};
    return mesh_group_corners(work, mesh, label_by_key, &keying, groups);
}

static struct corner_key attributes_key(const void *arg, struct vertex_use use) {
    const struct mesh *mesh = arg;
    const struct attribute *normals = &mesh->normals, *texcoords = &mesh->texcoords;
    return (struct corner_key){
        .normal = mesh->new_normals ? new_normal_of(mesh, use)
                                    : attribute_value(normals, attribute_of(mesh, normals, use)),
        .texcoord = attribute_value(texcoords, attribute_of(mesh, texcoords, use))};
}

int mesh_split(struct work *work, struct mesh *mesh) {
    return mesh_group_by_key(work, mesh, attributes_key, mesh, &mesh->split);
}
