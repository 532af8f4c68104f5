#include "base/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_SIZE = 400 };

/* A task's name is the user's text: its control characters, C1 included, must not reach a
 * terminal. */
static void report_to_stderr(const char *message) {
    char line[4 * MESSAGE_SIZE] = "bobbin: ";
    size_t length = sizeof "bobbin:";
    for (const unsigned char *at = (const unsigned char *)message; *at; at++) {
        if (length + sizeof "\\x00" > sizeof line) {
            fwrite(line, 1, length, stderr);
            length = 0;
        }
        const unsigned char before = at == (const unsigned char *)message ? 0 : at[-1];
        const int is_c1 = (*at == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0) ||
                          (*at >= 0x80 && *at < 0xA0 && (before == 0xC2 || before < 0x80));
        if (*at < 0x20 || *at == 0x7F || is_c1)
            length += (size_t)snprintf(line + length, sizeof line - length, "\\x%02x", *at);
        else
            line[length++] = (char)*at;
    }
    fprintf(stderr, "%.*s\n", (int)length, line);
}

void report_text(const struct reporter *reporter, int status, const char *message) {
    if (reporter && reporter->on_error)
        reporter->on_error(reporter->user, status, message);
    else
        report_to_stderr(message);
}

int report(const struct reporter *reporter, int status, const char *format, ...) {
    const int saved_errno = errno;
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report_text(reporter, status, message);
    errno = saved_errno;
    return status;
}
