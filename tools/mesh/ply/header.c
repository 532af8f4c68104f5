/* Parses a PLY header, and refuses counts that the rest of the file could not hold. */
#include "mesh/io/chunks.h"
#include "mesh/io/text.h"
#include "mesh/ply/rows.h"

enum { MOST_WORDS = 5 };
#define BLANKS " \t\f\v"

const char *const ply_encoding_names[] = {"ascii", "binary_little_endian", "binary_big_endian"};

struct parser {
    struct work *work;
    const struct source *source;
    struct ply_file *file;
    size_t offset; /* of the line */
    size_t declarations;
    bool has_format;
};

#define refuse_line(parser, ...)                                                                   \
    refuse_at((parser)->work, (parser)->source, (parser)->offset, __VA_ARGS__)

/* Ends each word with a zero. Returns MOST_WORDS + 1 if there are more. */
static size_t split_words(char *line, const char *words[MOST_WORDS]) {
    size_t count = 0;
    char *state;
    for (char *word; (word = strtok_r(count ? NULL : line, BLANKS, &state)); count++) {
        if (count == MOST_WORDS)
            return count + 1;
        words[count] = word;
    }
    return count;
}

static int parse_format(struct parser *parser, const char *const *words, size_t count) {
    for (enum encoding encoding = 0; count > 0 && encoding <= ENCODING_BIG_ENDIAN; encoding++)
        if (is_named(words[0], ply_encoding_names[encoding])) {
            parser->file->encoding = encoding;
            parser->has_format = true;
            return 0;
        }
    return refuse_line(parser,
                       "the format is not ascii, binary_little_endian or binary_big_endian");
}

static int parse_element(struct parser *parser, const char *const *words, size_t count) {
    if (count != 2 || words[1][strspn(words[1], "0123456789")] != '\0')
        return refuse_line(parser, "expected 'element NAME COUNT'");
    unsigned long long rows = strtoull(words[1], NULL, 10);
    if (rows > MESH_LIMIT)
        return refuse_line(parser, "element '%.40s' has a count of %.30s; the limit is %u",
                           words[0], words[1], MESH_LIMIT);
    struct ply_element element = {.name = words[0], .count = rows, .declared_at = parser->offset};
    parser->declarations++;
    return array_push(&parser->file->elements, element) ? 0 : BOBBIN_NO_MEMORY;
}

static int parse_type(struct parser *parser, const char *word, enum ply_type *type,
                      bool *has_width) {
    for (*type = PLY_CHAR; *type < PLY_TYPES; ++*type) {
        *has_width = is_named(word, ply_types[*type].names[1]);
        if (*has_width || is_named(word, ply_types[*type].names[0]))
            return 0;
    }
    return refuse_line(parser, "'%.40s' is not a PLY type", word);
}

static int parse_property(struct parser *parser, const char *const *words, size_t count) {
    struct ply_file *file = parser->file;
    bool is_list = count > 0 && is_named(words[0], "list");
    if (count != (is_list ? 4 : 2))
        return refuse_line(parser,
                           "expected 'property TYPE NAME' or 'property list TYPE TYPE NAME'");
    if (file->elements.count == 0)
        return refuse_line(parser, "a property comes before any element");
    struct ply_element *element = &file->elements.items[file->elements.count - 1];
    if (element->properties.count == PLY_PROPERTY_LIMIT)
        return refuse_line(parser, "an element has more than %d properties", PLY_PROPERTY_LIMIT);

    struct ply_property property = {.name = words[count - 1]};
    int status = parse_type(parser, words[count - 2], &property.type, &property.type_has_width);
    if (!status && is_list)
        status = parse_type(parser, words[1], &property.count_type, &property.count_has_width);
    if (status)
        return status;
    if (!ply_is_integer(property.count_type))
        return refuse_line(parser, "a list's count must have an integer type");
    parser->declarations++;
    return array_push(&element->properties, property) ? 0 : BOBBIN_NO_MEMORY;
}

/* Whether the words after an unknown keyword are those of a property or an element. */
static bool resembles_declaration(const char *at) {
    const char *first = skip_blanks(at), *end = first + strcspn(first, BLANKS);
    for (enum ply_type type = PLY_CHAR; type < PLY_TYPES; type++)
        if (is_keyword(first, end, ply_types[type].names[0]) ||
            is_keyword(first, end, ply_types[type].names[1]))
            return true;
    return is_keyword(first, end, "list") || (is_letter(*first) && is_digit(*skip_blanks(end)));
}

/* Old Blender wrote a line of text without "comment". Among declarations, such a line may be a
 * slip that would shift all the data. */
static int parse_remark(struct parser *parser, const char *text, const char *keyword_end) {
    bool marked =
        is_keyword(text, keyword_end, "comment") || is_keyword(text, keyword_end, "obj_info");
    if (!marked && parser->declarations > 0 &&
        (!(is_letter(*text) || *text == '#') || resembles_declaration(keyword_end) ||
         !work_tolerate(parser->work, FLAW_UNKNOWN_LINE)))
        return refuse_line(parser, "'%.40s' does not belong in a PLY header", text);
    struct ply_remark remark = {text, !marked, parser->declarations};
    return array_push(&parser->file->remarks, remark) ? 0 : BOBBIN_NO_MEMORY;
}

/* Makes one word of all that follows a property's type, as in "scalar_Original cloud index". */
static void join_name(struct work *work, char *words) {
    char *name = words + strspn(words, BLANKS);
    for (int types = is_keyword(name, name + strcspn(name, BLANKS), "list") ? 3 : 1; types > 0;
         types--) {
        name += strcspn(name, BLANKS);
        name += strspn(name, BLANKS);
    }
    for (char *gap = name; *(gap += strcspn(gap, BLANKS));) {
        size_t length = strspn(gap, BLANKS);
        if (!gap[length] || !work_tolerate(work, FLAW_SPACED_NAME))
            return;
        memset(gap, '_', length);
    }
}

static int parse_line(struct parser *parser, char *line) {
    static const struct {
        const char *keyword;
        int (*parse)(struct parser *parser, const char *const *words, size_t count);
    } declarations[] = {
        {"format", parse_format}, {"element", parse_element}, {"property", parse_property}};
    char *end = line + strcspn(line, BLANKS);
    if (end == line || is_keyword(line, end, "ply"))
        return 0;
    for (size_t i = 0; i < sizeof declarations / sizeof *declarations; i++)
        if (is_keyword(line, skip_letters(line), declarations[i].keyword)) {
            if (skip_letters(line) != end && parser->declarations == 0)
                break; /* a remark such as "Format: ..." */
            if (skip_letters(line) != end)
                return refuse_line(parser, "'%s' must be followed by a plain space",
                                   declarations[i].keyword);
            if (declarations[i].parse == parse_property)
                join_name(parser->work, end);
            const char *words[MOST_WORDS];
            size_t count = split_words(end, words);
            return declarations[i].parse(parser, words, count);
        }
    return parse_remark(parser, line, end);
}

/* Binary data may start with the byte of a line feed, so after a carriage return that byte is data
 * if the header's other lines end in a carriage return alone. */
static int parse_lines(struct parser *parser) {
    struct ply_file *file = parser->file;
    char *text = file->header.items;
    bool lone_returns = false;
    for (size_t at = 0; at < file->header.count;) {
        parser->offset = parser->source->begin + at;
        size_t begin = (size_t)(skip_blanks(text + at) - text);
        size_t end = (size_t)(find_line_end(text + at) - text);
        at = (size_t)(pass_line_end(text + end) - text);
        if (is_keyword(text + begin, skip_word(text + begin), "end_header")) {
            at = lone_returns ? end + 1 : at;
            file->body =
                parser->source->begin + (at < file->header.count ? at : file->header.count);
            return parser->has_format ? 0 : refuse_line(parser, "the header has no format line");
        }
        if (end == file->header.count)
            break;
        lone_returns = text[end] == '\r' && at == end + 1;
        text[end] = '\0';
        int status = parse_line(parser, text + begin);
        if (status)
            return status;
    }
    if (file->header.count == PLY_HEADER_LIMIT)
        return refuse_line(parser, "the header is longer than %d MiB", PLY_HEADER_LIMIT >> 20);
    return refuse_line(parser, "the file ends before 'end_header'; is it cut off?");
}

size_t ply_lay_out(struct ply_element *element, enum encoding encoding) {
    bool is_text = encoding == ENCODING_TEXT, has_list = false;
    size_t least = 0, scalars = 0;
    for (size_t i = 0; i < element->properties.count; i++) {
        struct ply_property *property = &element->properties.items[i];
        property->stored = is_text && property->type == PLY_FLOAT ? PLY_DOUBLE : property->type;
        has_list |= property->count_type != PLY_NONE;
        scalars += property->count_type == PLY_NONE;
        least += ply_types[property->count_type ? property->count_type : property->stored].size;
    }
    element->swap = ply_needs_swap(encoding);
    element->stride = has_list ? 0 : least;
    return is_text ? 2 * (scalars ? scalars : has_list) : least; /* text may lack its lists */
}

static int check_counts(struct parser *parser) {
    struct ply_file *file = parser->file;
    /* Text may lack its last line end. */
    uint64_t left = parser->source->end - file->body + (file->encoding == ENCODING_TEXT);
    for (size_t i = 0; i < file->elements.count; i++) {
        struct ply_element *element = &file->elements.items[i];
        uint64_t least = ply_lay_out(element, file->encoding);
        parser->offset = element->declared_at;
        if (least == 0 && element->count > 0 && work_tolerate(parser->work, FLAW_EMPTY_ELEMENT))
            element->count = 0;
        if (least == 0 && element->count > 0)
            return refuse_line(parser, "element '%.40s' has no properties", element->name);
        if (least * element->count > left)
            return refuse_line(parser,
                               "element '%.40s' has a count of %zu, more than the file could hold; "
                               "is it cut off?",
                               element->name, element->count);
        left -= least * element->count;
    }
    return 0;
}

int ply_read_header(struct work *work, const struct source *source, struct ply_file *file) {
    struct parser parser = {.work = work, .source = source, .file = file};
    size_t size = source->end - source->begin;
    int status = load_text(source, source->begin, size < PLY_HEADER_LIMIT ? size : PLY_HEADER_LIMIT,
                           &file->header, &work->fault);
    if (!status)
        status = parse_lines(&parser);
    return status ? status : check_counts(&parser);
}
