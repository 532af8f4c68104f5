/* Opens, checks and replaces one file.
 * Invariant: an input is removed only when all of it is in an output that is on the disk. */
#include "gzip/file.h"

#include "common/message.h"
#include "common/portable.h"
#include "common/stream.h"
#include "gzip/names.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *input_name(const struct gzip_file *file) {
    return file->path ? file->path : "standard input";
}

static const char *output_name(const struct gzip_file *file) {
    return file->output_path ? file->output_path : "standard output";
}

static bool refuse(struct gzip_file *file, const char *name, const char *cause) {
    if (cause)
        message_error("%s: %s", name, cause);
    file->failed = true;
    return false;
}

static bool fail(struct gzip_file *file, const char *name, int error) {
    if (error == EEXIST)
        return refuse(file, name, "already exists; -f overwrites it");
    return refuse(file, name, error == ECANCELED ? NULL : describe_error(error).text);
}

void file_init(struct gzip_file *file, const struct gzip_context *context, const char *path,
               size_t window) {
    const struct gzip_settings *settings = context->settings;
    enum destination destination =
        !path && settings->destination == TO_FILE ? TO_STDOUT : settings->destination;
    *file = (struct gzip_file){
        .path = path,
        .destination = destination,
        .transfer = {.context = context,
                     .input = -1,
                     .window = window,
                     .copy_other = settings->force && destination == TO_STDOUT},
    };
}

static bool is_input(const struct gzip_file *file, const struct stat *other) {
    return other->st_dev == file->status.st_dev && other->st_ino == file->status.st_ino;
}

static bool open_input(struct gzip_file *file, const struct gzip_settings *settings) {
    bool to_file = file->destination == TO_FILE;
    int flags = to_file && !settings->force ? O_NOFOLLOW : 0;
    int fd = file->path ? stream_open(file->path, flags) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    file->transfer.input = fd;
    if (fd < 0 && errno == ELOOP && (flags & O_NOFOLLOW))
        return refuse(file, file->path, "is a symbolic link; use -c or -f");
    if (fd < 0 || fstat(fd, &file->status) != 0)
        return fail(file, input_name(file), errno);
    if (to_file && !S_ISREG(file->status.st_mode))
        return refuse(file, file->path, "is not a regular file; use -c");
    if (to_file && file->status.st_nlink > 1 && !settings->keep && !settings->force)
        return refuse(file, file->path, "has other hard links; use -k or -f");
    if (settings->decompress && !settings->force && isatty(fd))
        return refuse(file, input_name(file), "is a terminal; -f reads compressed data from it");
    return transfer_open(&file->transfer) || fail(file, input_name(file), ENOMEM);
}

/* A time that the header's 32 bits cannot hold is left out. */
static void describe_origin(struct gzip_file *file) {
    struct origin *origin = &file->transfer.origin;
    time_t time = file->status.st_mtim.tv_sec;
    if (!S_ISREG(file->status.st_mode))
        return;
    if (time > 0 && (uint64_t)time <= UINT32_MAX)
        origin->time = (uint32_t)time;
    if (file->path)
        snprintf(origin->name, sizeof origin->name, "%s", name_without_folder(file->path));
}

static bool name_output(struct gzip_file *file, const struct gzip_settings *settings) {
    if (settings->decompress && (settings->use_origin || settings->list))
        transfer_peek_origin(&file->transfer);
    const char *path = file->path ? file->path : "stdout"; /* as gzip -l has it */
    const char *stored = settings->use_origin ? file->transfer.origin.name : "";
    file->output_path = settings->decompress ? name_decompressed(path, settings->suffix, stored)
                                             : name_compressed(path, settings->suffix);
    return file->output_path || fail(file, input_name(file), ENOMEM);
}

static bool open_standard_output(struct gzip_file *file, const struct gzip_settings *settings) {
    if (!settings->decompress && !settings->force && isatty(STDOUT_FILENO))
        return refuse(file, output_name(file), "is a terminal; -f writes compressed data to it");
    struct stat out;
    if (fstat(STDOUT_FILENO, &out) == 0 && S_ISREG(out.st_mode) && is_input(file, &out))
        return refuse(file, input_name(file), "is also the output");
    int error = output_open(&file->output, "-", OUTPUT_NAMED);
    return !error || fail(file, output_name(file), error);
}

static bool open_output_file(struct gzip_file *file, const struct gzip_settings *settings) {
    if (settings->decompress && !name_has_suffix(file->path, settings->suffix))
        return refuse(file, file->path, "does not end in .gz or .tgz; -c decompresses it");
    if (!settings->decompress && !settings->force &&
        name_marks_gzip_file(file->path, settings->suffix)) {
        /* No failure, so that `bobbin gzip *` can be run twice. */
        if (!settings->quiet)
            message_error("%s: already has a gzip suffix; left as it is", file->path);
        return false;
    }
    if (!name_output(file, settings))
        return false;
    if (strcmp(file->output_path, file->path) == 0)
        return refuse(file, file->path, "has its own name stored in it; decompress it without -N");
    int error = output_open(&file->output, file->output_path,
                            settings->force ? OUTPUT_REPLACE : OUTPUT_NEW);
    return !error || fail(file, file->output_path, error);
}

/* With a whole block in the pipe, the process at its other end works while we do. */
static void widen_if_pipe(int fd) {
#ifdef USES_LINUX_CALLS
    int size = fcntl(fd, F_GETPIPE_SZ);
    if (size > 0 && size < MEMBER_MOST_PLAIN)
        fcntl(fd, F_SETPIPE_SZ, MEMBER_MOST_PLAIN);
#else
    (void)fd;
#endif
}

static void report_fault(struct gzip_file *file, struct fault fault) {
    if (fault.kind == FAULT_WRITE)
        fail(file, output_name(file), fault.error);
    else if (fault.kind == FAULT_READ)
        fail(file, input_name(file), fault.error);
    else
        refuse(file, input_name(file), fault.cause);
}

static void report_sizes(const struct gzip_file *file) {
    message_line("%s: %" PRIu64 " -> %" PRIu64 " bytes%s", input_name(file),
                 file->transfer.bytes_read, file->transfer.bytes_written,
                 file->destination == TO_NOWHERE ? ", OK" : "");
}

void file_convert(struct gzip_file *file) {
    const struct gzip_settings *settings = file->transfer.context->settings;
    if (!open_input(file, settings) ||
        (file->destination == TO_STDOUT && !open_standard_output(file, settings)) ||
        (file->destination == TO_FILE && !open_output_file(file, settings)) ||
        (settings->list && !name_output(file, settings)))
        return;
    if (settings->use_origin && !settings->decompress)
        describe_origin(file);
    widen_if_pipe(file->transfer.input);
    if (file->output.is_open) {
        widen_if_pipe(file->output.fd);
        file->transfer.output = &file->output;
    }
    transfer_run(&file->transfer);
    struct fault fault = file->transfer.fault;
    if (fault.kind)
        report_fault(file, fault);
    else if (settings->verbose && !settings->list)
        report_sizes(file);
    /* What precedes trailing data is whole, and worth keeping beside its input. */
    file->is_whole = !fault.kind || fault.kind == FAULT_TRAILING_DATA;
    if (!file->is_whole)
        output_discard(&file->output);
}

struct timespec file_output_time(const struct gzip_file *file) {
    const struct gzip_settings *settings = file->transfer.context->settings;
    uint32_t stored = settings->decompress && settings->use_origin ? file->transfer.origin.time : 0;
    return stored ? (struct timespec){.tv_sec = stored} : file->status.st_mtim;
}

static bool input_is_unchanged(const struct gzip_file *file) {
    const struct stat *then = &file->status;
    struct stat now;
    return stat(file->path, &now) == 0 && is_input(file, &now) && now.st_size == then->st_size &&
           now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

void file_finish(struct gzip_file *file) {
    bool to_file = file->destination == TO_FILE;
    bool remove_input = to_file && !file->transfer.context->settings->keep && !file->failed;
    if (to_file) {
        output_copy_permissions(&file->output, &file->status);
        futimens(file->output.fd,
                 (struct timespec[]){file->status.st_atim, file_output_time(file)});
    }
    int error = output_commit(&file->output, remove_input);
    if (error)
        fail(file, output_name(file), error);
    else if (remove_input && !input_is_unchanged(file))
        refuse(file, file->path, "changed while it was read, so it is kept");
    else if (remove_input && unlink(file->path) != 0)
        fail(file, file->path, errno);
}

void file_close(struct gzip_file *file) {
    output_discard(&file->output);
    transfer_close(&file->transfer);
    if (file->transfer.input >= 0)
        close(file->transfer.input);
    free(file->output_path);
}
