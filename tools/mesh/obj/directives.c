/* The lines of OBJ that are neither vertices nor faces: materials, smoothing groups and ZBrush's
 * colours. Chunks record them, and they are applied once the whole file is read. */
#include "mesh/geometry/colours.h"
#include "mesh/obj/parse.h"
#include "mesh/obj/syntax.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

const char *obj_scan_paint(const char *line) {
    if (!is_keyword(line, line + strlen("#mrgb"), "#mrgb") || !is_blank(line[strlen("#mrgb")]))
        return NULL;
    const char *first = skip_blanks(line + strlen("#mrgb")), *at = first;
    for (size_t digits; (digits = strspn(at, HEX_DIGITS)) > 0; at = skip_blanks(at + digits))
        if (digits % OBJ_PAINT_DIGITS != 0)
            return NULL;
    return at > first && is_line_end(*at) ? first : NULL;
}

static bool record(struct obj_chunk *self, enum obj_directive_kind kind, const char *argument) {
    if (!self->keep_directives)
        return true;
    struct obj_directives *directives = &self->directives;
    struct obj_directive directive = {.kind = kind,
                                      .offset = chunk_offset_of(&self->chunk, argument),
                                      .vertices = self->counts.tables[OBJ_POSITIONS],
                                      .faces = self->counts.faces,
                                      .text = directives->texts.count};
    put_span(&directives->texts, argument, find_argument_end(argument));
    put_char(&directives->texts, '\0');
    return !directives->texts.failed && array_push(&directives->list, directive);
}

bool obj_note_directive(struct obj_chunk *self, const char *at) {
    static const struct {
        const char *keyword;
        enum obj_feature feature;
        enum obj_directive_kind kind; /* for materials and smoothing */
    } known[] = {{"g", OBJ_HAS_GROUPS, 0},
                 {"o", OBJ_HAS_GROUPS, 0},
                 {"s", OBJ_HAS_SMOOTHING, OBJ_SMOOTHING},
                 {"usemtl", OBJ_HAS_MATERIALS, OBJ_USEMTL},
                 {"mtllib", OBJ_HAS_MATERIALS, OBJ_MTLLIB},
                 {"curv", OBJ_HAS_FREE_FORM, 0},
                 {"surf", OBJ_HAS_FREE_FORM, 0}};
    if (*at == '#') {
        const char *paint = obj_scan_paint(at);
        self->features |= paint ? OBJ_HAS_COLOURS : OBJ_HAS_COMMENTS;
        return !paint || record(self, OBJ_PAINT, paint);
    }
    const char *end = skip_word(at);
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (is_keyword(at, end, known[i].keyword)) {
            self->features |= known[i].feature;
            return !(known[i].feature & (OBJ_HAS_SMOOTHING | OBJ_HAS_MATERIALS)) ||
                   record(self, known[i].kind, skip_blanks(end));
        }
    self->features |= OBJ_HAS_UNKNOWN;
    return true;
}

bool obj_append_directives(struct obj_file *file, const struct obj_chunk *chunk) {
    struct obj_directives *all = &file->directives;
    for (size_t i = 0; i < chunk->directives.list.count; i++) {
        struct obj_directive directive = chunk->directives.list.items[i];
        directive.vertices += file->total.tables[OBJ_POSITIONS];
        directive.faces += file->total.faces;
        directive.text += all->texts.count;
        if (!array_push(&all->list, directive))
            return false;
    }
    return array_append(&all->texts, &chunk->directives.texts);
}

static const char *text_of(const struct obj_file *file, const struct obj_directive *directive) {
    return file->directives.texts.items + directive->text;
}

typedef uint32_t (*face_value_fn)(const char *text, const struct materials *materials);

/* Gives each face the value of the last directive of that kind before it, or else `value`.
 * `values` stays empty if there is no such directive. */
static int spread(const struct obj_file *file, enum obj_directive_kind kind, face_value_fn value_of,
                  const struct materials *materials, uint32_t value, index_array *values) {
    for (size_t i = 0; i < file->directives.list.count; i++) {
        const struct obj_directive *directive = &file->directives.list.items[i];
        if (directive->kind != kind)
            continue;
        if (!array_reserve(values, file->total.faces - values->count))
            return BOBBIN_NO_MEMORY;
        while (values->count < directive->faces)
            values->items[values->count++] = value;
        value = value_of(text_of(file, directive), materials);
    }
    while (values->items && values->count < file->total.faces)
        values->items[values->count++] = value;
    return 0;
}

/* "off" is 0, and some programs write "on". */
static uint32_t smoothing_group(const char *text, const struct materials *materials) {
    (void)materials;
    return is_named(text, "on") ? 1 : (uint32_t)strtoul(text, NULL, 10);
}

static size_t count_colours(const char *text) {
    size_t digits = 0;
    for (; *text; text++)
        digits += !is_blank(*text);
    return digits / OBJ_PAINT_DIGITS;
}

/* Of the "#MRGB" lines from directive `first` on that have no vertex between them. */
static size_t count_block(const struct obj_file *file, size_t first) {
    const struct obj_directive *list = file->directives.list.items;
    size_t count = 0;
    for (size_t i = first;
         i < file->directives.list.count && list[i].vertices == list[first].vertices; i++)
        count += list[i].kind == OBJ_PAINT ? count_colours(text_of(file, &list[i])) : 0;
    return count;
}

/* Returns the vertex after the line's last. */
static size_t paint_line(struct obj_file *file, const char *text, size_t vertex,
                         struct mesh *mesh) {
    for (; *text; text = skip_blanks(text + OBJ_PAINT_DIGITS), vertex++) {
        if (vertex >= mesh->colours.count)
            continue;
        char digits[OBJ_PAINT_DIGITS + 1] = "";
        unsigned long value = strtoul(memcpy(digits, text, OBJ_PAINT_DIGITS), NULL, 16);
        file->features |= value >> 24 != UINT8_MAX ? OBJ_HAS_MASKS : 0;
        for (int part = 0; part < 3; part++)
            mesh->colours.items[vertex].at[part] = (uint8_t)(value >> (16 - 8 * part)) / 255.0;
    }
    return vertex;
}

/* Colours go to the vertices in order. But objects without colours may come first, so a block that
 * follows faces belongs to the last vertices before it. */
static void paint(struct obj_file *file, struct mesh *mesh) {
    size_t next = 0, block = SIZE_MAX;
    for (size_t i = 0; i < file->directives.list.count; i++) {
        struct obj_directive *directive = &file->directives.list.items[i];
        if (directive->kind != OBJ_PAINT)
            continue;
        if (directive->vertices != block && directive->faces > 0) {
            size_t count = count_block(file, i);
            next = next + count < directive->vertices ? directive->vertices - count : next;
        }
        block = directive->vertices;
        directive->first_painted = next;
        next = paint_line(file, text_of(file, directive), next, mesh);
    }
}

int obj_apply_directives(struct obj_file *file, enum keep keep, struct mesh *mesh) {
    if (keep & KEEP_ATTRIBUTES && file->features & OBJ_HAS_COLOURS &&
        !obj_pad_colours(mesh, mesh->positions.count))
        return BOBBIN_NO_MEMORY;
    mesh_normalise_colours(mesh, COLOUR_DEPTH_UNKNOWN, COLOUR_DEPTH_UNKNOWN);
    paint(file, mesh);
    return spread(file, OBJ_SMOOTHING, smoothing_group, NULL, 0, &mesh->smoothing_groups);
}

int obj_list_materials(const struct obj_file *file, struct mesh *mesh,
                       struct materials *materials) {
    for (size_t i = 0; i < file->directives.list.count; i++) {
        const struct obj_directive *directive = &file->directives.list.items[i];
        const char *text = text_of(file, directive);
        if (*text && directive->kind == OBJ_MTLLIB && !strings_add(&materials->libraries, text))
            return BOBBIN_NO_MEMORY;
        if (*text && directive->kind == OBJ_USEMTL && !strings_add(&materials->names, text))
            return BOBBIN_NO_MEMORY;
    }
    strings_sort_unique(&materials->names);
    return spread(file, OBJ_USEMTL, materials_find, materials, NO_INDEX, &mesh->materials);
}
