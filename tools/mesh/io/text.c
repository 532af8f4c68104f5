/* Explains what is wrong with a word of a text file. */
#include "mesh/io/text.h"

#include "common/portable.h"

#include <math.h>

const char *quote_word(char quote[QUOTE_SIZE], const char *at) {
    char *out = quote, *limit = quote + QUOTE_SIZE - sizeof "\\x00...";
    for (; !is_space(*at) && out < limit; at++)
        out = *at ? append_bytes(out, at, 1) : stpcpy(out, "\\x00");
    stpcpy(out, is_space(*at) ? "" : "...");
    return quote;
}

void describe_bad_number(struct fault *fault, const char *at, const char *what) {
    char quote[QUOTE_SIZE];
    const char *word = quote_word(quote, at), *comma = strchr(word, ',');
    double value = 0;
    if (is_line_end(*at) || *at == '#')
        fault_describe(fault, 0, "%s has too few numbers; is the file cut off?", what);
    else if (comma && comma > word && is_digit(comma[-1]) && is_digit(comma[1]))
        fault_describe(fault, 0,
                       "'%s' has a comma, which may be a decimal comma or a separator; numbers "
                       "need decimal points, and spaces between them",
                       word);
    else if (strstr(word, "\xc2\xa0") || strstr(word, "\xe2\x80\xaf"))
        fault_describe(fault, 0, "'%s' has a no-break space; use plain spaces", word);
    else if (strstr(word, "\xe2\x88\x92"))
        fault_describe(fault, 0, "'%s' has a typographic minus sign; use '-'", word);
    else if (!parse_real_general(at, &value) && isinf(value))
        fault_describe(fault, 0, "'%s' in %s is too large for a double", word, what);
    else
        fault_describe(fault, 0, "'%s' in %s is not a number", word, what);
}
