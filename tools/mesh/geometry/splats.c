/* Turns a rotation matrix into a quaternion, and into a matrix on spherical harmonics. */
#include "mesh/geometry/splats.h"

#include <string.h>

/* Row i of `products` is the quaternion times four times its part i. The row of the largest part
 * is the most accurate. A Gaussian is symmetric about its centre, so a mirror M acts on it as the
 * rotation -M does. */
static void find_quaternion(const vec3 rows[3], double quaternion[4]) {
    double sign = vec3_dot(vec3_cross(rows[0], rows[1]), rows[2]) < 0 ? -1 : 1;
    vec3 first = vec3_scale(rows[0], sign), second = vec3_scale(rows[1], sign),
         third = vec3_scale(rows[2], sign);
    const double *x = first.at, *y = second.at, *z = third.at;
    const double products[4][4] = {{1 + x[0] + y[1] + z[2], z[1] - y[2], x[2] - z[0], y[0] - x[1]},
                                   {z[1] - y[2], 1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0]},
                                   {x[2] - z[0], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
                                   {y[0] - x[1], x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2]}};
    int largest = 0;
    for (int i = 1; i < 4; i++)
        if (products[i][i] > products[largest][largest])
            largest = i;
    for (int i = 0; i < 4; i++)
        quaternion[i] = products[largest][i] / (2 * sqrt(products[largest][largest]));
}

/* Scaled so that the mean of each one's square over the sphere is 1. */
static void evaluate_harmonics(vec3 direction, double values[HARMONICS]) {
    double x = direction.at[0], y = direction.at[1], z = direction.at[2];
    const double all[HARMONICS] = {-sqrt(3) * y,
                                   sqrt(3) * z,
                                   -sqrt(3) * x,
                                   sqrt(15) * x * y,
                                   -sqrt(15) * y * z,
                                   sqrt(5.0 / 4) * (3 * z * z - 1),
                                   -sqrt(15) * x * z,
                                   sqrt(15.0 / 4) * (x * x - y * y),
                                   -sqrt(35.0 / 8) * y * (3 * x * x - y * y),
                                   sqrt(105) * x * y * z,
                                   -sqrt(21.0 / 8) * y * (5 * z * z - 1),
                                   sqrt(7.0 / 4) * z * (5 * z * z - 3),
                                   -sqrt(21.0 / 8) * x * (5 * z * z - 1),
                                   sqrt(105.0 / 4) * z * (x * x - y * y),
                                   -sqrt(35.0 / 8) * x * (x * x - 3 * y * y)};
    memcpy(values, all, sizeof all);
}

static void add_sample(struct splat_rotation *rotation, const vec3 rows[3], vec3 direction,
                       double weight) {
    double before[HARMONICS], after[HARMONICS];
    evaluate_harmonics(direction, before);
    evaluate_harmonics(vec3_apply(rows, direction), after);
    for (int i = 0; i < HARMONICS; i++)
        for (int j = 0; j < HARMONICS; j++)
            rotation->harmonics[i][j] += weight * after[i] * before[j];
}

/* The harmonics are orthonormal, so entry (i, j) is the mean over the sphere of harmonic i after
 * the rotation times harmonic j before it. That is a polynomial of degree 6 at most, for which four
 * Gauss-Legendre heights by eight longitudes give the exact mean. */
void splat_rotation_init(struct splat_rotation *rotation, const vec3 rows[3]) {
    enum { HEIGHTS = 4, LONGITUDES = 8 };
    *rotation = (struct splat_rotation){0};
    find_quaternion(rows, rotation->quaternion);
    for (int i = 0; i < HEIGHTS; i++) {
        double outer = i % 2 ? 1 : -1, weight = (18 - outer * sqrt(30)) / 72 / LONGITUDES;
        double z = (i < 2 ? 1 : -1) * sqrt((3 + outer * 2 * sqrt(6.0 / 5)) / 7);
        for (int j = 0; j < LONGITUDES; j++) {
            double angle = 2 * M_PI * j / LONGITUDES, radius = sqrt(1 - z * z);
            add_sample(rotation, rows, vec3_of(radius * cos(angle), radius * sin(angle), z),
                       weight);
        }
    }
    /* Without the rounding errors, right angles keep zeros zero. */
    for (int i = 0; i < HARMONICS; i++)
        for (int j = 0; j < HARMONICS; j++)
            rotation->harmonics[i][j] = round(rotation->harmonics[i][j] * 0x1p44) * 0x1p-44;
}

void splat_rotate_quaternion(const struct splat_rotation *rotation, double quaternion[4]) {
    const double *turn = rotation->quaternion;
    vec3 a = vec3_of(turn[1], turn[2], turn[3]);
    vec3 b = vec3_of(quaternion[1], quaternion[2], quaternion[3]);
    vec3 axis =
        vec3_add(vec3_add(vec3_scale(b, turn[0]), vec3_scale(a, quaternion[0])), vec3_cross(a, b));
    quaternion[0] = turn[0] * quaternion[0] - vec3_dot(a, b);
    memcpy(quaternion + 1, axis.at, sizeof axis.at);
}

/* Each degree mixes only with itself. */
void splat_rotate_harmonics(const struct splat_rotation *rotation, double *coefficients,
                            int count) {
    double old[HARMONICS];
    memcpy(old, coefficients, (size_t)count * sizeof *old);
    for (int first = 0, size = 3; first + size <= count; first += size, size += 2)
        for (int i = first; i < first + size; i++) {
            coefficients[i] = 0;
            for (int j = first; j < first + size; j++)
                coefficients[i] += rotation->harmonics[i][j] * old[j];
        }
}
