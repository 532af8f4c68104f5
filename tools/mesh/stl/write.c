/* Writes STL. From an STL file it keeps the header or the names, the normals and the words. */
#include "common/portable.h"
#include "mesh/geometry/edit.h"
#include "mesh/geometry/measure.h"
#include "mesh/io/text.h"
#include "mesh/stl/stl.h"

enum { ASCII_FACET_SIZE = 256 };

struct facets {
    const struct mesh *mesh;
    const struct stl_file *file;
    size_t first;
};

static vec3 facet_normal(const struct facets *job, size_t face) {
    const struct mesh *mesh = job->mesh;
    if (job->file->normals.count > 0 && !mesh->new_normals)
        return mesh_map_normal(mesh, job->file->normals.items[face_origin(mesh, face)]);
    return vec3_to_floats(vec3_unit(face_area_vector(mesh, face)));
}

static vec3 facet_vertex(const struct mesh *mesh, size_t face, uint32_t corner) {
    const struct faces *faces = mesh_faces(mesh);
    return mesh->positions.items[faces->corners.items[face_begin(faces, face) + corner]];
}

static char *store_vector(char *at, vec3 vector) {
    for (int axis = 0; axis < 3; axis++) {
        float value = (float)vector.at[axis];
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        bits = little_endian_32(bits);
        at = append_bytes(at, &bits, sizeof bits);
    }
    return at;
}

static int format_binary(const void *arg, struct piece *piece) {
    const struct facets *job = arg;
    const struct stl_file *file = job->file;
    for (size_t face = piece->begin; face < piece->end; face++) {
        if (face_size(mesh_faces(job->mesh), face) < 3)
            continue;
        char record[STL_FACET_SIZE], *at = store_vector(record, facet_normal(job, face));
        for (uint32_t corner = 0; corner < 3; corner++)
            at = store_vector(at, facet_vertex(job->mesh, face, corner));
        uint16_t word = 0;
        if (file->attributes.count > 0)
            word = little_endian_16(file->attributes.items[face_origin(job->mesh, face)]);
        memcpy(at, &word, sizeof word);
        put_bytes(&piece->out, record, sizeof record);
    }
    return 0;
}

static int format_ascii(const void *arg, struct piece *piece) {
    const struct facets *job = arg;
    struct bytes *out = &piece->out;
    for (size_t face = job->first + piece->begin; face < job->first + piece->end; face++) {
        if (face_size(mesh_faces(job->mesh), face) < 3)
            continue;
        vec3 normal = facet_normal(job, face);
        put_text(out, "  facet normal");
        put_values(out, normal.at, 3);
        put_text(out, "\n    outer loop\n");
        for (uint32_t corner = 0; corner < 3; corner++) {
            put_text(out, "      vertex");
            put_position(out, job->mesh, facet_vertex(job->mesh, face, corner));
            put_char(out, '\n');
        }
        put_text(out, "    endloop\n  endfacet\n");
    }
    return 0;
}

/* The first solid's name, unless readers would then take the file for ASCII. */
static void name_header(char header[STL_HEADER_SIZE], const struct stl_file *file,
                        struct note *losses) {
    if (file->solids.count > 1)
        note_add(losses, "the division into solids");
    size_t size = file->solids.count ? file->solids.items[0].name_size : 0;
    if (size > STL_HEADER_SIZE ||
        (size >= 5 && is_keyword(file->names.items, file->names.items + 5, "solid")))
        size = 0;
    if (size > 0)
        memcpy(header, file->names.items, size);
    if (size < file->names.count)
        note_add(losses, "solid names");
}

static int write_binary(struct writer *writer, const struct facets *job, size_t count) {
    enum float_fit fit;
    int status = mesh_float_fit(writer->work, job->mesh, vec3_of(0, 0, 0), &fit);
    if (status)
        return status;
    if (fit == FLOAT_FIT_OVERFLOW)
        return refuse(&writer->work->fault, 0,
                      "a coordinate is too large for the floats of binary STL; use --ascii");
    if (fit == FLOAT_FIT_COARSE)
        note_add(losses_of(writer), "precision (use --center or --ascii to keep it)");
    char header[STL_HEADER_SIZE];
    memcpy(header, job->file->header, sizeof header);
    name_header(header, job->file, losses_of(writer));
    uint32_t stored = little_endian_32((uint32_t)count);
    struct bytes preamble = {0};
    put_bytes(&preamble, header, sizeof header);
    put_bytes(&preamble, (const char *)&stored, sizeof stored);
    status = emit_bytes(writer, &preamble);
    return status ? status
                  : emit_items(writer, mesh_faces(job->mesh)->ends.count, STL_FACET_SIZE,
                               format_binary, job);
}

static int emit_name(struct writer *writer, const char *keyword, const char *name, size_t size) {
    struct bytes line = {0};
    put_text(&line, keyword);
    put_text(&line, size ? " " : "");
    put_bytes(&line, name, size);
    put_char(&line, '\n');
    return emit_bytes(writer, &line);
}

static int write_solid(struct writer *writer, const struct facets *job, size_t end,
                       const char *name, size_t size) {
    int status = emit_name(writer, "solid", name, size);
    if (!status)
        status = emit_items(writer, end - job->first, ASCII_FACET_SIZE, format_ascii, job);
    return status ? status : emit_name(writer, "endsolid", name, size);
}

/* One solid, named by the text at the start of any binary header. */
static int write_unnamed(struct writer *writer, const struct facets *job) {
    const char *name = job->file->header, *limit = name + STL_HEADER_SIZE, *end = name;
    while (end < limit && *end >= ' ' && *end <= '~')
        end++;
    for (const char *rest = end; rest < limit; rest++)
        if (*rest != '\0' && !is_space(*rest)) {
            note_add(losses_of(writer), "part of the header");
            break;
        }
    if (end - name >= 6 && is_keyword(name, name + 6, "solid "))
        name += 6;
    while (end > name && end[-1] == ' ')
        end--;
    return write_solid(writer, job, mesh_faces(job->mesh)->ends.count, name, (size_t)(end - name));
}

static int write_ascii(struct writer *writer, struct facets job) {
    const struct stl_file *file = job.file;
    if (stl_has_attributes(file))
        note_add(losses_of(writer), "facet attributes");
    if (file->solids.count == 0)
        return write_unnamed(writer, &job);
    int status = 0;
    for (size_t i = 0; i < file->solids.count && !status; i++) {
        const struct stl_solid *solid = &file->solids.items[i];
        size_t end = mesh_first_face_from(
            job.mesh, i + 1 < file->solids.count ? solid[1].first_facet : SIZE_MAX);
        const char *name = solid->name_size ? file->names.items + solid->name : "";
        status = write_solid(writer, &job, end, name, solid->name_size);
        job.first = end;
    }
    return status;
}

int stl_write(struct writer *writer, const struct mesh *mesh, const struct stl_file *file) {
    size_t triangles = 0;
    int status = survey_triangles(mesh, &triangles, losses_of(writer));
    if (status)
        return status;
    if (triangles == 0 && mesh->positions.count > 0)
        return refuse(&writer->work->fault, 0, "it has no faces, and STL can hold nothing else");
    if (file->has_trailer)
        note_add(losses_of(writer), "the data after the last facet");
    struct facets job = {.mesh = mesh, .file = file};
    return writer->encoding == ENCODING_TEXT ? write_ascii(writer, job)
                                             : write_binary(writer, &job, triangles);
}
