/* Binary glTF 2.0, which is written but not read. */
#ifndef MESH_GLB_GLB_H
#define MESH_GLB_GLB_H

#include "mesh/io/emit.h"
#include "mesh/materials/materials.h"

/* The mesh has no polygons, and the materials are loaded. */
int glb_write(struct writer *writer, const struct mesh *mesh, const struct materials *materials);

#endif
