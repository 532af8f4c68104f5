/* Gaussian splats in PLY: scale_0 to scale_2 are the logarithms of their radii, rot_0 to rot_3 a
 * quaternion, and f_rest_* the coefficients of harmonics, all of red's first. */
#include "mesh/ply/plan.h"

#include <stdio.h>

enum { FIRST_SCALE = 0, FIRST_ROTATION = 3, FIRST_COEFFICIENT = 7 };

/* Finds prefix0, prefix1 and so on. Returns how many there are, which may be `most` + 1. */
static int find_series(const struct ply_element *element, const char *prefix, int most,
                       size_t *places) {
    for (int count = 0; count <= most; count++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d", prefix, count);
        size_t place = ply_find_scalar(element, name);
        if (place == PLY_ABSENT || ply_is_integer(element->properties.items[place].type))
            return count;
        if (count < most)
            places[count] = place;
    }
    return most + 1;
}

static void follow(struct ply_table *vertices, const struct ply_splats *splats, int first,
                   int count) {
    for (int i = first; i < first + count; i++) {
        struct ply_column *column = &vertices->columns.items[splats->places[i]];
        column->copied = false;
        column->splat_value = i;
    }
}

int ply_plan_splats(struct work *work, const struct mesh *mesh, struct ply_table *vertices,
                    struct ply_splats *splats) {
    const struct ply_element *source = vertices->source;
    int scales = find_series(source, "scale_", 3, splats->places + FIRST_SCALE);
    int rest = find_series(source, "f_rest_", 3 * HARMONICS, splats->places + FIRST_COEFFICIENT);
    /* Flat splats have two scales. */
    if ((scales != 2 && scales != 3) ||
        find_series(source, "rot_", 4, splats->places + FIRST_ROTATION) != 4)
        return 0;
    if (mesh->normal_map.stretches)
        return refuse(&work->fault, 0,
                      "Gaussian splats cannot follow an uneven scale; give --scale one number");
    if (mesh->log_scale != 0) {
        splats->scales = scales;
        follow(vertices, splats, FIRST_SCALE, scales);
    }
    if (mesh->normal_map.active) {
        splats->turns = true;
        splats->harmonics = rest == 3 * 3 || rest == 3 * 8 || rest == 3 * HARMONICS ? rest / 3 : 0;
        splat_rotation_init(&splats->rotation, mesh->normal_map.rows);
        follow(vertices, splats, FIRST_ROTATION, 4 + 3 * splats->harmonics);
    }
    return 0;
}

void ply_transform_splat(const struct ply_splats *splats, const struct mesh *mesh,
                         const struct ply_element *source, const struct ply_field *fields,
                         double values[PLY_SPLAT_VALUES]) {
    for (int i = FIRST_SCALE; i < FIRST_SCALE + splats->scales; i++)
        values[i] = ply_item(source, fields, splats->places[i], 0) + mesh->log_scale;
    if (!splats->turns)
        return;
    for (int i = FIRST_ROTATION; i < FIRST_COEFFICIENT + 3 * splats->harmonics; i++)
        values[i] = ply_item(source, fields, splats->places[i], 0);
    splat_rotate_quaternion(&splats->rotation, values + FIRST_ROTATION);
    for (int channel = 0; channel < 3; channel++)
        splat_rotate_harmonics(&splats->rotation,
                               &values[FIRST_COEFFICIENT + channel * splats->harmonics],
                               splats->harmonics);
}
