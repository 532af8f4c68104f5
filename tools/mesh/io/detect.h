/* Tells which reader a file is for. */
#ifndef MESH_IO_DETECT_H
#define MESH_IO_DETECT_H

#include "mesh/io/format.h"

/* Reads the source as text of that format, and counts the vertices, even if it then fails. */
typedef int (*trial_fn)(struct work *work, struct source *source, enum format format,
                        size_t *vertices);

/* Goes by the content. `named` matters only where the bytes could be both text and binary STL.
 * The source is left decompressed, and text as UTF-8. A PLY file's encoding is for its header to
 * say. */
int detect_format(struct work *work, struct source *source, enum format named, trial_fn trial,
                  enum format *format, enum encoding *encoding);

#endif
