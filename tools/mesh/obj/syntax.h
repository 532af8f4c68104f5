/* The words of OBJ, for the reader and the rewriter, which must agree on them. */
#ifndef MESH_OBJ_SYNTAX_H
#define MESH_OBJ_SYNTAX_H

#include "mesh/io/text.h"
#include "mesh/obj/obj.h"

enum obj_statement {
    OBJ_V = OBJ_POSITIONS,
    OBJ_VT = OBJ_TEXCOORDS,
    OBJ_VN = OBJ_NORMALS,
    OBJ_FACE,
    OBJ_LINE, /* or points */
    OBJ_OTHER,
};

/* Indices as they are written: from 1, or negative to count back. 0 is none. */
struct obj_corner {
    int64_t index[OBJ_TABLES];
};

static inline bool obj_continues(const char *at) {
    return *at == '\\' && is_line_end(*skip_blanks(at + 1));
}

static inline bool obj_ends_statement(char c) {
    return is_line_end(c) || c == '#';
}

static inline bool obj_ends_word(const char *at) {
    return is_space(*at) || *at == '#' || obj_continues(at);
}

/* Passes blanks, and line ends that follow a backslash. */
static inline const char *obj_skip_gap(const char *at) {
    if (at[0] == ' ' && at[1] > ' ' && at[1] != '\\')
        return at + 1;
    for (at = skip_blanks(at); obj_continues(at);) {
        const char *line_end = skip_blanks(at + 1), *next = pass_line_end(line_end);
        if (*next == '\0') /* the padding after the text */
            return line_end;
        at = skip_blanks(next);
    }
    return at;
}

/* *at goes from the start of a line to the end of its keyword; for OBJ_OTHER, to the start. */
static inline enum obj_statement obj_scan_keyword(const char **at) {
    const char *word = is_letter(**at) ? *at : skip_blanks(skip_mark(*at));
    char first = (char)(word[0] | 0x20), second = (char)(word[1] | 0x20);
    *at = word + 1;
    if (first == 'f' && obj_ends_word(word + 1))
        return OBJ_FACE;
    if (first == 'v' && obj_ends_word(word + 1))
        return OBJ_V;
    if (first == 'v' && (second == 't' || second == 'n') && obj_ends_word(word + 2)) {
        *at = word + 2;
        return second == 't' ? OBJ_VT : OBJ_VN;
    }
    if ((first == 'l' || first == 'p') && obj_ends_word(word + 1))
        return OBJ_LINE;
    *at = word;
    return OBJ_OTHER;
}

/* Beyond any table, and still so when it is cut to 32 bits. */
#define OBJ_BAD_INDEX ((int64_t)MESH_LIMIT + 1)

/* NULL unless there is a whole number. Zero and huge ones come out as OBJ_BAD_INDEX. */
static inline const char *obj_scan_index(const char *at, int64_t *index) {
    bool negative = false;
    if (__builtin_expect(!is_digit(*at), 0)) {
        negative = *at == '-';
        at += negative || *at == '+';
    }
    uint64_t value;
    unsigned count = parse_digits(at, &value);
    at += count;
    if (__builtin_expect(count == 8, 0))
        for (; is_digit(*at); at++)
            value = value < UINT32_MAX ? value * 10 + (uint64_t)(*at - '0') : value;
    *index = value - 1 >= MESH_LIMIT ? OBJ_BAD_INDEX : negative ? -(int64_t)value : (int64_t)value;
    return count ? at : NULL;
}

/* Returns the end of "v", "v/vt", "v//vn" or "v/vt/vn", or NULL. Empty last parts are let pass. */
static inline const char *obj_scan_corner(const char *at, struct obj_corner *corner) {
    corner->index[OBJ_TEXCOORDS] = corner->index[OBJ_NORMALS] = 0;
    at = obj_scan_index(at, &corner->index[OBJ_POSITIONS]);
    if (at && *at == '/' && *++at > ' ' && *at != '/')
        at = obj_scan_index(at, &corner->index[OBJ_TEXCOORDS]);
    if (at && *at == '/' && *++at > ' ')
        at = obj_scan_index(at, &corner->index[OBJ_NORMALS]);
    return at && obj_ends_word(at) ? at : NULL;
}

/* From 0, given how many entries came before the statement. It may be out of range. */
static inline int64_t obj_resolve(int64_t index, size_t so_far) {
    return index < 0 ? (int64_t)so_far + index : index - 1;
}

/* A positive index may point forwards in the file. A negative one can only point back. */
static inline bool obj_is_in_range(int64_t index, size_t so_far, size_t total) {
    return index < 0 ? -index <= (int64_t)so_far : index <= (int64_t)total;
}

/* ZBrush writes vertex colours as "#MRGB" lines: a mask, red, green and blue in eight hex digits
 * for each vertex. Returns where they start if `line` is such a line, else NULL. */
const char *obj_scan_paint(const char *line);
enum { OBJ_PAINT_DIGITS = 8 };

void obj_put_corner(struct bytes *out, struct obj_corner corner); /* with a space before it */

#endif
