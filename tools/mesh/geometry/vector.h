/* Points and directions in space. */
#ifndef MESH_GEOMETRY_VECTOR_H
#define MESH_GEOMETRY_VECTOR_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    double at[3];
} vec3;

static inline vec3 vec3_of(double x, double y, double z) {
    return (vec3){{x, y, z}};
}

static inline vec3 vec3_add(vec3 a, vec3 b) {
    return vec3_of(a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]);
}

static inline vec3 vec3_subtract(vec3 a, vec3 b) {
    return vec3_of(a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]);
}

static inline vec3 vec3_multiply(vec3 a, vec3 b) {
    return vec3_of(a.at[0] * b.at[0], a.at[1] * b.at[1], a.at[2] * b.at[2]);
}

static inline vec3 vec3_scale(vec3 a, double factor) {
    return vec3_multiply(a, vec3_of(factor, factor, factor));
}

static inline double vec3_dot(vec3 a, vec3 b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

/* A matrix times a vector. */
static inline vec3 vec3_apply(const vec3 rows[3], vec3 a) {
    return vec3_of(vec3_dot(rows[0], a), vec3_dot(rows[1], a), vec3_dot(rows[2], a));
}

static inline vec3 vec3_cross(vec3 a, vec3 b) {
    return vec3_of(a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                   a.at[0] * b.at[1] - a.at[1] * b.at[0]);
}

/* Each part rounded to a float. Without `volatile`, GCC 12 vectorises the two conversions of
 * neighbouring parts into none. */
static inline vec3 vec3_to_floats(vec3 a) {
    volatile float x = (float)a.at[0], y = (float)a.at[1], z = (float)a.at[2];
    return vec3_of(x, y, z);
}

static inline bool vec3_equal(vec3 a, vec3 b) {
    return a.at[0] == b.at[0] && a.at[1] == b.at[1] && a.at[2] == b.at[2];
}

static inline bool vec3_is_zero(vec3 a) {
    return vec3_equal(a, vec3_of(0, 0, 0));
}

static inline bool vec3_is_finite(vec3 a) {
    return isfinite(a.at[0]) && isfinite(a.at[1]) && isfinite(a.at[2]);
}

static inline double vec3_length(vec3 a) {
    double square = vec3_dot(a, a);
    if (square > 1e-280 && square < 1e280)
        return sqrt(square);
    return hypot(hypot(a.at[0], a.at[1]), a.at[2]); /* slow, but the squares left the range */
}

/* Zero for a vector that has no direction. */
static inline vec3 vec3_unit(vec3 a) {
    double length = vec3_length(a);
    if (!(length > 0 && isfinite(length)))
        return vec3_of(0, 0, 0);
    return vec3_of(a.at[0] / length + 0.0, a.at[1] / length + 0.0, a.at[2] / length + 0.0);
}

#endif
