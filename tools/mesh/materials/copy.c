/* Puts a mesh's libraries and textures beside its output. */
#include "common/output.h"
#include "mesh/io/format.h"
#include "mesh/materials/materials.h"

#include <errno.h>
#include <stdio.h>

enum { BLOCK_SIZE = 16384 };

static size_t block_at(const struct source *source, size_t offset) {
    return source->end - offset < BLOCK_SIZE ? source->end - offset : BLOCK_SIZE;
}

static bool has_content_of(const struct source *source, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct work work = {0};
    struct source other;
    bool same = source_open(&work, &other, path) == 0 && other.end == source->end;
    for (size_t offset = 0; same && offset < source->end; offset += BLOCK_SIZE) {
        char ours[BLOCK_SIZE], theirs[BLOCK_SIZE];
        size_t size = block_at(source, offset);
        same = !bobbin_cancelled() && source_read(source, offset, ours, size, &work.fault) == 0 &&
               source_read(&other, offset, theirs, size, &work.fault) == 0 &&
               memcmp(ours, theirs, size) == 0;
    }
    source_close(&other);
    return same;
}

/* Returns 0 or an errno value. */
static int write_copy(const struct source *source, const char *path, const char *like) {
    struct output output;
    struct stat status;
    struct fault fault;
    int error = output_open(&output, path, OUTPUT_NEW);
    if (!error && stat(like, &status) == 0)
        output_copy_permissions(&output, &status);
    for (size_t offset = 0; !error && offset < source->end; offset += BLOCK_SIZE) {
        char block[BLOCK_SIZE];
        size_t size = block_at(source, offset);
        error = bobbin_cancelled() ? ECANCELED
                : source_read(source, offset, block, size, &fault)
                    ? EIO
                    : output_write(&output, block, size);
    }
    if (!error)
        return output_commit(&output, false);
    output_discard(&output);
    return error;
}

static int copy_source(struct work *work, const struct source *source, const struct tree *to,
                       const char *path, const char *like) {
    char full[PATH_MAX];
    int error = tree_prepare(to, path, full);
    if (!error)
        error = write_copy(source, full, like);
    if (error == EXDEV) {
        note_add(&work->notes[NOTE_NOT_COPIED], "%.150s (a link leads out of the output's folder)",
                 path);
    } else if (error == EEXIST || error == EISDIR) {
        if (!has_content_of(source, full))
            note_add(&work->notes[NOTE_NOT_COPIED], "%.150s (a different file has its name)", path);
    } else if (error) {
        char doing[200];
        snprintf(doing, sizeof doing, "cannot copy %.150s", path);
        return error == ECANCELED ? BOBBIN_CANCELLED : refuse_errno(&work->fault, doing, error);
    }
    return 0;
}

static int copy_file(struct work *work, const struct tree *from, const struct tree *to,
                     const char *path, const char *like) {
    char real[PATH_MAX], other[PATH_MAX];
    enum lookup found = tree_find(from, path, real);
    bool is_there = tree_find(to, path, other) != LOOKUP_MISSING;
    if (is_there && (found == LOOKUP_MISSING || strcmp(real, other) == 0))
        return 0;
    if (found == LOOKUP_MISSING) {
        note_add(&work->notes[NOTE_MISSING], "%.150s", path);
        return 0;
    }
    /* A mesh could take the name of a later output. */
    if (found == LOOKUP_OUTSIDE || format_from_path(path)) {
        note_add(&work->notes[NOTE_NOT_COPIED], "%.150s (%s)", path,
                 found == LOOKUP_OUTSIDE ? "outside the input's folder" : "a mesh");
        return 0;
    }
    struct source source;
    int status = source_open(work, &source, real);
    if (status == MESH_REFUSED)
        note_add(&work->notes[NOTE_NOT_COPIED], "%.150s (%.80s)", path, work->fault.cause);
    status = status == MESH_REFUSED ? 0
             : status               ? status
                                    : copy_source(work, &source, to, path, like);
    source_close(&source);
    return status;
}

int materials_copy(struct work *work, const struct materials *materials, const struct tree *to,
                   const char *like) {
    int status = 0;
    for (size_t i = 0; i < materials->files.count && !status; i++)
        status = copy_file(work, &materials->tree, to, materials->files.items[i], like);
    return status;
}
