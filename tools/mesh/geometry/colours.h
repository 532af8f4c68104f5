/* Brings vertex colours to the range 0 to 1, and from there to an output's. */
#ifndef MESH_GEOMETRY_COLOURS_H
#define MESH_GEOMETRY_COLOURS_H

#include "mesh/base/notes.h"
#include "mesh/geometry/mesh.h"

/* What a file's types say of the range. Text and floats say nothing. */
enum colour_depth { COLOUR_DEPTH_UNKNOWN, COLOUR_DEPTH_INTEGER, COLOUR_DEPTH_16_BITS };

/* The colours are as in the file. A part that is NaN was not given, and becomes 1. */
void mesh_normalise_colours(struct mesh *mesh, enum colour_depth rgb, enum colour_depth alpha);
bool mesh_is_opaque(const struct mesh *mesh);
/* For an output that clamps them. */
void mesh_note_clamped_colours(const struct mesh *mesh, struct note *losses);

/* NaN becomes 0. */
static inline double clamp_to_unit(double value) {
    return value > 1 ? 1 : value > 0 ? value : 0;
}

#endif
