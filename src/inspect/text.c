#include "inspect/text.h"

#include <errno.h>
#include <string.h>

enum { NOT_UTF8 = 0xFFFD };

/* Takes one character off the text, or one byte if that begins none. */
static uint32_t text_take(const unsigned char **text) {
    const unsigned char *rest = *text;
    const unsigned lead = *rest++;
    *text = rest;
    if (lead < 0xC2 || lead > 0xF4)
        return lead < 0x80 ? lead : NOT_UTF8;
    /* The range of the second byte rules out long forms, surrogates and what is past U+10FFFF. */
    const unsigned lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const unsigned highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (*rest < lowest || *rest > highest)
        return NOT_UTF8;
    unsigned followers = 1U + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t code = lead & (0x3FU >> followers);
    for (; followers && *rest >> 6 == 2; followers--)
        code = code << 6 | (*rest++ & 0x3FU);
    if (followers)
        return NOT_UTF8;
    *text = rest;
    return code;
}

/* Controls, and the marks that break a line or change its direction. */
static bool text_must_escape(uint32_t code) {
    return code < ' ' || code - 0x7F <= 0x20 || code - 0x2028 <= 6 || code - 0x2066 <= 3 ||
           code == NOT_UTF8;
}

static void text_write_quoted(FILE *out, const char *text, bool is_dot) {
    putc('"', out);
    for (const unsigned char *rest = (const unsigned char *)text; *rest;) {
        const unsigned char *first = rest;
        const uint32_t code = text_take(&rest);
        if (text_must_escape(code))
            fprintf(out, "%s\\u%04x", is_dot ? "\\" : "", (unsigned)code);
        else if (code == '&' && is_dot)
            fputs("&amp;", out);
        else if (code == '"' || code == '\\')
            fprintf(out, "\\%c", (int)code);
        else
            fwrite(first, 1, (size_t)(rest - first), out);
    }
    putc('"', out);
}

void text_quote(FILE *out, const char *text) {
    text_write_quoted(out, text, false);
}

void text_quote_for_dot(FILE *out, const char *text) {
    text_write_quoted(out, text, true);
}

int text_flush(const bobbin_pool *pool, FILE *out, const char *caller) {
    const bool was_flushed = fflush(out) == 0;
    if (was_flushed && !ferror(out))
        return BOBBIN_OK;
    char why[128];
    snprintf(why, sizeof why, "cannot write: %s",
             was_flushed ? "the stream has an error" : strerror(errno));
    return fail_call(pool, BOBBIN_CLOSED, caller, why);
}
