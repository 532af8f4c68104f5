/* The names of the formats. */
#include "mesh/io/format.h"

#include "mesh/io/text.h"

static const struct {
    const char *extension;
    const char *names[3]; /* by encoding */
} formats[] = {
    [FORMAT_OBJ] = {"obj", {"obj"}},
    [FORMAT_STL] = {"stl", {"stl-ascii", "stl-binary"}},
    [FORMAT_PLY] = {"ply", {"ply-ascii", "ply-binary-le", "ply-binary-be"}},
    [FORMAT_GLB] = {"glb", {NULL}},
};

static enum format format_from_span(const char *word, const char *end) {
    for (enum format format = FORMAT_OBJ; format <= FORMAT_GLB; format++)
        if (is_keyword(word, end, formats[format].extension))
            return format;
    return FORMAT_NONE;
}

enum format format_from_word(const char *word) {
    return format_from_span(word, word + strlen(word));
}

bool is_gzip_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && is_keyword(dot, dot + strlen(dot), ".gz");
}

static const char *end_before_gz(const char *path) {
    return path + strlen(path) - (is_gzip_path(path) ? strlen(".gz") : 0);
}

const char *last_dot_before_gz(const char *path) {
    for (const char *at = end_before_gz(path); at > path;)
        if (*--at == '.')
            return at;
    return NULL;
}

enum format format_from_path(const char *path) {
    const char *dot = last_dot_before_gz(path);
    return dot ? format_from_span(dot + 1, end_before_gz(path)) : FORMAT_NONE;
}

enum format format_from_first_word(const char *word) {
    const char *end = skip_letters(word);
    if (is_keyword(word, end, "solid") || is_keyword(word, end, "facet"))
        return FORMAT_STL;
    return is_keyword(word, end, "ply") ? FORMAT_PLY : FORMAT_OBJ;
}

const char *format_extension(enum format format) {
    return formats[format].extension;
}

const char *format_name(enum format format, enum encoding encoding) {
    return formats[format].names[encoding];
}
