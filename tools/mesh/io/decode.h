/* Turns a source that holds text into UTF-8. */
#ifndef MESH_IO_DECODE_H
#define MESH_IO_DECODE_H

#include "mesh/io/source.h"

/* The UTF-16 or UTF-32 encoding that a byte order mark names, for iconv; else NULL. */
const char *marked_encoding(const char *start, size_t size);
/* `encoding` is NULL for text that needs no conversion. A byte order mark is left out. */
int decode_text(struct work *work, struct source *source, const char *encoding);
/* Leaves out the end-of-file byte that DOS and some C programs add to text. */
int trim_text(struct work *work, struct source *source);

#endif
