/* Rotates what a Gaussian splat has besides its position: an orientation and a colour that depends
 * on the direction of view. `rows` is a rotation, with or without a mirror. */
#ifndef MESH_GEOMETRY_SPLATS_H
#define MESH_GEOMETRY_SPLATS_H

#include "mesh/geometry/vector.h"

/* The spherical harmonics of degrees 1 to 3, in the order and with the signs of 3D Gaussian
 * Splatting (Kerbl and others, 2023). */
enum { HARMONICS = 15 };

struct splat_rotation {
    double quaternion[4]; /* w, x, y, z */
    double harmonics[HARMONICS][HARMONICS];
};

void splat_rotation_init(struct splat_rotation *rotation, const vec3 rows[3]);
void splat_rotate_quaternion(const struct splat_rotation *rotation, double quaternion[4]);
/* The coefficients of one colour channel: 3, 8 or 15 of them. */
void splat_rotate_harmonics(const struct splat_rotation *rotation, double *coefficients, int count);

#endif
