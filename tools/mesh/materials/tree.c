/* Resolves references, and keeps them within their tree. */
#include "mesh/materials/tree.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void tree_open(struct tree *tree, const char *path, size_t length) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)length, path);
    size_t size = realpath(folder, tree->root) ? strlen(tree->root) : 0;
    if (size == 0 || size + 1 == PATH_MAX)
        tree->root[0] = '\0';
    else if (size > 1)
        stpcpy(tree->root + size, "/");
}

static bool contains(const struct tree *tree, const char *real) {
    size_t length = strlen(tree->root) - 1;
    return strncmp(real, tree->root, length) == 0 && (real[length] == '/' || !real[length]);
}

static bool leads_outside(const char *path) {
    return path[0] == '/' || strncmp(path, "../", 3) == 0;
}

static bool make_full(const struct tree *tree, const char *path, char full[PATH_MAX]) {
    return tree->root[0] &&
           snprintf(full, PATH_MAX, "%s%s", path[0] == '/' ? "" : tree->root, path) < PATH_MAX;
}

enum lookup tree_find(const struct tree *tree, const char *path, char real[PATH_MAX]) {
    char full[PATH_MAX];
    struct stat status;
    if (!make_full(tree, path, full) || !realpath(full, real) || stat(real, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return LOOKUP_MISSING;
    return leads_outside(path) || !contains(tree, real) ? LOOKUP_OUTSIDE : LOOKUP_FOUND;
}

/* Turns backslashes into slashes, and removes "." and all ".." but those at the start. */
static void normalise(char *path) {
    char *base = path + (*path == '/' || *path == '\\'), *out = base;
    if (base > path)
        *path = '/';
    for (const char *at = base; *at;) {
        size_t length = strcspn(at, "/\\"), taken = length + (at[length] != '\0');
        bool is_parent = length == 2 && at[0] == '.' && at[1] == '.';
        if (is_parent && out > base) {
            for (out--; out > base && out[-1] != '/';)
                out--;
        } else if (length > 1 || (length == 1 && *at != '.')) {
            out = (char *)memmove(out, at, length) + length;
            if (taken > length)
                *out++ = '/';
            base = is_parent ? out : base;
        }
        at += taken;
    }
    *out = '\0';
}

static bool try_reference(const struct tree *tree, const char *from, const char *reference,
                          char path[PATH_MAX]) {
    const char *slash = strrchr(from, '/');
    bool is_absolute = reference[0] == '/' || reference[0] == '\\';
    snprintf(path, PATH_MAX, "%.*s%s", slash && !is_absolute ? (int)(slash + 1 - from) : 0, from,
             reference);
    normalise(path);
    char real[PATH_MAX];
    return tree_find(tree, path, real) == LOOKUP_FOUND;
}

bool tree_resolve(const struct tree *tree, const char *from, const char *reference,
                  char path[PATH_MAX]) {
    const char *name = reference + strlen(reference);
    while (name > reference && name[-1] != '/' && name[-1] != '\\')
        name--;
    return try_reference(tree, from, reference, path) ||
           (name > reference &&
            (try_reference(tree, from, name, path) || try_reference(tree, from, reference, path)));
}

int tree_prepare(const struct tree *tree, const char *path, char full[PATH_MAX]) {
    if (leads_outside(path) || !make_full(tree, path, full))
        return leads_outside(path) ? EXDEV : ENAMETOOLONG;
    for (char *slash = full + strlen(tree->root); (slash = strchr(slash, '/')); *slash++ = '/') {
        char real[PATH_MAX];
        *slash = '\0';
        if ((mkdir(full, 0777) != 0 && errno != EEXIST) || !realpath(full, real))
            return errno;
        if (!contains(tree, real))
            return EXDEV;
    }
    return 0;
}
