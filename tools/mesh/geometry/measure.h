/* The figures of a mesh. They are the same to the last bit on any number of threads. */
#ifndef MESH_GEOMETRY_MEASURE_H
#define MESH_GEOMETRY_MEASURE_H

#include "mesh/base/work.h"
#include "mesh/geometry/mesh.h"

struct bounds {
    vec3 min, max; /* infinite and inside out where there are no vertices */
};

struct figures {
    size_t vertices, faces, triangles;
    struct bounds bounds;
    double area;
};

int mesh_bounds(struct work *work, const struct mesh *mesh, struct bounds *bounds);
int mesh_measure(struct work *work, const struct mesh *mesh, struct figures *figures);

/* NaN fails both comparisons, so invalid points change nothing. */
static inline void bounds_extend(struct bounds *bounds, vec3 min, vec3 max) {
    for (int axis = 0; axis < 3; axis++) {
        double low = bounds->min.at[axis], high = bounds->max.at[axis];
        bounds->min.at[axis] = min.at[axis] < low ? min.at[axis] : low;
        bounds->max.at[axis] = max.at[axis] > high ? max.at[axis] : high;
    }
}

/* Halves are added, so that it cannot overflow. */
static inline vec3 bounds_middle(struct bounds bounds) {
    return vec3_add(vec3_scale(bounds.min, 0.5), vec3_scale(bounds.max, 0.5));
}

/* Whether floats are spaced too widely out there for a millionth of the mesh's size. */
bool bounds_are_far_off(struct bounds bounds);

/* How far rounding to 32-bit floats would move the vertices, measured from `origin`. */
enum float_fit {
    FLOAT_FIT_EXACT,
    FLOAT_FIT_CLOSE, /* by at most a millionth of the mesh's size */
    FLOAT_FIT_COARSE,
    FLOAT_FIT_OVERFLOW,
};
int mesh_float_fit(struct work *work, const struct mesh *mesh, vec3 origin, enum float_fit *fit);

#endif
