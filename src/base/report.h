/* Tells the user of misuse, and of failures that nobody awaited. */
#ifndef BOBBIN_BASE_REPORT_H
#define BOBBIN_BASE_REPORT_H

#include "os/compiler.h"

struct reporter {
    void (*on_error)(void *user, int status, const char *message);
    void *user;
};

/* Formats a message and hands it to the reporter, or writes it to stderr as one line where there is
 * no reporter or no callback. Returns `status`, and leaves errno alone. The caller must hold
 * no lock, since the callback may call the library. */
INTERNAL RARE PRINTF_LIKE(3, 4) int report(const struct reporter *reporter, int status,
                                           const char *format, ...);
/* The same for a finished message, of any length. */
INTERNAL RARE void report_text(const struct reporter *reporter, int status, const char *message);

#endif
