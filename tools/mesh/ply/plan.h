/* Decides which elements and properties a PLY output has, and of which types. */
#ifndef MESH_PLY_PLAN_H
#define MESH_PLY_PLAN_H

#include "mesh/geometry/splats.h"
#include "mesh/ply/rows.h"

#define NOT_IN_SOURCE SIZE_MAX

struct ply_column {
    struct ply_property property;
    size_t from;     /* its place in the source's rows, or NOT_IN_SOURCE */
    bool copied;     /* no edit bears on it */
    int splat_value; /* for one that is not copied and has no role */
};

enum ply_subject { PLY_ABOUT_VERTICES, PLY_ABOUT_FACES, PLY_ABOUT_OTHER };

struct ply_table {
    const char *name;
    size_t count;
    enum ply_subject subject;
    const struct ply_element *source; /* NULL in a conversion */
    ARRAY_OF(struct ply_column) columns;
};

enum { PLY_SPLAT_VALUES = 3 + 4 + 3 * HARMONICS };

/* How the values of Gaussian splats follow a transform. Zeroed, none do. */
struct ply_splats {
    int scales, harmonics; /* how many; the second for each colour channel */
    bool turns;
    size_t places[PLY_SPLAT_VALUES];
    struct splat_rotation rotation;
};

struct ply_plan {
    struct ply_splats splats;
    ARRAY_OF(struct ply_table) tables;
    /* For columns that are not in the source: which of the mesh's values each row has, or NO_INDEX.
     */
    uint32_t *normal_of, *texcoord_of;
};

/* Free the plan even if this fails. */
int ply_make_plan(struct writer *writer, const struct mesh *mesh, const struct ply_file *file,
                  struct ply_plan *plan);
void ply_free_plan(struct ply_plan *plan);
int ply_write_header(struct writer *writer, const struct ply_plan *plan,
                     const struct ply_file *file);

/* `vertices` still has the columns of its source, in their order. */
int ply_plan_splats(struct work *work, const struct mesh *mesh, struct ply_table *vertices,
                    struct ply_splats *splats);
void ply_transform_splat(const struct ply_splats *splats, const struct mesh *mesh,
                         const struct ply_element *source, const struct ply_field *fields,
                         double values[PLY_SPLAT_VALUES]);

/* For the tables of a rewritten file. */
void ply_note_untransformed(struct work *work, const struct mesh *mesh,
                            const struct ply_table *table);
void ply_note_merged_values(struct work *work, const struct mesh *mesh,
                            const struct ply_table *vertices);

static inline size_t ply_vertex_rows(const struct mesh *mesh) {
    return first_group(&mesh->split, mesh->positions.count);
}

static inline struct vertex_use ply_vertex_of_row(const struct mesh *mesh, size_t row) {
    return mesh->split.members ? mesh->split.members[row]
                               : (struct vertex_use){(uint32_t)row, NO_INDEX, NO_INDEX};
}

#endif
