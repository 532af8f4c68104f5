/* Lists the input files, walking folders in the order of their names. */
#include "gzip/inputs.h"

#include "common/message.h"
#include "common/portable.h"
#include "gzip/names.h"

#include <bobbin.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool complain(const char *path, int error) {
    message_error("%s: %s", path, strerror(error));
    return false;
}

static bool append(struct inputs *inputs, const char *path, const struct stat *status) {
    const char *name = path ? path : "standard input";
    if (inputs->count == inputs->capacity) {
        size_t capacity = inputs->capacity * 2 + 16;
        struct input *items = reallocate_items(inputs->items, capacity, sizeof *items);
        if (!items)
            return complain(name, ENOMEM);
        inputs->items = items;
        inputs->capacity = capacity;
    }
    struct input input = {.path = path ? strdup(path) : NULL,
                          .size = S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0,
                          .is_regular = S_ISREG(status->st_mode)};
    if (path && !input.path)
        return complain(name, ENOMEM);
    inputs->items[inputs->count++] = input;
    return true;
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_member(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool add_folder(struct inputs *inputs, const struct gzip_settings *settings,
                       const char *folder);

/* Links inside a folder are not followed. */
static bool add_member(struct inputs *inputs, const struct gzip_settings *settings,
                       const char *folder, const char *name) {
    char *path;
    if (asprintf(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name) < 0)
        return complain(folder, ENOMEM);
    struct stat status;
    bool ok = true;
    if (lstat(path, &status) != 0)
        ok = complain(path, errno);
    else if (S_ISDIR(status.st_mode))
        ok = add_folder(inputs, settings, path);
    else if (S_ISREG(status.st_mode) &&
             name_marks_gzip_file(path, settings->suffix) == settings->decompress)
        ok = append(inputs, path, &status);
    free(path);
    return ok;
}

static bool add_folder(struct inputs *inputs, const struct gzip_settings *settings,
                       const char *folder) {
    struct dirent **members;
    int count = scandir(folder, &members, is_member, by_name);
    if (count < 0)
        return complain(folder, errno);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        if (!bobbin_cancelled())
            ok &= add_member(inputs, settings, folder, members[i]->d_name);
        free(members[i]);
    }
    free(members);
    return ok;
}

/* As with gunzip, `notes` may stand for notes.gz. */
static bool add_with_suffix(struct inputs *inputs, const struct gzip_settings *settings,
                            const char *operand) {
    const char *const suffixes[] = {settings->suffix, ".gz", ".z", "-z", "_z"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char *path = name_compressed(operand, suffixes[i]);
        struct stat status;
        bool exists = path && stat(path, &status) == 0;
        bool ok = exists && append(inputs, path, &status);
        free(path);
        if (exists)
            return ok;
    }
    return complain(operand, ENOENT);
}

static bool add_operand(struct inputs *inputs, const struct gzip_settings *settings, char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0)
        return fstat(STDIN_FILENO, &status) == 0 ? append(inputs, NULL, &status)
                                                 : complain("standard input", errno);
    if (stat(path, &status) != 0)
        return errno == ENOENT && settings->decompress ? add_with_suffix(inputs, settings, path)
                                                       : complain(path, errno);
    if (!S_ISDIR(status.st_mode))
        return append(inputs, path, &status);
    if (settings->recursive)
        return add_folder(inputs, settings, path);
    message_error("%s: is a folder; -r takes the files in it", path);
    return false;
}

bool inputs_gather(struct inputs *inputs, const struct gzip_settings *settings, char **operands) {
    bool ok = true;
    for (; *operands; operands++)
        ok &= add_operand(inputs, settings, *operands);
    return ok;
}

void inputs_free(struct inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->items[i].path);
    free(inputs->items);
}
