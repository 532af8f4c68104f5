/* What the dump and the trace share as they write to the user's stream. */
#ifndef BOBBIN_INSPECT_TEXT_H
#define BOBBIN_INSPECT_TEXT_H

#include "task/error.h"
#include "task/store.h"

#include <stdio.h>

/* Writes a JSON string, which is harmless on a terminal too. A byte that is not UTF-8 becomes
 * U+FFFD. */
INTERNAL void text_quote(FILE *out, const char *text);
/* The same as a DOT label, which Graphviz shows as text_quote would write it, less the quoting. */
INTERNAL void text_quote_for_dot(FILE *out, const char *text);
/* Flushes the stream. BOBBIN_CLOSED, after a report, if a write to it has failed. */
INTERNAL int text_flush(const bobbin_pool *pool, FILE *out, const char *caller);

#endif
