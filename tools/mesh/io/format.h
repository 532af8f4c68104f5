/* The file formats and their names. */
#ifndef MESH_IO_FORMAT_H
#define MESH_IO_FORMAT_H

#include "mesh/io/source.h"

enum format { FORMAT_NONE, FORMAT_OBJ, FORMAT_STL, FORMAT_PLY, FORMAT_GLB /* only written */ };
enum encoding { ENCODING_TEXT, ENCODING_LITTLE_ENDIAN, ENCODING_BIG_ENDIAN };

/* What a reader keeps besides the geometry: any of these together. */
enum keep {
    KEEP_GEOMETRY = 0,
    KEEP_ATTRIBUTES = 1, /* the mesh's normals, texture coordinates and colours */
    KEEP_MATERIALS = 2,
    KEEP_FILE = 4, /* whatever it takes to write the same format again */
};

enum { STL_HEADER_SIZE = 80, STL_PREAMBLE_SIZE = 84, STL_FACET_SIZE = 50 };

enum format format_from_word(const char *word); /* "obj" or "OBJ"; else FORMAT_NONE */
enum format format_from_path(const char *path); /* by its extension, before any ".gz" */
bool is_gzip_path(const char *path);
const char *last_dot_before_gz(const char *path); /* NULL if there is none */
/* Of text. OBJ has no first word of its own, so its reader refuses those of the others. */
enum format format_from_first_word(const char *word);
const char *format_extension(enum format format);
const char *format_name(enum format format, enum encoding encoding); /* "ply-binary-le" */

#endif
