/* Plans a PLY output: as the input was, where that is PLY, else as most programs expect it. */
#include "mesh/ply/plan.h"

#include "mesh/geometry/colours.h"
#include "mesh/geometry/measure.h"

static bool add_column(struct ply_table *table, const char *name, enum ply_role role,
                       enum ply_type type, enum ply_type count_type) {
    struct ply_column column = {
        .property = {.name = name, .type = type, .count_type = count_type, .role = role},
        .from = NOT_IN_SOURCE};
    return array_push(&table->columns, column);
}

static bool add_group(struct ply_table *table, enum ply_role first, enum ply_role last,
                      enum ply_type type) {
    static const char *const names[] = {[PLY_X] = "x", "y", "z",   "nx",    "ny",   "nz",
                                        "s",           "t", "red", "green", "blue", "alpha"};
    for (enum ply_role role = first; role <= last; role++)
        if (!add_column(table, names[role], role, type, PLY_NONE))
            return false;
    return true;
}

static struct ply_table *add_table(struct ply_plan *plan, const struct mesh *mesh, const char *name,
                                   enum ply_subject subject, const struct ply_element *source) {
    struct ply_table table = {.name = name, .subject = subject, .source = source};
    table.count = subject == PLY_ABOUT_VERTICES ? ply_vertex_rows(mesh)
                  : subject == PLY_ABOUT_FACES  ? mesh_faces(mesh)->ends.count
                                                : source->count;
    return array_push(&plan->tables, table) ? &plan->tables.items[plan->tables.count - 1] : NULL;
}

/* A coordinate keeps its type unless that would spoil it. */
static enum ply_type coordinate_type(const struct mesh *mesh, enum float_fit fit,
                                     const struct ply_property *property) {
    if (property->type == PLY_FLOAT || mesh->rounded)
        return fit <= FLOAT_FIT_CLOSE ? PLY_FLOAT : PLY_DOUBLE;
    for (size_t i = 0; ply_is_integer(property->type) && i < mesh->positions.count; i++)
        if (!ply_can_hold(property->type, mesh->positions.items[i].at[property->role - PLY_X]))
            return PLY_DOUBLE;
    return property->type;
}

static struct ply_column keep_column(const struct mesh *mesh, enum float_fit fit,
                                     const struct ply_table *table, size_t place) {
    struct ply_column column = {table->source->properties.items[place], place, true, 0};
    struct ply_property *property = &column.property;
    enum ply_role role = property->role;
    if (role >= PLY_X && role <= PLY_Z) {
        property->type = coordinate_type(mesh, fit, property);
        column.copied = !mesh->moved && !mesh->split.starts && property->type == property->stored;
    } else if (role >= PLY_NX && role <= PLY_NZ) {
        bool replaced = mesh->new_normals && table->subject != PLY_ABOUT_OTHER;
        column.copied = !mesh->normal_map.active && !replaced;
        if (!column.copied && ply_is_integer(property->type))
            property->type = PLY_FLOAT;
    } else if (role >= PLY_CORNERS) {
        column.copied = role == PLY_VERTEX_NUMBER ? !mesh->vertex_target : !mesh->refaced;
        if (mesh->split.starts && (role == PLY_CORNERS || role == PLY_VERTEX_NUMBER)) {
            column.copied = false;
            if (!ply_can_hold(property->type, (double)mesh->split.count))
                property->type = PLY_INT;
        }
    }
    return column;
}

static struct ply_table *table_of(const struct ply_file *file, const struct ply_plan *plan,
                                  const struct ply_element *element) {
    return &plan->tables.items[element - file->elements.items];
}

/* The format lets faces come first, but common readers do not. */
static void put_vertices_before_faces(const struct ply_file *file, struct ply_plan *plan) {
    if (!file->faces || file->faces > file->vertices)
        return;
    struct ply_table *faces = table_of(file, plan, file->faces);
    struct ply_table *vertices = table_of(file, plan, file->vertices);
    struct ply_table moved = *faces;
    *faces = *vertices;
    *vertices = moved;
}

/* Leaves *of_vertex NULL unless all corners at each vertex agree on a value. */
static int gather_by_vertex(const struct mesh *mesh, const struct attribute *attribute,
                            uint32_t **of_vertex) {
    const struct faces *faces = mesh_faces(mesh);
    bool is_cloud = mesh->read.ends.count == 0 && attribute->values.count == mesh->read_vertices;
    if (attribute->values.count == 0 || (faces->corners.count == 0 && !is_cloud))
        return 0;
    uint32_t *values = array_allocate(ply_vertex_rows(mesh), sizeof *values);
    if (!values)
        return BOBBIN_NO_MEMORY;
    for (size_t i = 0; i < ply_vertex_rows(mesh); i++)
        values[i] = is_cloud ? (uint32_t)vertex_origin(mesh, i) : NO_INDEX;
    bool agree = true, any = is_cloud;
    for (uint32_t corner = 0; corner < faces->corners.count && agree; corner++) {
        uint32_t value = attribute_at(mesh, attribute, corner);
        uint32_t *known = &values[group_at(mesh, &mesh->split, corner)];
        if (value == NO_INDEX || value == *known)
            continue;
        agree = *known == NO_INDEX ||
                vec3_equal(attribute->values.items[*known], attribute->values.items[value]) ||
                mesh->split.starts;
        *known = value;
        any = true;
    }
    if (agree && any)
        *of_vertex = values;
    else
        free(values);
    return 0;
}

static bool plan_vertices(const struct mesh *mesh, enum float_fit fit, struct ply_plan *plan) {
    struct ply_table *table = add_table(plan, mesh, "vertex", PLY_ABOUT_VERTICES, NULL);
    return table &&
           add_group(table, PLY_X, PLY_Z, fit == FLOAT_FIT_EXACT ? PLY_FLOAT : PLY_DOUBLE) &&
           (!(plan->normal_of || mesh->new_normals) ||
            add_group(table, PLY_NX, PLY_NZ, PLY_FLOAT)) &&
           (!plan->texcoord_of || add_group(table, PLY_U, PLY_V, PLY_FLOAT)) &&
           (mesh->colours.count == 0 ||
            add_group(table, PLY_RED, mesh->has_alpha ? PLY_ALPHA : PLY_BLUE, PLY_UCHAR));
}

static enum ply_type count_type_for(const struct mesh *mesh, unsigned values_a_corner) {
    for (size_t face = 0; face < mesh_faces(mesh)->ends.count; face++)
        if (face_size(mesh_faces(mesh), face) > UINT8_MAX / values_a_corner)
            return PLY_UINT;
    return PLY_UCHAR;
}

static bool add_corner_texcoords(struct ply_table *faces, const struct mesh *mesh,
                                 enum ply_type type) {
    return add_column(faces, "texcoord", PLY_CORNER_TEXCOORDS, type, count_type_for(mesh, 2));
}

static bool plan_faces(const struct mesh *mesh, bool with_texcoords, struct ply_plan *plan) {
    struct ply_table *table = add_table(plan, mesh, "face", PLY_ABOUT_FACES, NULL);
    return table &&
           add_column(table, "vertex_indices", PLY_CORNERS, PLY_INT, count_type_for(mesh, 1)) &&
           (!with_texcoords || add_corner_texcoords(table, mesh, PLY_FLOAT));
}

static int plan_conversion(const struct mesh *mesh, enum float_fit fit, struct ply_plan *plan,
                           struct note *losses) {
    int status = gather_by_vertex(mesh, &mesh->texcoords, &plan->texcoord_of);
    if (!status && !mesh->new_normals)
        status = gather_by_vertex(mesh, &mesh->normals, &plan->normal_of);
    if (status)
        return status;
    if (mesh->normals.values.count > 0 && !plan->normal_of && !mesh->new_normals)
        note_add(losses, "normals that are not one to a vertex");
    bool by_corner = mesh->texcoords.values.count > 0 && !plan->texcoord_of;
    mesh_note_clamped_colours(mesh, losses);
    if (by_corner && mesh_faces(mesh)->ends.count == 0)
        note_add(losses, "texture coordinates");
    else
        note_third_texcoords(mesh, losses);
    return plan_vertices(mesh, fit, plan) && plan_faces(mesh, by_corner, plan) ? 0
                                                                               : BOBBIN_NO_MEMORY;
}

/* Returns the type that they had. */
static enum ply_type remove_columns(struct ply_table *table, enum ply_role first,
                                    enum ply_role last) {
    enum ply_type type = PLY_FLOAT;
    size_t kept = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct ply_column column = table->columns.items[i];
        if (column.property.role < first || column.property.role > last)
            table->columns.items[kept++] = column;
        else
            type = column.property.type;
    }
    table->columns.count = kept;
    return type == PLY_FLOAT ? type : PLY_DOUBLE;
}

/* A weld across a seam moves texture coordinates to the faces, and a split moves them back. */
static int place_texcoords(const struct mesh *mesh, struct ply_table *vertices,
                           struct ply_table *faces, struct ply_plan *plan) {
    bool on_vertices = vertices->source->has[PLY_U], ok = true;
    bool on_faces = faces->source->has[PLY_CORNER_TEXCOORDS];
    if (on_vertices == on_faces || mesh_faces(mesh)->corners.count == 0 ||
        !(on_vertices ? mesh->vertex_target : mesh->split.starts))
        return 0;
    int status = gather_by_vertex(mesh, &mesh->texcoords, &plan->texcoord_of);
    if (!status && on_vertices && !plan->texcoord_of)
        ok = add_corner_texcoords(faces, mesh, remove_columns(vertices, PLY_U, PLY_V));
    if (!status && on_faces && plan->texcoord_of)
        ok = add_group(vertices, PLY_U, PLY_V,
                       remove_columns(faces, PLY_CORNER_TEXCOORDS, PLY_CORNER_TEXCOORDS));

    return ok ? status : BOBBIN_NO_MEMORY;
}

static bool keep_tables(const struct mesh *mesh, enum float_fit fit, const struct ply_file *file,
                        struct ply_plan *plan) {
    for (size_t i = 0; i < file->elements.count; i++) {
        const struct ply_element *element = &file->elements.items[i];
        enum ply_subject subject = element == file->vertices ? PLY_ABOUT_VERTICES
                                   : element == file->faces  ? PLY_ABOUT_FACES
                                                             : PLY_ABOUT_OTHER;
        struct ply_table *table = add_table(plan, mesh, element->name, subject, element);
        if (!table || !array_reserve(&table->columns, element->properties.count))
            return false;
        for (size_t place = 0; place < element->properties.count; place++)
            table->columns.items[table->columns.count++] = keep_column(mesh, fit, table, place);
    }
    return true;
}

static int plan_rewrite(struct work *work, const struct mesh *mesh, enum float_fit fit,
                        const struct ply_file *file, struct ply_plan *plan) {
    if (!keep_tables(mesh, fit, file, plan))
        return BOBBIN_NO_MEMORY;
    struct ply_table *vertices = table_of(file, plan, file->vertices);
    int status = ply_plan_splats(work, mesh, vertices, &plan->splats);
    if (!status && mesh->new_normals && !file->vertices->has[PLY_NX] &&
        !add_group(vertices, PLY_NX, PLY_NZ, PLY_FLOAT))
        status = BOBBIN_NO_MEMORY;
    if (!status && file->faces)
        status = place_texcoords(mesh, vertices, table_of(file, plan, file->faces), plan);
    if (status)
        return status;
    for (size_t i = 0; i < plan->tables.count; i++)
        ply_note_untransformed(work, mesh, &plan->tables.items[i]);
    ply_note_merged_values(work, mesh, vertices);
    put_vertices_before_faces(file, plan);
    return 0;
}

int ply_make_plan(struct writer *writer, const struct mesh *mesh, const struct ply_file *file,
                  struct ply_plan *plan) {
    enum float_fit fit;
    int status = mesh_float_fit(writer->work, mesh, vec3_of(0, 0, 0), &fit);
    if (status)
        return status;
    if (file->had_strips)
        note_add(losses_of(writer), "the grouping of triangles into strips");
    return file->vertices ? plan_rewrite(writer->work, mesh, fit, file, plan)
                          : plan_conversion(mesh, fit, plan, losses_of(writer));
}

void ply_free_plan(struct ply_plan *plan) {
    for (size_t i = 0; i < plan->tables.count; i++)
        free(plan->tables.items[i].columns.items);
    free(plan->tables.items);
    free(plan->normal_of);
    free(plan->texcoord_of);
}
