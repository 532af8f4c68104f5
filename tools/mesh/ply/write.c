/* Writes PLY according to a plan. */
#include "mesh/geometry/colours.h"
#include "mesh/geometry/edit.h"
#include "mesh/ply/plan.h"

#include <inttypes.h>
#include <stdio.h>

struct table_job {
    const struct mesh *mesh;
    const struct ply_plan *plan;
    const struct ply_table *table;
    enum encoding encoding;
};

struct row {
    const struct table_job *job;
    struct bytes *out;
    bool is_text, swap;
    size_t index, origin;
    struct vertex_use use; /* for a row of the vertices */
    double splat[PLY_SPLAT_VALUES];
    struct ply_field fields[PLY_PROPERTY_LIMIT]; /* of the source's row */
};

/* In text every value is followed by a space, and the last of a row is then overwritten. */
static void put_value(const struct row *row, enum ply_type type, double value) {
    struct bytes *out = row->out;
    if (!bytes_reserve(out, NUMBER_ROOM + 1))
        return;
    char *at = out->items + out->count;
    if (!row->is_text) {
        at = ply_store(at, type, row->swap, value);
    } else {
        at = ply_is_integer(type) ? print_integer(at, (int64_t)value)
             : type == PLY_FLOAT  ? print_float(at, (float)value)
                                  : print_double(at, value);
        *at++ = ' ';
    }
    out->count = (size_t)(at - out->items);
}

/* Text has room for all the digits of a double, whatever the declared type. */
static void put_exact(const struct row *row, enum ply_type type, double value) {
    put_value(row, row->is_text && type == PLY_FLOAT ? PLY_DOUBLE : type, value);
}

static void put_coordinate_value(const struct row *row, enum ply_type type, double value) {
    bool is_float = row->job->mesh->single_precision && type == PLY_FLOAT && (float)value == value;
    (is_float ? put_value : put_exact)(row, type, value);
}

/* A double has too few digits for it. */
static void print_wide_integer(const struct row *row, enum ply_type type, const char *at) {
    union ply_scalar scalar = {.u64 = 0};
    char text[NUMBER_ROOM];
    ply_copy((char *)&scalar, at, type, row->job->table->source->swap);
    if (type == PLY_INT64)
        snprintf(text, sizeof text, "%" PRId64 " ", scalar.i64);
    else
        snprintf(text, sizeof text, "%" PRIu64 " ", scalar.u64);
    put_text(row->out, text);
}

static void put_count(const struct row *row, const struct ply_column *column, size_t count) {
    if (column->property.count_type)
        put_value(row, column->property.count_type, (double)count);
}

/* Binary goes to binary bit for bit, since some programs pack other things into floats. */
static void copy_items(const struct row *row, const struct ply_column *column, size_t first,
                       size_t count) {
    const struct ply_element *source = row->job->table->source;
    enum ply_type type = column->property.type, stored = column->property.stored;
    size_t size = ply_types[type].size;
    if (row->is_text && ply_is_wide_integer(stored)) {
        for (size_t i = first; i < first + count; i++)
            print_wide_integer(row, stored,
                               row->fields[column->from].at + i * ply_types[stored].size);
    } else if (row->is_text || type != stored) {
        for (size_t i = first; i < first + count; i++)
            put_value(row, row->is_text ? stored : type,
                      ply_item(source, row->fields, column->from, i));
    } else if (bytes_reserve(row->out, count * size)) {
        for (size_t i = first; i < first + count; i++, row->out->count += size)
            ply_copy(row->out->items + row->out->count, row->fields[column->from].at + i * size,
                     type, row->swap != source->swap);
    }
}

static void copy_field(const struct row *row, const struct ply_column *column) {
    put_count(row, column, row->fields[column->from].count);
    copy_items(row, column, 0, row->fields[column->from].count);
}

/* A vertex that is in no face has no new normal, and keeps its old one. */
static vec3 normal_of(const struct row *row) {
    const struct mesh *mesh = row->job->mesh;
    const struct ply_table *table = row->job->table;
    vec3 normal = vec3_of(0, 0, 0);
    if (mesh->new_normals && table->subject == PLY_ABOUT_VERTICES)
        normal = new_normal_of(mesh, row->use);
    else if (mesh->new_normals && table->subject == PLY_ABOUT_FACES)
        normal = vec3_unit(face_area_vector(mesh, row->index));
    if (!vec3_is_zero(normal))
        return normal;
    if (table->source && table->source->has[PLY_NX])
        normal = ply_vector(table->source, row->fields, PLY_NX, 3);
    else if (row->job->plan->normal_of)
        normal = attribute_value(&mesh->normals, row->job->plan->normal_of[row->index]);
    return mesh_map_normal(mesh, normal);
}

/* A list with the same number of values for each corner follows the corners. */
static void put_corner_list(const struct row *row, const struct ply_column *column) {
    const struct mesh *mesh = row->job->mesh;
    const struct faces *faces = mesh_faces(mesh);
    uint32_t begin = face_begin(faces, row->index), size = face_size(faces, row->index);
    if (column->from == NOT_IN_SOURCE) {
        put_count(row, column, 2 * (size_t)size);
        for (uint32_t i = begin; i < begin + size; i++) {
            vec3 value = attribute_value(&mesh->texcoords, attribute_at(mesh, &mesh->texcoords, i));
            put_value(row, column->property.type, value.at[0]);
            put_value(row, column->property.type, value.at[1]);
        }
        return;
    }
    size_t old_size = face_size(&mesh->read, row->origin), count = row->fields[column->from].count;
    if (old_size == 0 || count % old_size != 0) {
        copy_field(row, column);
        return;
    }
    size_t each = count / old_size, old_begin = face_begin(&mesh->read, row->origin);
    put_count(row, column, each * size);
    for (uint32_t i = begin; i < begin + size; i++)
        copy_items(row, column, each * (corner_origin(mesh, i) - old_begin), each);
}

static void put_corners(const struct row *row, const struct ply_column *column) {
    const struct faces *faces = mesh_faces(row->job->mesh);
    put_count(row, column, face_size(faces, row->index));
    for (uint32_t i = face_begin(faces, row->index); i < faces->ends.items[row->index]; i++)
        put_exact(row, column->property.type, group_at(row->job->mesh, &row->job->mesh->split, i));
}

/* Of the vertices that a split made of one, this takes the first. */
static void put_vertex_numbers(const struct row *row, const struct ply_column *column) {
    const struct mesh *mesh = row->job->mesh;
    size_t count = row->fields[column->from].count;
    put_count(row, column, count);
    for (size_t i = 0; i < count; i++) {
        double vertex = ply_item(row->job->table->source, row->fields, column->from, i);
        if (vertex >= 0 && vertex < (double)mesh->read_vertices)
            vertex = first_group(&mesh->split, vertex_target(mesh, (size_t)vertex));
        put_exact(row, column->property.type, vertex);
    }
}

static void put_column(const struct row *row, const struct ply_column *column) {
    const struct mesh *mesh = row->job->mesh;
    enum ply_role role = column->property.role;
    enum ply_type type = column->property.type;
    if (column->copied) {
        copy_field(row, column);
    } else if (role == PLY_OTHER) {
        put_value(row, type, row->splat[column->splat_value] + 0.0);
    } else if (role <= PLY_Z) {
        put_coordinate_value(row, type, mesh->positions.items[row->use.vertex].at[role - PLY_X]);
    } else if (role <= PLY_NZ) {
        put_value(row, type, normal_of(row).at[role - PLY_NX]);
    } else if (role <= PLY_V) {
        uint32_t texcoord = row->job->plan->texcoord_of[row->index];
        put_value(row, type, attribute_value(&mesh->texcoords, texcoord).at[role - PLY_U]);
    } else if (role <= PLY_ALPHA) {
        double part = mesh->colours.items[row->origin].at[role - PLY_RED];
        put_value(row, type, round(clamp_to_unit(part) * UINT8_MAX));
    } else if (role == PLY_CORNERS) {
        put_corners(row, column);
    } else if (role == PLY_VERTEX_NUMBER) {
        put_vertex_numbers(row, column);
    } else {
        put_corner_list(row, column);
    }
}

/* A split vertex takes the source's row of one of its own corners, which has its normal and its
 * texture coordinates even after a weld. */
static void load_vertex(struct row *row) {
    const struct mesh *mesh = row->job->mesh;
    const struct ply_element *source = row->job->table->source;
    row->use = ply_vertex_of_row(mesh, row->index);
    row->origin = source && row->use.corner != NO_INDEX
                      ? mesh->read.corners.items[corner_origin(mesh, row->use.corner)]
                      : vertex_origin(mesh, row->use.vertex);
    if (source) {
        ply_split_row(source, row->origin, row->fields);
        ply_transform_splat(&row->job->plan->splats, mesh, source, row->fields, row->splat);
    }
}

static void load_row(struct row *row) {
    const struct ply_table *table = row->job->table;
    if (table->subject == PLY_ABOUT_VERTICES) {
        load_vertex(row);
        return;
    }
    row->origin =
        table->subject == PLY_ABOUT_FACES ? face_origin(row->job->mesh, row->index) : row->index;
    if (table->source)
        ply_split_row(table->source, row->origin, row->fields);
}

static int format_rows(const void *arg, struct piece *piece) {
    const struct table_job *job = arg;
    const struct ply_table *table = job->table;
    struct row row = {.job = job,
                      .out = &piece->out,
                      .is_text = job->encoding == ENCODING_TEXT,
                      .swap = ply_needs_swap(job->encoding)};
    for (row.index = piece->begin; row.index < piece->end; row.index++) {
        load_row(&row);
        for (size_t i = 0; i < table->columns.count; i++)
            put_column(&row, &table->columns.items[i]);
        if (row.is_text && piece->out.count > 0)
            piece->out.items[piece->out.count - 1] = '\n';
    }
    return 0;
}

int ply_write(struct writer *writer, const struct mesh *mesh, const struct ply_file *file) {
    struct ply_plan plan = {0};
    int status = ply_make_plan(writer, mesh, file, &plan);
    if (!status)
        status = ply_write_header(writer, &plan, file);
    for (size_t i = 0; i < plan.tables.count && !status; i++) {
        struct table_job job = {mesh, &plan, &plan.tables.items[i], writer->encoding};
        status = emit_items(writer, job.table->count, 16 + 8 * job.table->columns.count,
                            format_rows, &job);
    }
    ply_free_plan(&plan);
    return status;
}
