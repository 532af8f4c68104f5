/* The writing pipeline, and what the writers of all formats share. */
#include "mesh/io/emit.h"

void put_coordinate(struct bytes *out, const struct mesh *mesh, double value) {
    (mesh->single_precision ? put_compact : put_double)(out, value);
}

void put_position(struct bytes *out, const struct mesh *mesh, vec3 position) {
    for (int axis = 0; axis < 3; axis++) {
        put_char(out, ' ');
        put_coordinate(out, mesh, position.at[axis]);
    }
}

void put_values(struct bytes *out, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        put_char(out, ' ');
        put_compact(out, values[i]);
    }
}

static int write_bytes(const struct writer *writer, const struct bytes *bytes) {
    if (bytes->failed)
        return BOBBIN_NO_MEMORY;
    return bytes->count ? writer->write(writer->user, bytes->items, bytes->count) : 0;
}

int emit_bytes(struct writer *writer, struct bytes *bytes) {
    int status = write_bytes(writer, bytes);
    free(bytes->items);
    *bytes = (struct bytes){0};
    return status;
}

struct emission {
    struct writer *writer;
    format_fn format;
    const void *arg;
    size_t next, count, per_piece;
    struct piece *ring; /* one piece more than can be in flight, taken in turn */
    size_t ring_size, turn;
};

static int cut_stage(void *arg, void **item) {
    struct emission *emission = arg;
    size_t left = emission->count - emission->next;
    if (left == 0)
        return BOBBIN_CLOSED;
    struct piece *piece = &emission->ring[emission->turn++ % emission->ring_size];
    piece->begin = emission->next;
    emission->next += left < emission->per_piece ? left : emission->per_piece;
    piece->end = emission->next;
    piece->out.count = 0;
    *item = piece;
    return 0;
}

static int format_stage(void *arg, void *item) {
    const struct emission *emission = arg;
    struct piece *piece = item;
    piece->status = emission->format(emission->arg, piece);
    return 0;
}

static int write_stage(void *arg, void *item) {
    const struct emission *emission = arg;
    const struct piece *piece = item;
    if (piece->status == MESH_REFUSED)
        emission->writer->work->fault = piece->fault;
    return piece->status ? piece->status : write_bytes(emission->writer, &piece->out);
}

int emit_items(struct writer *writer, size_t count, size_t item_size, format_fn format,
               const void *arg) {
    bobbin_stages stages = {.read = cut_stage,
                            .transform = format_stage,
                            .write = write_stage,
                            .window = work_window(writer->work)};
    size_t per_piece = writer->work->chunk_size / item_size;
    struct emission emission = {.writer = writer,
                                .format = format,
                                .arg = arg,
                                .count = count,
                                .per_piece = per_piece ? per_piece : 1,
                                .ring = calloc(stages.window + 1, sizeof *emission.ring),
                                .ring_size = stages.window + 1};
    if (!emission.ring)
        return BOBBIN_NO_MEMORY;
    int status = bobbin_pipeline(writer->work->pool, &stages, &emission);
    for (size_t i = 0; i < emission.ring_size; i++) {
        free(emission.ring[i].out.items);
        free(emission.ring[i].scratch.items);
    }
    free(emission.ring);
    return status;
}

int survey_triangles(const struct mesh *mesh, size_t *triangles, struct note *losses) {
    bool *used = calloc(mesh->positions.count + 1, sizeof *used);
    if (!used)
        return BOBBIN_NO_MEMORY;
    const struct faces *faces = mesh_faces(mesh);
    for (size_t face = 0; face < faces->ends.count; face++) {
        if (face_size(faces, face) < 3)
            continue;
        ++*triangles;
        for (uint32_t i = face_begin(faces, face); i < faces->ends.items[face]; i++)
            used[faces->corners.items[i]] = true;
    }
    if (*triangles < faces->ends.count)
        note_add(losses, "lines and points");
    if (*triangles > 0 && memchr(used, false, mesh->positions.count))
        note_add(losses, "vertices that are in no face");
    free(used);
    return 0;
}

void note_third_texcoords(const struct mesh *mesh, struct note *losses) {
    for (size_t i = 0; i < mesh->texcoords.values.count; i++)
        if (mesh->texcoords.values.items[i].at[2] != 0) {
            note_add(losses, "the third texture coordinate");
            return;
        }
}
