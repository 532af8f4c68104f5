/* Replaces every polygon by triangles. A face of n corners always gives n - 2, so a parallel scan
 * tells each chunk of faces where its triangles go. */
#include "mesh/geometry/ears.h"
#include "mesh/geometry/edit.h"
#include "mesh/geometry/reface.h"

enum { GRAIN = 1024 };

struct triangulation {
    const struct mesh *mesh;
    struct refacing refacing;
    _Atomic int status;
};

static void count_cuts(void *arg, size_t begin, size_t end, void *cuts) {
    const struct faces *faces = mesh_faces(((const struct triangulation *)arg)->mesh);
    for (size_t face = begin; face < end; face++)
        *(size_t *)cuts += face_size(faces, face) > 3 ? face_size(faces, face) - 3 : 0;
}

static void add_cuts(void *arg, void *left, const void *right) {
    (void)arg;
    *(size_t *)left += *(const size_t *)right;
}

/* Each cut before the chunk has added one face and two corners. */
static void cut_faces(void *arg, size_t begin, size_t end, const void *before) {
    struct triangulation *job = arg;
    const struct faces *faces = mesh_faces(job->mesh);
    struct refacing part = job->refacing;
    part.ends.count = part.faces.count = begin + *(const size_t *)before;
    part.corners.count = face_begin(faces, begin) + 2 * *(const size_t *)before;
    struct clipper clipper = {0};
    for (size_t face = begin; face < end && !job->status; face++) {
        uint32_t size = face_size(faces, face), *out = part.corners.items + part.corners.count;
        int status = size > 3 ? clipper_cut(&clipper, job->mesh, face, out) : 0;
        if (status)
            job->status = status;
        for (uint32_t i = 0; size <= 3 && i < size; i++)
            out[i] = face_begin(faces, face) + i;
        for (uint32_t pieces = size > 3 ? size - 2 : 1; pieces > 0; pieces--) {
            part.corners.count += size > 3 ? 3 : size;
            refacing_end_face(&part, face);
        }
    }
    clipper_free(&clipper);
}

int mesh_triangulate(struct work *work, struct mesh *mesh) {
    struct triangulation job = {.mesh = mesh};
    size_t count = mesh_faces(mesh)->ends.count, cuts = 0;
    int status =
        bobbin_reduce(work->pool, count, GRAIN, &cuts, sizeof cuts, count_cuts, add_cuts, &job);
    if (status || cuts == 0)
        return status;
    size_t faces = count + cuts, corners = mesh_faces(mesh)->corners.count + 2 * cuts;
    if (faces > MESH_LIMIT || corners > MESH_LIMIT)
        return refuse(&work->fault, 0, "its triangles would have more than %u corners", MESH_LIMIT);
    if (!refacing_begin(&job.refacing, faces, corners))
        return BOBBIN_NO_MEMORY;
    job.refacing.ends.count = job.refacing.faces.count = faces;
    job.refacing.corners.count = corners;
    cuts = 0;
    status = bobbin_scan(work->pool, count, GRAIN, &cuts, sizeof cuts, count_cuts, add_cuts,
                         cut_faces, &job);
    if (!status && !job.status)
        return refacing_apply(&job.refacing, mesh);
    refacing_discard(&job.refacing);
    return status ? status : job.status;
}
