/* Reads inputs with pread. A mapping would count against memory, and kill the process if the file
 * were cut short meanwhile. */
#include "mesh/io/source.h"

#include "common/portable.h"
#include "common/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BLOCK_SIZE = 1 << 20 };

static int slurp(struct work *work, int fd, struct bytes *content) {
    for (size_t got = BLOCK_SIZE; got == BLOCK_SIZE; content->count += got) {
        if (!bytes_reserve(content, BLOCK_SIZE))
            return BOBBIN_NO_MEMORY;
        int error = stream_read(fd, content->items + content->count, BLOCK_SIZE, &got);
        if (error == ECANCELED || bobbin_cancelled())
            return BOBBIN_CANCELLED;
        if (error)
            return refuse_errno(&work->fault, "cannot read", error);
    }
    return 0;
}

int source_open(struct work *work, struct source *source, const char *path) {
    *source = (struct source){0};
    source->fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    source->on_disk = source->fd >= 0;
    if (!source->on_disk || fstat(source->fd, &source->opened) != 0)
        return refuse_errno(&work->fault, "cannot open", errno);
    if (S_ISREG(source->opened.st_mode) && source->opened.st_size > 0 &&
        lseek(source->fd, 0, SEEK_CUR) == 0) {
        source->end = (size_t)source->opened.st_size;
        return 0;
    }
    struct bytes content = {0};
    int status = slurp(work, source->fd, &content);
    source_adopt(source, &content);
    return status;
}

void source_close(struct source *source) {
    if (!source->borrowed) {
        if (source->on_disk)
            close(source->fd);
        free(source->memory.items);
    }
    *source = (struct source){0};
}

struct source source_borrow(const struct source *source) {
    struct source view = *source;
    view.borrowed = true;
    return view;
}

void source_adopt(struct source *source, struct bytes *content) {
    source_close(source);
    source->memory = *content;
    source->end = content->count;
    *content = (struct bytes){0};
}

int source_refuse_changed(struct fault *fault) {
    return refuse(fault, 0, "the file changed while it was being read");
}

int source_read(const struct source *source, size_t offset, char *data, size_t size,
                struct fault *fault) {
    if (!source->on_disk && size > 0) {
        memcpy(data, source->memory.items + offset, size);
        return 0;
    }
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(source->fd, data + done, transfer_size(size - done), (off_t)(offset + done));
        if (got == 0)
            return source_refuse_changed(fault);
        if (got < 0 && errno != EINTR)
            return refuse_errno(fault, "cannot read", errno);
        done += got > 0 ? (size_t)got : 0;
    }
    return 0;
}

int source_load(struct work *work, struct source *source) {
    if (!source->on_disk)
        return 0;
    struct bytes content = {0};
    int status = bytes_reserve(&content, source->end) ? 0 : BOBBIN_NO_MEMORY;
    while (!status && content.count < source->end) {
        size_t left = source->end - content.count, size = left < BLOCK_SIZE ? left : BLOCK_SIZE;
        status = bobbin_cancelled()
                     ? BOBBIN_CANCELLED
                     : source_read(source, content.count, content.items + content.count, size,
                                   &work->fault);
        content.count += size;
    }
    if (!status)
        status = source_check_unchanged(source, &work->fault);
    if (status) {
        free(content.items);
        return status;
    }
    size_t begin = source->begin;
    source_adopt(source, &content);
    source->begin = begin;
    return 0;
}

int source_check_unchanged(const struct source *source, struct fault *fault) {
    struct stat now;
    if (!source->on_disk || fstat(source->fd, &now) != 0)
        return 0;
    const struct stat *then = &source->opened;
    bool same = now.st_size == then->st_size && now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
                now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
    return same ? 0 : source_refuse_changed(fault);
}

int source_blame(struct work *work, const struct source *source, size_t offset) {
    char block[16384], last = 0;
    uint64_t line = 1;
    for (size_t done = 0; done < offset; done += sizeof block) {
        size_t size = offset - done < sizeof block ? offset - done : sizeof block;
        if (source_read(source, done, block, size, &work->fault) != 0)
            return MESH_REFUSED;
        for (size_t i = 0; i < size; last = block[i++])
            line += block[i] == '\r' || (block[i] == '\n' && last != '\r');
    }
    /* The second half of a CRLF still belongs to its line. */
    if (last == '\r' && offset < source->end &&
        source_read(source, offset, block, 1, &work->fault) == 0 && block[0] == '\n')
        line--;
    work->fault.line = line;
    return MESH_REFUSED;
}
