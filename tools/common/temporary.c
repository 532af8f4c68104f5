/* Creates, renames and removes temporary files.
 * Invariant: outside the lock, a temporary file exists exactly while it is on the list. */
#include "common/temporary.h"

#include "common/portable.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct temporary {
    struct temporary *next, **link; /* *link points to this one */
    char path[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct temporary *files;
static unsigned long serial;

static void remember(struct temporary *file) {
    file->next = files;
    file->link = &files;
    if (files)
        files->link = &file->next;
    files = file;
}

/* The name leaves out the target's, which may already be as long as a name can be. mkstemp would
 * ignore the umask and the folder's default permissions. */
int temporary_create(const char *target, mode_t mode, struct temporary **file, int *fd) {
    const char *slash = strrchr(target, '/');
    int folder = slash ? (int)(slash - target) + 1 : 0;
    size_t size = (size_t)folder + 64;
    struct temporary *made = malloc(sizeof *made + size);
    if (!made)
        return ENOMEM;
    int error;
    pthread_mutex_lock(&lock);
    do {
        snprintf(made->path, size, "%.*s.bobbin-%d-%lu.tmp", folder, target, getpid(), serial++);
        *fd = open(made->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        error = *fd < 0 ? errno : 0;
    } while (error == EEXIST);
    if (error) {
        free(made);
    } else {
        remember(made);
        *file = made;
    }
    pthread_mutex_unlock(&lock);
    return error;
}

/* Fails with EEXIST if `to` exists, with no moment at which another process could create it. */
static int rename_exclusively(const char *from, const char *to) {
#if defined(USES_LINUX_CALLS) && defined(RENAME_NOREPLACE)
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
#else
    return link(from, to) == 0 ? unlink(from) : -1;
#endif
}

static int rename_if_absent(const char *from, const char *to) {
    if (rename_exclusively(from, to) == 0)
        return 0;
    /* NFS lacks the flag, and FAT has no links. Any other cause makes the rename fail too. */
    struct stat existing;
    if (errno != EEXIST && lstat(to, &existing) != 0)
        return rename(from, to);
    errno = EEXIST;
    return -1;
}

static void forget_and_unlock(struct temporary *file) {
    *file->link = file->next;
    if (file->next)
        file->next->link = file->link;
    pthread_mutex_unlock(&lock);
    free(file);
}

int temporary_rename(struct temporary *file, const char *target, bool replace) {
    pthread_mutex_lock(&lock);
    int failed = replace ? rename(file->path, target) : rename_if_absent(file->path, target);
    int error = failed ? errno : 0;
    if (failed)
        unlink(file->path);
    forget_and_unlock(file);
    return error;
}

void temporary_remove(struct temporary *file) {
    pthread_mutex_lock(&lock);
    unlink(file->path);
    forget_and_unlock(file);
}

void temporary_remove_all(void) {
    pthread_mutex_lock(&lock);
    for (struct temporary *file = files; file; file = file->next)
        unlink(file->path);
}
