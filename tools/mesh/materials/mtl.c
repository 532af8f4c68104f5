/* Reads a Wavefront material library. What it does not understand is named, and never refused. */
#include "common/portable.h"
#include "mesh/geometry/colours.h"
#include "mesh/io/chunks.h"
#include "mesh/io/decode.h"
#include "mesh/io/text.h"
#include "mesh/materials/materials.h"

struct library {
    struct materials *materials;
    const char *path;
    struct material *material; /* NULL within a definition that the mesh does not use */
    bool has_roughness, has_opacity;
};

struct statement {
    const char *keyword, *keyword_end, *argument;
};

static bool is(const struct statement *statement, const char *keyword) {
    return is_keyword(statement->keyword, statement->keyword_end, keyword);
}

static void copy_argument(char text[PATH_MAX], const char *at) {
    size_t length = (size_t)(find_argument_end(at) - at);
    *append_bytes(text, at, length < PATH_MAX ? length : PATH_MAX - 1) = '\0';
}

static void note_unread(const struct library *self, const struct statement *statement,
                        const char *what) {
    int length = (int)(statement->keyword_end - statement->keyword);
    if (self->material)
        note_add(&self->materials->unread, "%s%.*s", what, length < 20 ? length : 20,
                 statement->keyword);
}

/* Returns how many of up to three there are. */
static int scan_numbers(const char **at, double numbers[3]) {
    int count = 0;
    for (const char *end; count < 3 && (end = parse_real(*at, &numbers[count])) && is_space(*end);
         count++)
        *at = skip_blanks(end);
    return count;
}

/* Each option has up to three numbers, or one word. Returns where the file's name starts. */
static const char *skip_options(const struct library *self, const struct statement *statement) {
    const char *at = statement->argument;
    while (*at == '-' && is_letter(at[1]) && !is_line_end(*skip_blanks(skip_word(at)))) {
        const char *option = at, *end = skip_word(at);
        double numbers[3];
        at = skip_blanks(end);
        int count = scan_numbers(&at, numbers);
        if (count == 0)
            at = skip_blanks(skip_word(at));
        double neutral = is_keyword(option, end, "-s") || is_keyword(option, end, "-bm");
        if (count == 0 || numbers[0] != neutral || (count > 1 && numbers[1] != neutral))
            note_unread(self, statement, "options of ");
    }
    return at;
}

static bool names_texture(const struct statement *statement) {
    return (is_keyword(statement->keyword, statement->keyword + strlen("map_"), "map_") &&
            !is(statement, "map_aat")) ||
           is(statement, "bump") || is(statement, "disp") || is(statement, "decal") ||
           is(statement, "refl") || is(statement, "norm");
}

static int read_texture(const struct library *self, const struct statement *statement) {
    static const char *const keywords[TEXTURE_USES] = {"map_kd", "map_ke", "map_d"};
    char name[PATH_MAX], **texture = NULL;
    copy_argument(name, skip_options(self, statement));
    if (!name[0])
        return 0;
    for (enum texture_use use = 0; use < TEXTURE_USES && self->material; use++)
        if (is(statement, keywords[use]))
            texture = &self->material->textures[use];
    if (!texture)
        note_unread(self, statement, "material ");
    return materials_add_file(self->materials, self->path, name, texture);
}

/* Pr outranks the shininess Ns, and d outranks its complement Tr. False for other statements. */
static bool read_scalar(struct library *self, const struct statement *statement, double value) {
    struct material *material = self->material;
    if (is(statement, "pr") || (is(statement, "ns") && !self->has_roughness))
        material->roughness =
            is(statement, "pr") ? clamp_to_unit(value) : 1 - sqrt(clamp_to_unit(value / 1000));
    else if (is(statement, "d") || (is(statement, "tr") && !self->has_opacity))
        material->base.at[3] = clamp_to_unit(is(statement, "d") ? value : 1 - value);
    else if (is(statement, "pm"))
        material->metalness = clamp_to_unit(value);
    else
        return is(statement, "ns") || is(statement, "tr") || is(statement, "illum");
    self->has_roughness |= is(statement, "pr");
    self->has_opacity |= is(statement, "d");
    return true;
}

static void read_values(struct library *self, const struct statement *statement) {
    const char *at = statement->argument;
    double numbers[3] = {0};
    int count = scan_numbers(&at, numbers);
    if ((is(statement, "kd") || is(statement, "ke")) && (count == 1 || count == 3)) {
        double *rgb = is(statement, "kd") ? self->material->base.at : self->material->emission.at;
        for (int part = 0; part < 3; part++) {
            rgb[part] = clamp_to_unit(numbers[part % count]);
            if (rgb[part] != numbers[part % count])
                note_unread(self, statement, "values beyond 0 to 1 of ");
        }
    } else if (count == 0 || (!read_scalar(self, statement, numbers[0]) &&
                              !vec3_is_zero(vec3_of(numbers[0], numbers[1], numbers[2])))) {
        note_unread(self, statement, "material ");
    }
}

static void begin_material(struct library *self, const char *argument) {
    char name[PATH_MAX];
    copy_argument(name, argument);
    uint32_t index = materials_find(name, self->materials);
    struct material *material = index == NO_INDEX ? NULL : &self->materials->definitions[index];
    self->material = material && !material->is_defined ? material : NULL;
    self->has_roughness = self->has_opacity = false;
    if (material)
        material->is_defined = true;
}

static int read_statements(struct library *self, const struct bytes *text) {
    int status = 0;
    for (const char *at = text->items; at < text->items + text->count && !status;
         at = pass_line_end(find_line_end(at))) {
        const char *keyword = skip_blanks(skip_mark(at)), *end = skip_word(keyword);
        struct statement statement = {keyword, end, skip_blanks(end)};
        if (is(&statement, "newmtl"))
            begin_material(self, statement.argument);
        else if (names_texture(&statement))
            status = read_texture(self, &statement);
        else if (self->material && is_letter(*keyword))
            read_values(self, &statement);
    }
    return status;
}

static int load(struct work *work, const char *real, struct bytes *text) {
    struct source source;
    int status = source_open(work, &source, real);
    if (!status && source.end > LINE_LIMIT)
        status = refuse(&work->fault, 0, "it is larger than %d MiB", LINE_LIMIT >> 20);
    if (!status)
        status = source_load(work, &source);
    if (!status)
        status = decode_text(work, &source, marked_encoding(source.memory.items, source.end));
    if (!status)
        status = load_text(&source, source.begin, source.end - source.begin, text, &work->fault);
    source_close(&source);
    return status;
}

int mtl_read(struct work *work, struct materials *materials, const char *path, const char *real) {
    struct library library = {.materials = materials, .path = path};
    struct bytes text = {0};
    int status = load(work, real, &text);
    if (!status)
        status = read_statements(&library, &text);
    free(text.items);
    if (status != MESH_REFUSED)
        return status;
    note_add(&work->notes[NOTE_MISSING], "the materials of %.100s (%.100s)", path,
             work->fault.cause);
    materials->lacks_library = true;
    return 0;
}
