/* OBJ to OBJ: reads each chunk again and copies it, replacing only the words that an edit changed.
 * The file may have changed since it was parsed, so nothing that it says is trusted as an index. */
#include "mesh/geometry/edit.h"
#include "mesh/io/chunks.h"
#include "mesh/obj/syntax.h"

struct rewriting {
    const struct mesh *mesh;
    const struct obj_file *file;
    const struct source *source;
};

/* Each step returns where it stopped, or NULL if the text is not what was parsed. */
struct cursor {
    const struct mesh *mesh;
    const struct obj_file *file;
    const char *start; /* of the text, which lies at `offset` in the file */
    size_t offset;
    struct bytes *out;
    const char *copied; /* the text before this has been dealt with */
    const char *end;
    const char *line; /* the start of the statement's line */
    const char *newline;
    struct obj_counts seen; /* in the file, before the statement */
    size_t new_face;
    ARRAY_OF(struct obj_corner) corners;
    bool repaired; /* `corners` lost indices that were out of range */
};

/* Copies up to `begin`, and leaves out what lies from there to `end`. */
static void cut(struct cursor *cursor, const char *begin, const char *end) {
    put_span(cursor->out, cursor->copied, begin < cursor->end ? begin : cursor->end);
    cursor->copied = end < cursor->end ? end : cursor->end;
}

/* A comment at its end stays. */
static const char *remove_statement(struct cursor *cursor, const char *at) {
    while (!obj_ends_statement(*(at = obj_skip_gap(at))))
        for (at++; !obj_ends_word(at);)
            at++;
    cut(cursor, cursor->line, *at == '#' ? at : pass_line_end(at));
    return at;
}

struct triple {
    vec3 value;
    const char *begin[3], *end[3];
};

static bool scan_triple(const char *at, struct triple *triple) {
    for (int axis = 0; axis < 3 && at; axis++) {
        triple->begin[axis] = obj_skip_gap(at);
        at = triple->end[axis] = parse_any_real(triple->begin[axis], &triple->value.at[axis]);
    }
    return at != NULL;
}

static const char *replace_triple(struct cursor *cursor, const struct triple *old, vec3 value,
                                  bool as_floats) {
    for (int axis = 0; axis < 3; axis++) {
        if (value.at[axis] == old->value.at[axis] || isnan(value.at[axis]))
            continue;
        cut(cursor, old->begin[axis], old->end[axis]);
        (as_floats ? put_compact : put_double)(cursor->out, value.at[axis]);
    }
    return old->end[2];
}

static const char *replace_position(struct cursor *cursor, const struct triple *old,
                                    size_t vertex) {
    const struct mesh *mesh = cursor->mesh;
    return replace_triple(cursor, old, mesh->positions.items[vertex], mesh->single_precision);
}

/* With line ends between them, but none after the last. */
static void put_normals(struct cursor *cursor, size_t vertex) {
    const struct mesh *mesh = cursor->mesh;
    uint32_t end = first_group(&mesh->normal_groups, vertex + 1);
    for (uint32_t i = first_group(&mesh->normal_groups, vertex); i < end; i++) {
        put_text(cursor->out, "vn");
        for (int axis = 0; axis < 3; axis++) {
            put_char(cursor->out, ' ');
            put_float(cursor->out, (float)mesh->new_normals[i].at[axis]);
        }
        put_text(cursor->out, i + 1 < end ? cursor->newline : "");
    }
}

/* New normals are next to their vertex, so that a single one has its index, even a negative one.
 * They come second, unless they would then part a backslash from what that continues. */
static const char *replace_with_normals(struct cursor *cursor, const struct triple *old,
                                        size_t vertex) {
    const char *end = old->end[2];
    while (!obj_ends_statement(*(end = obj_skip_gap(end))))
        end++;
    end = find_line_end(end);
    if (follows_backslash(cursor->line, end)) {
        cut(cursor, cursor->line, cursor->line);
        put_normals(cursor, vertex);
        put_text(cursor->out, cursor->newline);
        replace_position(cursor, old, vertex);
    } else {
        replace_position(cursor, old, vertex);
        cut(cursor, end, end);
        put_text(cursor->out, cursor->newline);
        put_normals(cursor, vertex);
    }
    return end;
}

static const char *rewrite_vertex(struct cursor *cursor, const char *at) {
    const struct mesh *mesh = cursor->mesh;
    struct triple old;
    size_t origin = cursor->seen.tables[OBJ_POSITIONS]++;
    if (origin >= mesh->read_vertices || !scan_triple(at, &old))
        return NULL;
    size_t vertex = vertex_target(mesh, origin);
    if (vertex_origin(mesh, vertex) != origin)
        return remove_statement(cursor, at);
    return (mesh->new_normals ? replace_with_normals : replace_position)(cursor, &old, vertex);
}

static const char *rewrite_normal(struct cursor *cursor, const char *at) {
    cursor->seen.tables[OBJ_NORMALS]++;
    if (cursor->mesh->new_normals)
        return remove_statement(cursor, at);
    if (!cursor->mesh->normal_map.active)
        return at;
    struct triple old;
    if (!scan_triple(at, &old))
        return NULL;
    return replace_triple(cursor, &old, mesh_map_normal(cursor->mesh, old.value), false);
}

/* As the reader does, drops all of a statement's indices into a table if one is out of range. */
static void repair_corners(struct cursor *cursor, enum obj_table table) {
    bool is_bad = false;
    for (size_t i = 0; i < cursor->corners.count; i++)
        is_bad |= !obj_is_in_range(cursor->corners.items[i].index[table],
                                   cursor->seen.tables[table], cursor->file->total.tables[table]);
    for (size_t i = 0; is_bad && i < cursor->corners.count; i++)
        cursor->corners.items[i].index[table] = 0;
    cursor->repaired |= is_bad;
}

/* Reads a statement's corners, and renumbers their vertices. Returns the end of the last. */
static const char *scan_corners(struct cursor *cursor, const char *at) {
    const struct mesh *mesh = cursor->mesh;
    cursor->corners.count = 0;
    cursor->repaired = false;
    for (const char *word; !obj_ends_statement(*(word = obj_skip_gap(at)));) {
        struct obj_corner corner;
        at = obj_scan_corner(word, &corner);
        int64_t *index = &corner.index[OBJ_POSITIONS];
        int64_t origin = obj_resolve(*index, cursor->seen.tables[OBJ_POSITIONS]);
        if (!at || origin < 0 || origin >= (int64_t)mesh->read_vertices)
            return NULL;
        if (mesh->vertex_target || mesh->normal_groups.starts)
            *index = (int64_t)vertex_target(mesh, (size_t)origin) + 1;
        if (!array_push(&cursor->corners, corner)) {
            cursor->out->failed = true;
            return NULL;
        }
    }
    for (enum obj_table table = OBJ_TEXCOORDS; cursor->file->needs_repair && table < OBJ_TABLES;
         table++)
        repair_corners(cursor, table);
    return at;
}

static const char *rewrite_line(struct cursor *cursor, const char *at) {
    const struct mesh *mesh = cursor->mesh;
    bool edited = mesh->vertex_target || mesh->new_normals;
    const char *end = edited || cursor->file->needs_repair ? scan_corners(cursor, at) : at;
    if (!end || !(edited || cursor->repaired))
        return end;
    cut(cursor, at, end);
    for (size_t i = 0; i < cursor->corners.count; i++) {
        struct obj_corner corner = cursor->corners.items[i];
        int64_t vertex = corner.index[OBJ_POSITIONS];
        if (mesh->new_normals && corner.index[OBJ_NORMALS])
            corner.index[OBJ_NORMALS] =
                vertex < 0 ? vertex : first_group(&mesh->normal_groups, (size_t)vertex - 1) + 1;
        obj_put_corner(cursor->out, corner);
    }
    return end;
}

static bool next_face_is_from(const struct cursor *cursor, size_t origin) {
    return cursor->new_face < mesh_faces(cursor->mesh)->ends.count &&
           face_origin(cursor->mesh, cursor->new_face) == origin;
}

/* The first goes on the line of the face that they come from. */
static void put_faces_from(struct cursor *cursor, size_t origin) {
    const struct mesh *mesh = cursor->mesh;
    const struct faces *faces = mesh_faces(mesh);
    uint32_t first = face_begin(&mesh->read, origin);
    for (;;) {
        size_t face = cursor->new_face++;
        for (uint32_t i = face_begin(faces, face); i < faces->ends.items[face]; i++) {
            struct obj_corner corner = cursor->corners.items[corner_origin(mesh, i) - first];
            if (mesh->new_normals)
                corner.index[OBJ_NORMALS] = mesh->normal_groups.of_corner
                                                ? mesh->normal_groups.of_corner[i] + 1
                                                : corner.index[OBJ_POSITIONS];
            obj_put_corner(cursor->out, corner);
        }
        if (!next_face_is_from(cursor, origin))
            return;
        put_text(cursor->out, cursor->newline);
        put_char(cursor->out, 'f');
    }
}

static const char *rewrite_face(struct cursor *cursor, const char *at) {
    const struct mesh *mesh = cursor->mesh;
    bool edited = mesh->refaced || mesh->new_normals;
    if (!edited && !cursor->file->needs_repair)
        return at;
    const char *end = scan_corners(cursor, at);
    if (end && cursor->corners.count < 3 && cursor->file->needs_repair)
        return remove_statement(cursor, at);
    size_t origin = cursor->seen.faces++;
    if (!end || origin >= mesh->read.ends.count || cursor->corners.count < 3 ||
        cursor->corners.count != face_size(&mesh->read, origin))
        return NULL;
    if (!edited && !cursor->repaired) {
        cursor->new_face++;
        return end;
    }
    if (!next_face_is_from(cursor, origin))
        return remove_statement(cursor, at);
    cut(cursor, at, end);
    put_faces_from(cursor, origin);
    /* In a new order, the corners of a last line that is not ended could look cut off. */
    const char *rest = obj_skip_gap(end);
    if (rest == cursor->end) {
        cut(cursor, end, rest);
        put_text(cursor->out, cursor->newline);
    }
    return rest;
}

static int compare_offsets(const void *offset, const void *directive) {
    size_t left = *(const size_t *)offset;
    size_t right = ((const struct obj_directive *)directive)->offset;
    return (left > right) - (left < right);
}

/* Leaves out the "#MRGB" colours of the vertices that a weld removed. */
static const char *rewrite_paint(struct cursor *cursor, const char *line) {
    const struct mesh *mesh = cursor->mesh;
    const struct obj_directives *directives = &cursor->file->directives;
    const char *at = mesh->vertex_target ? obj_scan_paint(line) : NULL;
    if (!at || directives->list.count == 0)
        return line;
    size_t offset = cursor->offset + (size_t)(at - cursor->start), kept = 0;
    const struct obj_directive *directive =
        bsearch(&offset, directives->list.items, directives->list.count, sizeof *directive,
                compare_offsets);
    if (!directive)
        return NULL;
    const char *copied = cursor->copied;
    size_t written = cursor->out->count;
    for (size_t i = directive->first_painted; !is_line_end(*at); i++) {
        if (i < mesh->read_vertices && vertex_origin(mesh, vertex_target(mesh, i)) != i)
            cut(cursor, at, at + OBJ_PAINT_DIGITS);
        else
            kept++;
        at = skip_blanks(at + OBJ_PAINT_DIGITS);
    }
    if (kept == 0) {
        cursor->copied = copied;
        cursor->out->count = written;
        cut(cursor, cursor->line, pass_line_end(at));
    }
    return at;
}

static const char *rewrite_statement(struct cursor *cursor, const char *at) {
    cursor->line = at;
    switch (obj_scan_keyword(&at)) {
    case OBJ_V:
        return rewrite_vertex(cursor, at);
    case OBJ_VT:
        cursor->seen.tables[OBJ_TEXCOORDS]++;
        return at;
    case OBJ_VN:
        return rewrite_normal(cursor, at);
    case OBJ_FACE:
        return rewrite_face(cursor, at);
    case OBJ_LINE:
        return rewrite_line(cursor, at);
    default:
        return rewrite_paint(cursor, at);
    }
}

/* The C library searches faster than a loop, and most text has only one kind of line end. */
static const char *next_line(const struct cursor *cursor, const char *at, bool has_returns) {
    if (has_returns || at >= cursor->end)
        return pass_line_end(find_line_end(at));
    return (const char *)memchr(at, '\n', (size_t)(cursor->end - at) + 1) + 1; /* one is at `end` */
}

static int rewrite_stretch(const void *arg, struct piece *piece) {
    const struct rewriting *job = arg;
    const struct obj_stretch *stretch = &job->file->stretches.items[piece->begin];
    struct bytes *text = &piece->scratch;
    int status = load_text(job->source, stretch->offset, stretch->size, text, &piece->fault);
    if (status)
        return status;
    struct cursor cursor = {.mesh = job->mesh,
                            .file = job->file,
                            .start = text->items,
                            .offset = stretch->offset,
                            .out = &piece->out,
                            .copied = text->items,
                            .end = text->items + text->count,
                            .newline = job->file->newline,
                            .seen = stretch->before,
                            .new_face = mesh_first_face_from(job->mesh, stretch->before.faces)};
    bool has_returns = memchr(text->items, '\r', text->count) != NULL;
    const char *at = text->items;
    while (at < cursor.end && (at = rewrite_statement(&cursor, at)))
        at = next_line(&cursor, at, has_returns);
    cut(&cursor, cursor.end, cursor.end);
    free(cursor.corners.items);
    return at || piece->out.failed ? 0 : source_refuse_changed(&piece->fault);
}

int obj_rewrite(struct writer *writer, const struct mesh *mesh, const struct obj_file *file,
                const struct source *source) {
    struct work *work = writer->work;
    if (file->features & OBJ_HAS_FREE_FORM && (mesh->vertex_target || mesh->new_normals))
        return refuse(&work->fault, 0,
                      "--weld and --normals cannot renumber the points of curves and surfaces");
    struct rewriting job = {mesh, file, source};
    int status = emit_items(writer, file->stretches.count, SIZE_MAX, rewrite_stretch, &job);
    return status ? status : source_check_unchanged(source, &work->fault);
}
