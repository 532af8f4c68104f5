/* Computes vertex normals: one for each vertex, or one for each side of a hard edge. */
#include "mesh/geometry/edit.h"
#include "mesh/geometry/incidence.h"

/* Of the faces at one edge, how many earlier ones each is compared with. */
enum { MOST_COMPARED = 8 };
enum { GRAIN = 8192 };

struct smoothing {
    const struct mesh *mesh;
    bool by_group;
    double least_cosine;
    vec3 *face_normals;
};

static uint32_t group_of(const struct mesh *mesh, size_t face) {
    return mesh->smoothing_groups.items[face_origin(mesh, face)];
}

/* A flat face is a group of its own, even once it is cut into triangles. */
static struct corner_key group_key(const void *arg, struct vertex_use use) {
    const struct mesh *mesh = arg;
    uint64_t group = group_of(mesh, use.face);
    return (struct corner_key){.set = group ? group << 32 : face_origin(mesh, use.face)};
}

static uint32_t find_label(uint32_t *labels, uint32_t member) {
    while (labels[member] != member)
        member = labels[member] = labels[labels[member]];
    return member;
}

static void join(uint32_t *labels, uint32_t a, uint32_t b) {
    a = find_label(labels, a);
    b = find_label(labels, b);
    labels[a > b ? a : b] = a > b ? b : a;
}

static bool is_smooth(const struct smoothing *job, const struct corner_key *a,
                      const struct corner_key *b) {
    return a->set == b->set && !vec3_is_zero(a->normal) && !vec3_is_zero(b->normal) &&
           vec3_dot(a->normal, b->normal) >= job->least_cosine;
}

/* A face without area has no direction, and takes that of a neighbour. */
static void join_faces_without_area(struct star *star) {
    uint32_t host = 0;
    while (host + 1 < star->count && vec3_is_zero(star->keys.items[host].normal))
        host++;
    for (uint32_t i = 0; i < star->count; i++)
        if (vec3_is_zero(star->keys.items[i].normal))
            join(star->labels.items, host, i);
}

/* Corners share a normal if a chain of smooth edges at the vertex connects their faces. */
static bool label_by_crease(void *arg, struct star *star) {
    const struct smoothing *job = arg;
    if (!star_find_edges(star) || !array_resize(&star->keys, star->count))
        return false;
    struct corner_key *keys = star->keys.items;
    for (uint32_t i = 0; i < star->count; i++) {
        struct vertex_use use = {.face = star->corners[i].face};
        keys[i].set = job->by_group ? group_key(job->mesh, use).set : 0;
        keys[i].normal = job->face_normals[use.face];
    }
    const struct half_edge *edges = star->edges.items;
    for (size_t i = 1; i < star->edges.count; i++)
        for (size_t j = i;
             j-- > 0 && i - j <= MOST_COMPARED && edges[j].neighbour == edges[i].neighbour;)
            if (is_smooth(job, &keys[edges[i].member], &keys[edges[j].member]))
                join(star->labels.items, edges[i].member, edges[j].member);
    join_faces_without_area(star);
    for (uint32_t i = 0; i < star->count; i++)
        star->labels.items[i] = find_label(star->labels.items, i);
    return true;
}

static int find_face_normals(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    const struct smoothing *job = arg;
    for (size_t face = begin; face < end; face++)
        job->face_normals[face] = vec3_unit(face_area_vector(job->mesh, face));
    return 0;
}

static int group_by_crease(struct work *work, struct smoothing *job, struct corner_groups *groups) {
    size_t faces = mesh_faces(job->mesh)->ends.count;
    job->face_normals = array_allocate(faces, sizeof *job->face_normals);
    if (!job->face_normals)
        return BOBBIN_NO_MEMORY;
    int status = bobbin_for(work->pool, faces, GRAIN, find_face_normals, job);
    if (!status)
        status = mesh_group_corners(work, job->mesh, label_by_crease, job, groups);
    free(job->face_normals);
    return status;
}

static bool has_hard_groups(const struct mesh *mesh) {
    const index_array *groups = &mesh->smoothing_groups;
    for (size_t i = 1; i < groups->count; i++)
        if (groups->items[i] == 0 || groups->items[i] != groups->items[0])
            return true;
    return false;
}

static int find_hard_edges(struct work *work, struct mesh *mesh, const struct edits *edits) {
    /* The margin keeps an edge of exactly that angle smooth, whatever the rounding. */
    struct smoothing job = {.mesh = mesh,
                            .by_group = edits->smoothing_groups && mesh->smoothing_groups.count > 0,
                            .least_cosine = cos(edits->crease_degrees * (M_PI / 180)) - 1e-12};
    if (!job.by_group && has_hard_groups(mesh))
        note_add(&work->notes[NOTE_OVERRIDDEN],
                 "smoothing groups (use --smoothing-groups to keep their hard edges)");
    if (edits->crease)
        return group_by_crease(work, &job, &mesh->normal_groups);
    return job.by_group ? mesh_group_by_key(work, mesh, group_key, mesh, &mesh->normal_groups) : 0;
}

/* Serial, because sums in another order would differ in their last bits. */
static int sum_normals(struct mesh *mesh) {
    const struct faces *faces = mesh_faces(mesh);
    size_t count = first_group(&mesh->normal_groups, mesh->positions.count);
    vec3 *sums = calloc(count + 1, sizeof *sums);
    if (!sums)
        return BOBBIN_NO_MEMORY;
    mesh->new_normals = sums;
    for (size_t face = 0; face < faces->ends.count; face++) {
        if (work_cancelled_at(face))
            return BOBBIN_CANCELLED;
        vec3 weighted = face_area_vector(mesh, face);
        for (uint32_t i = face_begin(faces, face); i < faces->ends.items[face]; i++) {
            vec3 *sum = &sums[group_at(mesh, &mesh->normal_groups, i)];
            *sum = vec3_add(*sum, weighted);
        }
    }
    for (size_t i = 0; i < count; i++)
        sums[i] = vec3_unit(sums[i]);
    return 0;
}

int mesh_compute_normals(struct work *work, struct mesh *mesh, const struct edits *edits) {
    if (mesh_faces(mesh)->ends.count == 0)
        return 0; /* a point cloud keeps the normals that it has */
    int status = find_hard_edges(work, mesh, edits);
    return status ? status : sum_normals(mesh);
}
