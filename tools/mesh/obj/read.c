/* Joins the parsed chunks of an OBJ file into a mesh, and checks its indices. */
#include "mesh/obj/parse.h"
#include "mesh/obj/syntax.h"

struct reading {
    struct work *work;
    const struct source *source;
    enum keep keep;
    struct mesh *mesh;
    struct obj_file *file;
};

static int parse(void *arg, struct chunk *chunk) {
    const struct reading *reading = arg;
    struct obj_chunk *self = (struct obj_chunk *)chunk;
    self->work = reading->work;
    self->keep_attributes = reading->keep & KEEP_ATTRIBUTES;
    self->keep_directives = reading->keep != KEEP_GEOMETRY;
    return obj_parse(self);
}

static void release(struct chunk *chunk) {
    struct obj_chunk *self = (struct obj_chunk *)chunk;
    mesh_free(&self->part);
    free(self->directives.list.items);
    free(self->directives.texts.items);
    for (enum obj_table table = 0; table < OBJ_TABLES; table++)
        free(self->relative[table].items);
}

static bool append_attribute(struct attribute *attribute, const struct attribute *more) {
    return array_append(&attribute->values, &more->values) &&
           array_append(&attribute->of_corner, &more->of_corner);
}

static bool append_part(struct mesh *mesh, const struct mesh *part) {
    mesh->has_alpha |= part->has_alpha;
    if (part->colours.count > 0 && !(obj_pad_colours(mesh, mesh->positions.count) &&
                                     array_append(&mesh->colours, &part->colours)))
        return false;
    return array_append(&mesh->positions, &part->positions) &&
           faces_append(&mesh->read, &part->read) &&
           append_attribute(&mesh->texcoords, &part->texcoords) &&
           append_attribute(&mesh->normals, &part->normals);
}

static const char *first_newline(const struct chunk *chunk) {
    const char *at = find_line_end(chunk->text.items);
    return *at == '\n' ? "\n" : at[1] == '\n' && at + 1 < chunk_end(chunk) ? "\r\n" : "\r";
}

static int merge(void *arg, struct chunk *chunk) {
    const struct reading *reading = arg;
    struct obj_chunk *self = (struct obj_chunk *)chunk;
    /* Of a damaged file, a trial reading asks whether it had begun any vertices. */
    if (chunk->status)
        return array_append(&reading->mesh->positions, &self->part.positions) ? 0
                                                                              : BOBBIN_NO_MEMORY;
    struct obj_file *file = reading->file;
    if (!obj_append_directives(file, self))
        return BOBBIN_NO_MEMORY;
    struct obj_stretch stretch = {chunk->offset, chunk->text.count, file->total, {0}, {0}};
    bool too_many = reading->mesh->read.corners.count + self->part.read.corners.count > MESH_LIMIT;
    for (enum obj_table table = 0; table < OBJ_TABLES; table++) {
        uint32_t *indices = obj_indices(&self->part, table)->items;
        for (size_t i = 0; i < self->relative[table].count; i++)
            indices[self->relative[table].items[i]] += (uint32_t)stretch.before.tables[table];
        stretch.highest[table] = self->highest[table];
        stretch.deepest[table] = self->deepest[table];
        file->total.tables[table] += self->counts.tables[table];
        too_many |= file->total.tables[table] > MESH_LIMIT;
    }
    if (too_many)
        return refuse(&reading->work->fault, 0, "more than %u vertices or corners", MESH_LIMIT);
    if (!file->newline)
        file->newline = first_newline(chunk);
    file->total.faces += self->counts.faces;
    file->features |= self->features;
    file->needs_repair |= self->has_short_faces;
    bool stored = array_push(&file->stretches, stretch) && append_part(reading->mesh, &self->part);
    return stored ? 0 : BOBBIN_NO_MEMORY;
}

static bool describe_bad_index(const struct reading *reading, const char *word,
                               struct obj_corner corner, const struct obj_counts *so_far) {
    static const char *const names[] = {"vertices", "texture coordinates", "normals"};
    const struct obj_counts *total = &reading->file->total;
    struct fault *fault = &reading->work->fault;
    for (enum obj_table table = 0; table < (reading->work->strict ? OBJ_TABLES : 1); table++) {
        int64_t index = corner.index[table];
        size_t count = (index < 0 ? so_far : total)->tables[table];
        if (obj_is_in_range(index, so_far->tables[table], total->tables[table]))
            continue;
        char quote[QUOTE_SIZE];
        fault_describe(fault, 0, "an index in '%s' is out of range: the file has %zu %s%s",
                       quote_word(quote, word), count, names[table],
                       index < 0                ? " so far"
                       : index == OBJ_BAD_INDEX ? ", which count from 1"
                                                : "");
        return true;
    }
    return false;
}

static const char *find_bad_index(const struct reading *reading, const struct bytes *text,
                                  struct obj_counts so_far) {
    for (const char *at = text->items; at < text->items + text->count;) {
        enum obj_statement statement = obj_scan_keyword(&at);
        if (statement <= OBJ_VN)
            so_far.tables[statement]++;
        while (statement == OBJ_FACE || statement == OBJ_LINE) {
            struct obj_corner corner;
            const char *word = obj_skip_gap(at), *end = obj_scan_corner(word, &corner);
            if (!end)
                break;
            if (describe_bad_index(reading, word, corner, &so_far))
                return word;
            at = end;
        }
        at = pass_line_end(find_line_end(at));
    }
    return NULL;
}

static int refuse_stretch(const struct reading *reading, const struct obj_stretch *stretch) {
    struct work *work = reading->work;
    struct bytes text = {0};
    int status = load_text(reading->source, stretch->offset, stretch->size, &text, &work->fault);
    if (!status) {
        const char *bad = find_bad_index(reading, &text, stretch->before);
        status =
            bad ? source_blame(work, reading->source, stretch->offset + (size_t)(bad - text.items))
                : source_refuse_changed(&work->fault);
    }
    free(text.items);
    return status;
}

/* A face with one bad index into a table loses them all: few readers take a face with some. */
static void drop_bad_indices(const struct faces *faces, struct attribute *attribute) {
    uint32_t *indices = attribute->of_corner.items;
    for (size_t face = 0; attribute->of_corner.count > 0 && face < faces->ends.count; face++) {
        uint32_t begin = face_begin(faces, face), end = faces->ends.items[face], i = begin;
        while (i < end && indices[i] < attribute->values.count)
            i++;
        if (i < end)
            memset(indices + begin, 0xff, (end - begin) * sizeof *indices);
    }
}

static int check_indices(const struct reading *reading) {
    struct obj_file *file = reading->file;
    struct work *work = reading->work;
    for (size_t i = 0; i < file->stretches.count; i++) {
        const struct obj_stretch *stretch = &file->stretches.items[i];
        for (enum obj_table table = 0; table < OBJ_TABLES; table++) {
            if (stretch->highest[table] <= (int64_t)file->total.tables[table] &&
                stretch->deepest[table] <= (int64_t)stretch->before.tables[table])
                continue;
            enum flaw flaw = table == OBJ_NORMALS ? FLAW_NORMAL_INDEX : FLAW_TEXCOORD_INDEX;
            if (table == OBJ_POSITIONS || !work_tolerate(work, flaw))
                return refuse_stretch(reading, stretch);
            file->needs_repair = true;
        }
    }
    if (work_has_flaw(work, FLAW_TEXCOORD_INDEX))
        drop_bad_indices(&reading->mesh->read, &reading->mesh->texcoords);
    if (work_has_flaw(work, FLAW_NORMAL_INDEX))
        drop_bad_indices(&reading->mesh->read, &reading->mesh->normals);
    return 0;
}

int obj_read(struct work *work, const struct source *source, enum keep keep, struct mesh *mesh,
             struct obj_file *file) {
    static const struct chunk_reader reader = {sizeof(struct obj_chunk), parse, merge, release};
    struct reading reading = {work, source, keep, mesh, file};
    int status = read_chunks(work, source, source->begin, &reader, &reading);
    if (!status)
        status = check_indices(&reading);
    if (status)
        return status;
    if (mesh->positions.count == 0 && file->features & OBJ_HAS_UNKNOWN)
        return refuse(&work->fault, 0, "not an OBJ, STL or PLY file: it is text without vertices");
    file->features |= file->total.tables[OBJ_TEXCOORDS] ? OBJ_HAS_TEXCOORDS : 0;
    file->features |= file->total.tables[OBJ_NORMALS] ? OBJ_HAS_NORMALS : 0;
    return obj_apply_directives(file, keep, mesh);
}

void obj_free(struct obj_file *file) {
    free(file->stretches.items);
    free(file->directives.list.items);
    free(file->directives.texts.items);
    *file = (struct obj_file){0};
}

void obj_list_losses(const struct obj_file *file, enum keep keep, struct note *losses) {
    /* In the order of enum obj_feature. */
    static const char *const names[] = {"texture coordinates",
                                        "vertex normals",
                                        "colours",
                                        "vertex weights",
                                        "lines and points",
                                        "curves and surfaces",
                                        "groups",
                                        "smoothing groups",
                                        "materials",
                                        "comments",
                                        "unknown data",
                                        "ZBrush masks"};
    unsigned lost = file->features;
    if (keep & KEEP_MATERIALS)
        lost &= ~(unsigned)OBJ_HAS_MATERIALS;
    if (keep & KEEP_ATTRIBUTES)
        lost &= ~(unsigned)(OBJ_HAS_TEXCOORDS | OBJ_HAS_NORMALS | OBJ_HAS_COLOURS);
    for (size_t bit = 0; bit < sizeof names / sizeof *names; bit++)
        if (lost >> bit & 1)
            note_add(losses, "%s", names[bit]);
}
