/* Reads ASCII STL. Chunks are parsed into keywords and numbers in parallel; the order of the
 * keywords is checked as they are merged, because a facet may span chunks. */
#include "mesh/io/chunks.h"
#include "mesh/io/text.h"
#include "mesh/stl/stl.h"

/* By how often they come. */
enum keyword { VERTEX, FACET, OUTER, ENDLOOP, ENDFACET, SOLID, ENDSOLID, KEYWORDS };
static const char *const spellings[] = {"vertex",   "facet", "outer",   "endloop",
                                        "endfacet", "solid", "endsolid"};

struct token {
    enum keyword keyword;
    const char *at;
};

struct stl_chunk {
    struct chunk chunk;
    ARRAY_OF(struct token) tokens;
    vec3_array positions, normals;
};

struct reading {
    struct work *work;
    const struct source *source;
    enum keep keep;
    struct mesh *mesh;
    struct stl_file *file;
    bool in_solid;
    size_t step; /* within a facet */
};

static const enum keyword facet_steps[] = {FACET, OUTER, VERTEX, VERTEX, VERTEX, ENDLOOP, ENDFACET};
enum { FACET_STEPS = sizeof facet_steps / sizeof *facet_steps };

static const char *parse_vector(struct chunk *chunk, const char *at, bool is_normal,
                                vec3_array *vectors) {
    vec3 vector;
    for (int axis = 0; axis < 3; axis++) {
        at = skip_blanks(at);
        double *value = &vector.at[axis];
        const char *end = is_normal ? parse_any_real(at, value) : parse_real(at, value);
        if (!end || !is_space(*end)) {
            describe_bad_number(&chunk->fault, at, is_normal ? "a normal" : "a vertex");
            return chunk_blame(chunk, at);
        }
        at = end;
    }
    return array_push(vectors, vector) ? at : NULL;
}

/* Returns the end of the next word if it is `keyword`, else `at`. */
static const char *accept(const char *at, const char *keyword) {
    const char *word = skip_blanks(at), *end = skip_word(word);
    return is_keyword(word, end, keyword) ? end : at;
}

/* "end facet" is taken for "endfacet", and so on. */
static enum keyword scan_keyword(const char **at) {
    const char *word = *at;
    *at = skip_word(word);
    for (enum keyword keyword = 0; keyword < KEYWORDS; keyword++)
        if (is_keyword(word, *at, spellings[keyword]))
            return keyword;
    for (enum keyword keyword = 0; keyword < KEYWORDS && is_keyword(word, *at, "end"); keyword++) {
        const char *end = spellings[keyword][0] == 'e' ? accept(*at, spellings[keyword] + 3) : *at;
        if (end != *at) {
            *at = end;
            return keyword;
        }
    }
    return KEYWORDS;
}

/* Such as a name after a no-break space. */
static enum keyword scan_joined_name(struct work *work, const char *word) {
    for (enum keyword keyword = SOLID; keyword <= ENDSOLID; keyword++)
        if (is_keyword(word, word + strlen(spellings[keyword]), spellings[keyword]))
            return work_tolerate(work, FLAW_JOINED_NAME) ? keyword : KEYWORDS;
    return KEYWORDS;
}

/* The rest of a line such as "color 1 0 0" can be passed over, unless it may be geometry, or the
 * start of a keyword in a file that is cut off. A lost vertex would also break a facet's order. */
static bool is_harmless(const struct chunk *chunk, const char *at) {
    if (is_digit(*at) || *at == '-' || *at == '+' || *at == '.' ||
        (is_letter(*at) && skip_word(at) == chunk_end(chunk)))
        return false;
    for (; !is_line_end(*at); at = skip_blanks(skip_word(at)))
        if (accept(at, "vertex") != at)
            return false;
    return true;
}

static const char *parse_arguments(struct stl_chunk *self, enum keyword keyword, const char *at) {
    switch (keyword) {
    case VERTEX:
        return parse_vector(&self->chunk, at, false, &self->positions);
    case FACET:
        at = skip_blanks(accept(at, "normal"));
        if (!is_line_end(*at) && accept(at, "outer") == at)
            return parse_vector(&self->chunk, at, true, &self->normals);
        return array_push(&self->normals, vec3_of(0, 0, 0)) ? at : NULL;
    case OUTER:
        return accept(at, "loop");
    case SOLID:
    case ENDSOLID:
        return find_line_end(at);
    default:
        return at;
    }
}

static int parse(void *arg, struct chunk *chunk) {
    const struct reading *reading = arg;
    struct stl_chunk *self = (struct stl_chunk *)chunk;
    self->tokens.count = self->positions.count = self->normals.count = 0;
    for (const char *at = chunk->text.items, *end = chunk_end(chunk); at < end;) {
        at = skip_mark(at);
        if (is_space(*at)) {
            at = skip_blanks(at + 1);
            continue;
        }
        struct token token = {.at = at};
        token.keyword = scan_keyword(&at);
        if (token.keyword == KEYWORDS)
            token.keyword = scan_joined_name(reading->work, token.at);
        if (token.keyword == KEYWORDS && is_harmless(chunk, token.at) &&
            work_tolerate(reading->work, FLAW_UNKNOWN_LINE)) {
            at = find_line_end(token.at);
            continue;
        }
        if (token.keyword == KEYWORDS) {
            char quote[QUOTE_SIZE];
            chunk->blamed = token.at;
            return refuse(&chunk->fault, 0, "'%s' is not an STL keyword%s",
                          quote_word(quote, token.at), at == end ? "; is the file cut off?" : "");
        }
        if (!array_push(&self->tokens, token) || !(at = parse_arguments(self, token.keyword, at)))
            return chunk_failure(chunk);
    }
    return 0;
}

/* `name` is the rest of its line. */
static bool begin_solid(struct reading *reading, size_t first_facet, const char *name) {
    struct stl_file *file = reading->file;
    const char *end = find_line_end(name);
    name = skip_blanks(name + (memcmp(name, "\xc2\xa0", 2) == 0 ? 2 : 0)); /* a no-break space */
    while (end > name && is_blank(end[-1]))
        end--;
    /* A repeated "solid" line starts no second solid. */
    if (reading->in_solid && file->solids.items[file->solids.count - 1].first_facet == first_facet)
        file->names.count = file->solids.items[--file->solids.count].name;
    reading->in_solid = true;
    struct stl_solid solid = {first_facet, file->names.count, (size_t)(end - name)};
    put_span(&file->names, name, end);
    return !file->names.failed && array_push(&file->solids, solid);
}

/* Only "facet" and "vertex" are needed to tell the geometry. Moves on over the others' steps. */
static bool skip_to(struct reading *reading, enum keyword keyword) {
    size_t step = reading->step;
    while (facet_steps[step] != keyword && facet_steps[step] != FACET &&
           facet_steps[step] != VERTEX)
        step = (step + 1) % FACET_STEPS;
    bool is_next = keyword >= SOLID ? step == 0 : facet_steps[step] == keyword;
    if (!is_next || !work_tolerate(reading->work, FLAW_UNPAIRED_KEYWORD))
        return false;
    reading->step = step;
    return true;
}

static int check_order(struct reading *reading, const struct stl_chunk *self) {
    size_t vertices = reading->mesh->positions.count;
    for (size_t i = 0; i < self->tokens.count; i++) {
        struct token token = self->tokens.items[i];
        enum keyword expected = reading->in_solid ? facet_steps[reading->step] : SOLID;
        if (token.keyword != expected && !(expected == FACET && token.keyword == ENDSOLID) &&
            !skip_to(reading, token.keyword))
            return refuse_at(reading->work, reading->source,
                             chunk_offset_of(&self->chunk, token.at), "expected '%s', not '%s'%s",
                             spellings[expected], spellings[token.keyword],
                             expected == VERTEX || token.keyword == VERTEX
                                 ? ": a facet is a loop of three vertices"
                                 : "");
        if (token.keyword == ENDSOLID) {
            reading->in_solid = false;
        } else if (token.keyword == SOLID) {
            if (!begin_solid(reading, vertices / 3, token.at + strlen("solid")))
                return BOBBIN_NO_MEMORY;
        } else {
            if (!reading->in_solid && !begin_solid(reading, vertices / 3, "\n"))
                return BOBBIN_NO_MEMORY;
            vertices += token.keyword == VERTEX;
            reading->step = reading->step + 1 < FACET_STEPS ? reading->step + 1 : 0;
        }
    }
    if (vertices > MESH_LIMIT)
        return refuse(&reading->work->fault, 0, "more than %u vertices", MESH_LIMIT);
    return 0;
}

static int merge(void *arg, struct chunk *chunk) {
    struct reading *reading = arg;
    const struct stl_chunk *self = (const struct stl_chunk *)chunk;
    int status = check_order(reading, self);
    if (status)
        return status;
    if (reading->keep & KEEP_FILE && !array_append(&reading->file->normals, &self->normals))
        return BOBBIN_NO_MEMORY;
    return array_append(&reading->mesh->positions, &self->positions) ? 0 : BOBBIN_NO_MEMORY;
}

static void release(struct chunk *chunk) {
    struct stl_chunk *self = (struct stl_chunk *)chunk;
    free(self->tokens.items);
    free(self->positions.items);
    free(self->normals.items);
}

int stl_read_ascii(struct work *work, const struct source *source, enum keep keep,
                   struct mesh *mesh, struct stl_file *file) {
    static const struct chunk_reader reader = {sizeof(struct stl_chunk), parse, merge, release};
    struct reading reading = {
        .work = work, .source = source, .keep = keep, .mesh = mesh, .file = file};
    int status = read_chunks(work, source, source->begin, &reader, &reading);
    if (!status && reading.in_solid)
        return refuse_at(work, source, source->end - 1,
                         "the file ends before 'endsolid'; is it cut off?");
    return status;
}
