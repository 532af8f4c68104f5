/* Steps through text whose lines end in LF, CRLF or CR. A line end must follow the text. */
#ifndef MESH_IO_TEXT_H
#define MESH_IO_TEXT_H

#include "mesh/base/fault.h"
#include "mesh/base/number_parse.h"

#include <strings.h>

#define UTF8_MARK "\xef\xbb\xbf"

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static inline bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool is_letter(char c) {
    return (unsigned char)((c | 0x20) - 'a') < 26;
}

static inline const char *skip_blanks(const char *at) {
    while (is_blank(*at))
        at++;
    return at;
}

static inline const char *skip_word(const char *at) {
    while (!is_space(*at))
        at++;
    return at;
}

static inline const char *skip_letters(const char *at) {
    while (is_letter(*at) || *at == '_')
        at++;
    return at;
}

/* Files that were joined together have byte order marks in their midst. */
static inline const char *skip_mark(const char *at) {
    return memcmp(at, UTF8_MARK, 3) == 0 ? at + 3 : at;
}

static inline const char *find_line_end(const char *at) {
    while (!is_line_end(*at))
        at++;
    return at;
}

/* The end of the rest of a line of OBJ or MTL, less blanks and a comment. A name may have a "#" in
 * it, so only one with blanks on both sides starts a comment. */
static inline const char *find_argument_end(const char *start) {
    const char *end = start;
    for (const char *at = start; !is_line_end(*at); at = skip_blanks(end)) {
        if (at[0] == '#' && at > start && is_space(at[1]))
            break;
        end = skip_word(at);
    }
    return end;
}

/* From a line end to the start of the next line. */
static inline const char *pass_line_end(const char *at) {
    if (at[0] == '\r' && at[1] == '\n')
        return at + 2;
    return at + 1;
}

/* Whether the line before `line` ends in a backslash, with which OBJ continues a statement. */
static inline bool follows_backslash(const char *text, const char *line) {
    if (line > text && line[-1] == '\n')
        line--;
    if (line > text && line[-1] == '\r')
        line--;
    while (line > text && is_blank(line[-1]))
        line--;
    return line > text && line[-1] == '\\';
}

/* Whether the text is `keyword`, which is in lower case, in any case. No locale has a say. */
static inline bool is_keyword(const char *at, const char *end, const char *keyword) {
    for (; at < end && *keyword; at++, keyword++)
        if ((is_letter(*at) ? *at | 0x20 : *at) != *keyword)
            return false;
    return at == end && !*keyword;
}

static inline bool is_named(const char *name, const char *keyword) {
    return is_keyword(name, name + strlen(name), keyword);
}

/* A number, where "nan" and "inf" are allowed too: programs write them for lack of a normal. */
static inline const char *parse_any_real(const char *at, double *value) {
    const char *end = parse_real(at, value);
    if (end && *end != '#')
        return end;
    const char *other = parse_non_finite(at, value);
    return other ? other : end;
}

enum { QUOTE_SIZE = 48 };
/* Copies the word at `at` for a message, shortened if need be. Returns `quote`. */
const char *quote_word(char quote[QUOTE_SIZE], const char *at);
/* Says why the word at `at` will not do as one of the numbers of `what`, such as "a vertex". */
void describe_bad_number(struct fault *fault, const char *at, const char *what);

#endif
