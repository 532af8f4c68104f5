/* The suffixes of gzip files, and the names that follow from them. `suffix` is that of -S. */
#ifndef TOOLS_GZIP_NAMES_H
#define TOOLS_GZIP_NAMES_H

#include <stdbool.h>

const char *name_without_folder(const char *path);
bool name_has_suffix(const char *path, const char *suffix);
/* Whether a regular file counts as compressed already. Ordinary files also end in .z, -z or _z, so
 * for those this reads the first bytes. */
bool name_marks_gzip_file(const char *path, const char *suffix);

/* These return a string to free, or NULL when memory runs out. */
char *name_compressed(const char *path, const char *suffix);
/* The name `stored` in a header, beside `path`. If that is no file's name, `path` less its suffix.
 */
char *name_decompressed(const char *path, const char *suffix, const char *stored);

#endif
