/* Measures a mesh with bobbin_reduce, whose fixed chunks make sums repeatable. */
#include "mesh/geometry/measure.h"

#include <float.h>

enum { GRAIN = 16384 };
static const double TOLERANCE = 1e-6; /* of the diagonal of the bounds */

static void fold_bounds(void *arg, size_t begin, size_t end, void *partial) {
    const struct mesh *mesh = arg;
    struct bounds bounds = *(struct bounds *)partial;
    for (size_t i = begin; i < end; i++)
        bounds_extend(&bounds, mesh->positions.items[i], mesh->positions.items[i]);
    *(struct bounds *)partial = bounds;
}

static void merge_bounds(void *arg, void *left, const void *right) {
    (void)arg;
    const struct bounds *other = right;
    bounds_extend(left, other->min, other->max);
}

int mesh_bounds(struct work *work, const struct mesh *mesh, struct bounds *bounds) {
    bounds->min = vec3_of(INFINITY, INFINITY, INFINITY);
    bounds->max = vec3_scale(bounds->min, -1);
    return bobbin_reduce(work->pool, mesh->positions.count, GRAIN, bounds, sizeof *bounds,
                         fold_bounds, merge_bounds, (void *)mesh);
}

static void merge_faces(void *arg, void *left, const void *right) {
    (void)arg;
    struct figures *sum = left;
    const struct figures *other = right;
    sum->faces += other->faces;
    sum->triangles += other->triangles;
    sum->area += other->area;
}

static void fold_faces(void *arg, size_t begin, size_t end, void *partial) {
    const struct mesh *mesh = arg;
    struct figures sum = {0};
    for (size_t face = begin; face < end; face++) {
        uint32_t size = face_size(mesh_faces(mesh), face);
        if (size < 3)
            continue;
        sum.faces++;
        sum.triangles += size - 2;
        sum.area += vec3_length(face_area_vector(mesh, face)) / 2;
    }
    merge_faces(arg, partial, &sum);
}

int mesh_measure(struct work *work, const struct mesh *mesh, struct figures *figures) {
    *figures = (struct figures){0};
    int status = bobbin_reduce(work->pool, mesh_faces(mesh)->ends.count, GRAIN, figures,
                               sizeof *figures, fold_faces, merge_faces, (void *)mesh);
    figures->vertices = mesh->positions.count - mesh->invalid_points;
    if (mesh->split.starts)
        figures->vertices += mesh->split.count - mesh->positions.count;
    return status ? status : mesh_bounds(work, mesh, &figures->bounds);
}

bool bounds_are_far_off(struct bounds bounds) {
    double reach = 0;
    for (int axis = 0; axis < 3; axis++)
        reach = fmax(reach, fmax(-bounds.min.at[axis], bounds.max.at[axis]));
    return reach * (FLT_EPSILON / 2) >
           vec3_length(vec3_subtract(bounds.max, bounds.min)) * TOLERANCE;
}

struct rounding {
    const vec3 *positions;
    vec3 origin;
};

static void merge_error(void *arg, void *left, const void *right) {
    (void)arg;
    double *worst = left;
    *worst = fmax(*worst, *(const double *)right);
}

static void fold_error(void *arg, size_t begin, size_t end, void *partial) {
    const struct rounding *job = arg;
    double worst = 0;
    for (size_t i = begin; i < end; i++)
        for (int axis = 0; axis < 3; axis++) {
            double value = job->positions[i].at[axis] - job->origin.at[axis];
            double error = fabs(value) > FLT_MAX ? INFINITY : fabs((float)value - value);
            worst = error > worst ? error : worst;
        }
    merge_error(arg, partial, &worst);
}

int mesh_float_fit(struct work *work, const struct mesh *mesh, vec3 origin, enum float_fit *fit) {
    struct rounding job = {mesh->positions.items, origin};
    struct bounds bounds;
    double error = 0;
    int status = mesh_bounds(work, mesh, &bounds);
    if (!status)
        status = bobbin_reduce(work->pool, mesh->positions.count, GRAIN, &error, sizeof error,
                               fold_error, merge_error, &job);
    double size = vec3_length(vec3_subtract(bounds.max, bounds.min));
    *fit = error == 0                  ? FLOAT_FIT_EXACT
           : isinf(error)              ? FLOAT_FIT_OVERFLOW
           : error <= size * TOLERANCE ? FLOAT_FIT_CLOSE
                                       : FLOAT_FIT_COARSE;
    return status;
}
