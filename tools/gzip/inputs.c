/* Lists the input files, walking folders in the order of their names. */
#include "gzip/inputs.h"

#include "common/message.h"
#include "gzip/names.h"

#include <bobbin.h>
#include <errno.h>
#include <fts.h>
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
        struct input *items = reallocarray(inputs->items, capacity, sizeof *items);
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

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_folder(struct inputs *inputs, const struct gzip_settings *settings, char *path) {
    char *roots[] = {path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk)
        return complain(path, errno);
    bool ok = true;
    while (!bobbin_cancelled()) {
        errno = 0;
        const FTSENT *entry = fts_read(walk);
        if (!entry) {
            ok &= errno == 0 || complain(path, errno);
            break;
        }
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            ok = complain(entry->fts_path, entry->fts_errno);
        else if (entry->fts_info == FTS_F &&
                 name_marks_gzip_file(entry->fts_path, settings->suffix) == settings->decompress)
            ok &= append(inputs, entry->fts_path, entry->fts_statp);
    }
    fts_close(walk);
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
