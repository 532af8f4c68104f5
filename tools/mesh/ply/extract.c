/* Takes the mesh out of a PLY file's rows, checking each coordinate and index. */
#include "mesh/geometry/colours.h"
#include "mesh/ply/rows.h"

struct extraction {
    struct work *work;
    const struct ply_file *file;
    const struct ply_element *element;
    struct mesh *mesh;
};

/* Until `locate` has seen it, a fault's `line` is the number of a row, from 1. */
static int locate(struct work *work, const struct source *source, const struct ply_element *element,
                  int status) {
    if (status != MESH_REFUSED)
        return status;
    struct fault found = work->fault;
    if (element->text_offsets.count > 0)
        return source_blame(work, source, element->text_offsets.items[found.line - 1]);
    return refuse(&work->fault, 0, "row %zu of '%.40s': %s", (size_t)found.line, element->name,
                  found.cause);
}

static colour colour_of(const struct ply_element *element, const struct ply_field *fields) {
    colour result = {{NAN, NAN, NAN, NAN}};
    for (enum ply_role role = PLY_RED; role <= PLY_ALPHA && element->has[role]; role++) {
        double value = ply_item(element, fields, element->place[role], 0);
        bool is_signed_byte = element->properties.items[element->place[role]].type == PLY_CHAR;
        result.at[role - PLY_RED] = is_signed_byte && value < 0 ? value + 256 : value;
    }
    return result;
}

static enum colour_depth depth_of(const struct ply_element *element, enum ply_role first,
                                  enum ply_role last) {
    enum colour_depth depth = COLOUR_DEPTH_INTEGER;
    for (enum ply_role role = first; role <= last && element->has[role]; role++) {
        enum ply_type type = element->properties.items[element->place[role]].type;
        if (!ply_is_integer(type))
            return COLOUR_DEPTH_UNKNOWN;
        depth = type == PLY_USHORT ? COLOUR_DEPTH_16_BITS : depth;
    }
    return depth;
}

static int extract_vertices(const void *arg, size_t begin, size_t end, struct fault *fault) {
    const struct extraction *job = arg;
    const struct ply_element *element = job->element;
    struct mesh *mesh = job->mesh;
    struct ply_field fields[PLY_PROPERTY_LIMIT];
    for (size_t row = begin; row < end; row++) {
        ply_split_row(element, row, fields);
        mesh->positions.items[row] = ply_vector(element, fields, PLY_X, 3);
        if (!vec3_is_finite(mesh->positions.items[row]) &&
            !work_tolerate(job->work, FLAW_NOT_FINITE))
            return refuse(fault, row + 1, "a coordinate is not a number");
        if (mesh->normals.values.count > 0)
            mesh->normals.values.items[row] = ply_vector(element, fields, PLY_NX, 3);
        if (mesh->texcoords.values.count > 0)
            mesh->texcoords.values.items[row] = ply_vector(element, fields, PLY_U, 2);
        if (mesh->colours.count > 0)
            mesh->colours.items[row] = colour_of(element, fields);
    }
    return 0;
}

static int count_corners(const void *arg, size_t begin, size_t end, struct fault *fault) {
    (void)fault;
    const struct extraction *job = arg;
    struct ply_field fields[PLY_PROPERTY_LIMIT];
    for (size_t row = begin; row < end; row++) {
        ply_split_row(job->element, row, fields);
        job->mesh->read.ends.items[row] = (uint32_t)fields[job->element->place[PLY_CORNERS]].count;
    }
    return 0;
}

static void extract_corner_texcoords(const struct extraction *job, const struct ply_field *fields,
                                     uint32_t first, size_t size) {
    struct attribute *texcoords = &job->mesh->texcoords;
    size_t place = job->element->place[PLY_CORNER_TEXCOORDS];
    bool present = fields[place].count == 2 * size;
    for (uint32_t i = 0; i < size; i++) {
        vec3 *value = &texcoords->values.items[first + i];
        *value = vec3_of(0, 0, 0);
        for (size_t part = 0; part < 2 && present; part++)
            value->at[part] = ply_item(job->element, fields, place, 2 * (size_t)i + part);
        texcoords->of_corner.items[first + i] = present ? first + i : NO_INDEX;
    }
}

static int extract_faces(const void *arg, size_t begin, size_t end, struct fault *fault) {
    const struct extraction *job = arg;
    struct mesh *mesh = job->mesh;
    size_t place = job->element->place[PLY_CORNERS];
    double vertices = (double)mesh->positions.count;
    struct ply_field fields[PLY_PROPERTY_LIMIT];
    for (size_t row = begin; row < end; row++) {
        ply_split_row(job->element, row, fields);
        uint32_t first = face_begin(&mesh->read, row), size = face_size(&mesh->read, row);
        for (size_t i = 0; i < size; i++) {
            double vertex = ply_item(job->element, fields, place, i);
            if (!(vertex >= 0 && vertex < vertices) || (uint32_t)vertex != vertex)
                return refuse(fault, row + 1,
                              "index %.15g is out of range: the file has %zu vertices, from 0",
                              vertex, mesh->positions.count);
            mesh->read.corners.items[first + i] = (uint32_t)vertex;
        }
        if (mesh->texcoords.of_corner.count > 0)
            extract_corner_texcoords(job, fields, first, size);
    }
    return 0;
}

static int take_vertices(struct work *work, const struct source *source, struct extraction job,
                         bool attributes) {
    size_t count = job.element->count;
    const bool *has = job.element->has;
    struct mesh *mesh = job.mesh;
    if (!array_resize(&mesh->positions, count) ||
        (attributes && has[PLY_NX] && !array_resize(&mesh->normals.values, count)) ||
        (attributes && has[PLY_U] && !array_resize(&mesh->texcoords.values, count)) ||
        (attributes && has[PLY_RED] && !array_resize(&mesh->colours, count)))
        return BOBBIN_NO_MEMORY;
    mesh->has_alpha = has[PLY_ALPHA];
    mesh->single_precision = true;
    for (enum ply_role role = PLY_X; role <= PLY_Z; role++)
        mesh->single_precision &=
            job.element->properties.items[job.element->place[role]].stored == PLY_FLOAT;
    int status = work_for_each(work, count, extract_vertices, &job);
    if (!status)
        mesh_normalise_colours(mesh, depth_of(job.element, PLY_RED, PLY_BLUE),
                               depth_of(job.element, PLY_ALPHA, PLY_ALPHA));
    return locate(work, source, job.element, status);
}

static int take_faces(struct work *work, const struct source *source, struct extraction job,
                      bool attributes) {
    size_t count = job.element->count, corners = 0;
    struct mesh *mesh = job.mesh;
    if (!array_resize(&mesh->read.ends, count))
        return BOBBIN_NO_MEMORY;
    int status = work_for_each(work, count, count_corners, &job);
    if (status)
        return status;
    for (size_t face = 0; face < count; face++) {
        corners += mesh->read.ends.items[face];
        if (corners > MESH_LIMIT || count > MESH_LIMIT)
            return refuse(&work->fault, 0, "more than %u corners", MESH_LIMIT);
        mesh->read.ends.items[face] = (uint32_t)corners;
    }
    if (!array_resize(&mesh->read.corners, corners))
        return BOBBIN_NO_MEMORY;
    if (attributes && job.element->has[PLY_CORNER_TEXCOORDS] && !job.file->vertices->has[PLY_U] &&
        !(array_resize(&mesh->texcoords.values, corners) &&
          array_resize(&mesh->texcoords.of_corner, corners)))
        return BOBBIN_NO_MEMORY;
    return locate(work, source, job.element, work_for_each(work, count, extract_faces, &job));
}

int ply_extract(struct work *work, const struct source *source, const struct ply_file *file,
                enum keep keep, struct mesh *mesh) {
    bool attributes = keep & KEEP_ATTRIBUTES;
    int status = take_vertices(work, source, (struct extraction){work, file, file->vertices, mesh},
                               attributes);
    if (status || !file->faces)
        return status;
    return take_faces(work, source, (struct extraction){work, file, file->faces, mesh}, attributes);
}
