/* Tells the range of a file's colours from most of its values, so that a few that are too bright
 * do not darken the rest. */
#include "mesh/geometry/colours.h"

/* Whole numbers below this may be bright values on the scale of 0 to 1. */
enum { LEAST_BYTE = 16 };

/* The value that means full intensity in parts `first` to `last`. */
static double full_intensity(const struct mesh *mesh, int first, int last,
                             enum colour_depth depth) {
    size_t positive = 0, above_unit = 0, above_byte = 0;
    double highest = 0;
    bool whole = true;
    for (size_t i = 0; i < mesh->colours.count; i++)
        for (int part = first; part <= last; part++) {
            double value = mesh->colours.items[i].at[part];
            if (!(value > 0))
                continue;
            positive++;
            above_unit += value >= 2;
            above_byte += value > UINT8_MAX + 1;
            highest = value > highest ? value : highest;
            whole = whole && value == floor(value);
        }
    if (2 * above_byte > positive || (depth == COLOUR_DEPTH_16_BITS && highest > UINT8_MAX))
        return UINT16_MAX;
    bool is_bytes = 2 * above_unit > positive || (whole && highest >= LEAST_BYTE);
    return is_bytes || depth != COLOUR_DEPTH_UNKNOWN ? UINT8_MAX : 1;
}

void mesh_normalise_colours(struct mesh *mesh, enum colour_depth rgb, enum colour_depth alpha) {
    double full = full_intensity(mesh, 0, 2, rgb), full_alpha = full_intensity(mesh, 3, 3, alpha);
    for (size_t i = 0; i < mesh->colours.count; i++)
        for (int part = 0; part < 4; part++) {
            double *value = &mesh->colours.items[i].at[part];
            *value = isnan(*value) ? 1 : *value / (part < 3 ? full : full_alpha);
        }
}

bool mesh_is_opaque(const struct mesh *mesh) {
    for (size_t i = 0; mesh->has_alpha && i < mesh->colours.count; i++)
        if (mesh->colours.items[i].at[3] < 1)
            return false;
    return true;
}

void mesh_note_clamped_colours(const struct mesh *mesh, struct note *losses) {
    const double unnoticed = 0.5 / UINT8_MAX;
    for (size_t i = 0; i < mesh->colours.count; i++)
        for (int part = 0; part < 4; part++) {
            double value = mesh->colours.items[i].at[part];
            if (fabs(value - clamp_to_unit(value)) > unnoticed) {
                note_add(losses, "colour values beyond black or full intensity");
                return;
            }
        }
}
