/* The OBJ parser. Each step returns where it stopped, or NULL. */
#include "mesh/obj/parse.h"

#include "mesh/obj/syntax.h"

#define COLD __attribute__((cold, noinline))

enum { MOST_NUMBERS = 4 };

static COLD const char *bad_number(struct obj_chunk *self, const char *at, const char *what) {
    describe_bad_number(&self->chunk.fault, at, what);
    return chunk_blame(&self->chunk, at);
}

/* Reads the rest of a statement, and stores its first MOST_NUMBERS numbers. */
static inline const char *parse_numbers(struct obj_chunk *self, const char *at, const char *what,
                                        double values[MOST_NUMBERS], size_t *count) {
    size_t found = 0;
    for (; !obj_ends_statement(*(at = obj_skip_gap(at))); found++) {
        double value;
        const char *end = parse_any_real(at, &value);
        if (!end || !obj_ends_word(end))
            return bad_number(self, at, what);
        if (found < MOST_NUMBERS)
            values[found] = value;
        at = end;
    }
    *count = found;
    return at;
}

bool obj_pad_colours(struct mesh *mesh, size_t count) {
    const colour none = {{NAN, NAN, NAN, NAN}};
    while (mesh->colours.count < count)
        if (!array_push(&mesh->colours, none))
            return false;
    return true;
}

/* After x, y and z may come a weight, or a colour with or without alpha. */
static const char *parse_vertex_extras(struct obj_chunk *self, const char *at) {
    colour extras = {{NAN, NAN, NAN, NAN}};
    size_t count = 0;
    at = parse_numbers(self, at, "a vertex", extras.at, &count);
    if (!at || count == 0)
        return at;
    if (count < 3 || count > 4) {
        self->features |= count > 1 ? OBJ_HAS_UNKNOWN : extras.at[0] != 1 ? OBJ_HAS_WEIGHTS : 0;
        return at;
    }
    self->features |= OBJ_HAS_COLOURS;
    if (!self->keep_attributes)
        return at;
    struct mesh *part = &self->part;
    part->has_alpha |= count == 4;
    if (!obj_pad_colours(part, part->positions.count))
        return NULL;
    part->colours.items[part->colours.count - 1] = extras;
    return at;
}

/* `word` is not a finite number. */
static COLD const char *parse_odd_coordinate(struct obj_chunk *self, const char *word,
                                             double *value) {
    const char *end = parse_non_finite(word, value);
    if (end && obj_ends_word(end) && work_tolerate(self->work, FLAW_NOT_FINITE))
        return end;
    return bad_number(self, word, "a vertex");
}

static inline const char *parse_vertex(struct obj_chunk *self, const char *at) {
    vec3_array *positions = &self->part.positions;
    if (!array_reserve(positions, 1))
        return NULL;
    double *position = positions->items[positions->count++].at;
    for (int axis = 0; axis < 3; axis++) {
        at = obj_skip_gap(at);
        const char *end = parse_real(at, &position[axis]);
        if (!end || !obj_ends_word(end) || (*end == '#' && is_letter(end[1]) && end[-1] == '.'))
            end = parse_odd_coordinate(self, at, &position[axis]); /* the last case is "1.#INF" */
        if (!(at = end))
            return NULL;
    }
    self->counts.tables[OBJ_POSITIONS]++;
    return is_line_end(*at) ? at : parse_vertex_extras(self, at);
}

static inline const char *parse_attribute(struct obj_chunk *self, const char *at,
                                          enum obj_table table) {
    bool is_normal = table == OBJ_NORMALS;
    const char *what = is_normal ? "a normal" : "a texture coordinate";
    double values[MOST_NUMBERS] = {0};
    size_t count = 0;
    at = parse_numbers(self, at, what, values, &count);
    if (!at)
        return NULL;
    if (count < (is_normal ? 3 : 1))
        return bad_number(self, at, what);
    self->counts.tables[table]++;
    if (!self->keep_attributes)
        return at;
    vec3_array *kept = is_normal ? &self->part.normals.values : &self->part.texcoords.values;
    return array_push(kept, vec3_of(values[0], values[1], values[2])) ? at : NULL;
}

static COLD const char *bad_corner(struct obj_chunk *self, const char *at) {
    char quote[QUOTE_SIZE];
    fault_describe(&self->chunk.fault, 0,
                   "'%s' is not v, v/vt, v//vn or v/vt/vn, with indices that count from 1",
                   quote_word(quote, at));
    return chunk_blame(&self->chunk, at);
}

/* Ranges are checked once all counts are known, from the extremes that this notes. */
static inline void note_index(struct obj_chunk *self, enum obj_table table, int64_t index) {
    self->highest[table] = index > self->highest[table] ? index : self->highest[table];
    if (__builtin_expect(index < 0, 0)) {
        int64_t depth = -obj_resolve(index, self->counts.tables[table]);
        self->deepest[table] = depth > self->deepest[table] ? depth : self->deepest[table];
    }
}

static inline bool store_index(struct obj_chunk *self, enum obj_table table, int64_t index) {
    index_array *indices = obj_indices(&self->part, table);
    if (index < 0 && !array_push(&self->relative[table], (uint32_t)indices->count))
        return false;
    return array_push(indices, (uint32_t)obj_resolve(index, self->counts.tables[table]));
}

static inline const char *parse_corner(struct obj_chunk *self, const char *at,
                                       struct obj_corner *corner) {
    const char *end = obj_scan_corner(at, corner);
    if (!end)
        return bad_corner(self, at);
    note_index(self, OBJ_POSITIONS, corner->index[OBJ_POSITIONS]);
    note_index(self, OBJ_TEXCOORDS, corner->index[OBJ_TEXCOORDS]);
    note_index(self, OBJ_NORMALS, corner->index[OBJ_NORMALS]);
    return end;
}

/* Whether the last corner of a file that ends in mid-line has lost a part that the first has. */
static COLD bool is_cut_short(const char *first_corner, struct obj_corner last) {
    struct obj_corner first;
    obj_scan_corner(obj_skip_gap(first_corner), &first);
    return (first.index[OBJ_TEXCOORDS] && !last.index[OBJ_TEXCOORDS]) ||
           (first.index[OBJ_NORMALS] && !last.index[OBJ_NORMALS]);
}

/* Takes back the corners of a face that has too few. */
static COLD void drop_corners(struct obj_chunk *self, size_t count) {
    self->has_short_faces = true;
    for (enum obj_table table = 0; table < (self->keep_attributes ? OBJ_TABLES : 1); table++) {
        size_t kept = obj_indices(&self->part, table)->count -= count;
        index_array *relative = &self->relative[table];
        while (relative->count > 0 && relative->items[relative->count - 1] >= kept)
            relative->count--;
    }
}

static inline const char *parse_face(struct obj_chunk *self, const char *begin) {
    struct faces *faces = &self->part.read;
    struct obj_corner corner = {{0}};
    size_t size = 0;
    const char *at = begin;
    for (; !obj_ends_statement(*(at = obj_skip_gap(at))); size++) {
        at = parse_corner(self, at, &corner);
        if (!at || !store_index(self, OBJ_POSITIONS, corner.index[OBJ_POSITIONS]))
            return NULL;
        if (self->keep_attributes &&
            !(store_index(self, OBJ_TEXCOORDS, corner.index[OBJ_TEXCOORDS]) &&
              store_index(self, OBJ_NORMALS, corner.index[OBJ_NORMALS])))
            return NULL;
    }
    if (size < 3 && at != chunk_end(&self->chunk) && work_tolerate(self->work, FLAW_SHORT_FACE)) {
        drop_corners(self, size);
        return at;
    }
    if (size < 3 || (at == chunk_end(&self->chunk) && is_cut_short(begin, corner))) {
        fault_describe(&self->chunk.fault, 0, "a face %s; is the file cut off?",
                       size < 3 ? "has fewer than three corners" : "ends in part of a corner");
        return chunk_blame(&self->chunk, begin);
    }
    self->counts.faces++;
    return array_push(&faces->ends, (uint32_t)faces->corners.count) ? at : NULL;
}

static const char *parse_line(struct obj_chunk *self, const char *at) {
    self->features |= obj_ends_statement(*obj_skip_gap(at)) ? OBJ_HAS_UNKNOWN : OBJ_HAS_LINES;
    struct obj_corner corner;
    while (at && !obj_ends_statement(*(at = obj_skip_gap(at))))
        at = parse_corner(self, at, &corner);
    return at;
}

static COLD const char *bad_statement(struct obj_chunk *self, const char *at) {
    char quote[QUOTE_SIZE];
    if (format_from_first_word(at) == FORMAT_STL)
        fault_describe(&self->chunk.fault, 0,
                       "'%s' belongs to STL, but the file does not start with the word 'solid'",
                       quote_word(quote, at));
    else
        fault_describe(&self->chunk.fault, 0, "'%s' is not an OBJ statement",
                       quote_word(quote, at));
    return chunk_blame(&self->chunk, at);
}

/* Other statements are passed over, a line at a time: a path that ends in a backslash must not
 * swallow a vertex. But what may be damaged geometry, such as "v1 2 3" or "v,1,2,3", is refused.
 * So is the start of STL or PLY, whose geometry would be passed over too. */
static const char *parse_other(struct obj_chunk *self, const char *line, const char *at) {
    if (*at == '#')
        return obj_note_directive(self, at) ? find_line_end(at) : NULL;
    if (is_line_end(*at) || obj_continues(at) || *at == '$') {
        self->features |= *at == '$' ? OBJ_HAS_UNKNOWN : 0;
        return at;
    }
    const char *letters = skip_letters(at);
    bool needs_backslash = letters == at || format_from_first_word(at) != FORMAT_OBJ;
    bool damaged = letters - at < 3 && !obj_ends_word(letters);
    /* A zero byte continues nothing, since obj_skip_gap takes it for the end of the text. */
    if (needs_backslash ? !*at || !follows_backslash(self->chunk.text.items, line) : damaged)
        return bad_statement(self, at);
    return obj_note_directive(self, at) ? at : NULL;
}

static inline const char *parse_statement(struct obj_chunk *self, const char *line) {
    const char *at = line;
    switch (obj_scan_keyword(&at)) {
    case OBJ_V:
        return parse_vertex(self, at);
    case OBJ_VT:
        return parse_attribute(self, at, OBJ_TEXCOORDS);
    case OBJ_VN:
        return parse_attribute(self, at, OBJ_NORMALS);
    case OBJ_FACE:
        return parse_face(self, at);
    case OBJ_LINE:
        return parse_line(self, at);
    default:
        return parse_other(self, line, at);
    }
}

static void reset(struct obj_chunk *self) {
    struct mesh *part = &self->part;
    part->positions.count = part->read.ends.count = part->colours.count = 0;
    part->normals.values.count = part->texcoords.values.count = 0;
    self->counts = (struct obj_counts){0};
    self->directives.list.count = self->directives.texts.count = 0;
    for (enum obj_table table = 0; table < OBJ_TABLES; table++) {
        obj_indices(part, table)->count = self->relative[table].count = 0;
        self->highest[table] = self->deepest[table] = 0;
    }
}

int obj_parse(struct obj_chunk *self) {
    reset(self);
    if (!obj_prepare_plain(self))
        return BOBBIN_NO_MEMORY;
    /* A last line that is not ended may be cut off, which the fast path would not see. */
    const char *end = chunk_end(&self->chunk), *whole_end = end;
    while (whole_end > self->chunk.text.items && !is_line_end(whole_end[-1]))
        whole_end--;
    for (const char *at = self->chunk.text.items; at < end; at = pass_line_end(at)) {
        if (!self->keep_attributes && (at = obj_parse_plain(self, at, whole_end)) >= end)
            break;
        at = parse_statement(self, at);
        if (!at)
            return chunk_failure(&self->chunk);
        if (!is_line_end(*at)) {
            self->features |= *at == '#' ? OBJ_HAS_COMMENTS : 0;
            at = find_line_end(at);
        }
    }
    return 0;
}
