/* One mesh file in any format: reading it, and writing it as any other. */
#ifndef MESH_MODEL_H
#define MESH_MODEL_H

#include "mesh/geometry/edit.h"
#include "mesh/obj/obj.h"
#include "mesh/ply/ply.h"
#include "mesh/stl/stl.h"

/* What the user asks of an output. */
struct target {
    enum format format; /* FORMAT_NONE: as the input */
    bool ascii;
    enum encoding byte_order; /* of binary PLY; ENCODING_TEXT: as the input, else little-endian */
    bool compressed;          /* with gzip */
};

/* Zero it, open its source, and read it. */
struct model {
    struct source source;
    enum format format;
    enum encoding encoding;
    enum keep keep;
    struct mesh mesh;
    struct obj_file obj; /* those of the other formats stay zeroed */
    struct stl_file stl;
    struct ply_file ply;
    /* Listed by model_read if the output can have materials. Load them before model_write. */
    struct materials materials;
};

/* `named` is what the file's name claims. `target` is NULL if nothing will be written. All three
 * steps take the same edits and target. */
int model_read(struct work *work, struct model *model, enum format named, const struct edits *edits,
               const struct target *target);
int model_edit(struct work *work, struct model *model, const struct edits *edits,
               const struct target *target);
/* Sets the writer's encoding. For STL and GLB it triangulates the mesh. */
int model_write(struct writer *writer, struct model *model, const struct target *target);
/* All but the materials, which may be needed longer. */
void model_free(struct model *model);

#endif
