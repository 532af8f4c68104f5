/* The folder within which a mesh may refer to other files. A mesh file is not trusted, so no
 * reference leads out of it, by "..", by an absolute path or by a link. */
#ifndef MESH_MATERIALS_TREE_H
#define MESH_MATERIALS_TREE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* Zeroed, it has no files. */
struct tree {
    char root[PATH_MAX]; /* without links, and ending in a slash */
};

/* The folder is the first `length` bytes of `path`; none is the working folder. */
void tree_open(struct tree *tree, const char *path, size_t length);

enum lookup { LOOKUP_FOUND, LOOKUP_MISSING, LOOKUP_OUTSIDE };

/* `path` is relative to the root. A regular file is found, and then `real` is its full path. */
enum lookup tree_find(const struct tree *tree, const char *path, char real[PATH_MAX]);
/* Sets `path` to what `reference` means in the file `from`. Both paths are relative to the root.
 * Where that is not found, a file of the same name beside `from` will do. Returns whether there is
 * one or the other. */
bool tree_resolve(const struct tree *tree, const char *from, const char *reference,
                  char path[PATH_MAX]);
/* Makes the folders for a new file, and sets `full` to its path. Returns 0 or an errno value:
 * EXDEV if the file would lie outside. */
int tree_prepare(const struct tree *tree, const char *path, char full[PATH_MAX]);

#endif
