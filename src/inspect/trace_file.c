#include "inspect/trace_file.h"

#include "base/memory.h"
#include "inspect/tracing.h"

#include <bobbin/inspect.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#define TRACE_VARIABLE "BOBBIN_TRACE"

struct trace_file {
    struct trace_file *next;
    bobbin_pool *pool;
    FILE *stream;
    pid_t process;
};

static pthread_mutex_t trace_files_lock = PTHREAD_MUTEX_INITIALIZER;
static struct trace_file *trace_files;
static atomic_u32 trace_files_named;
/* The last process to open one. The child of a fork leaves its parent's files, and lock, alone. */
static atomic_u32 trace_files_process;

/* The first pool's is `path`; for file.json the next is file.2.json. NULL if there is no memory. */
static char *trace_file_name(const char *path) {
    const uint32_t number = fetch_add(&trace_files_named, 1) + 1;
    const size_t size = strlen(path) + sizeof ".4294967295";
    const char *slash = strrchr(path, '/');
    const char *base = slash ? slash + 1 : path;
    const char *dot = strrchr(base, '.');
    const char *suffix = dot && dot != base ? dot : strchr(base, 0);
    char *name = memory_allocate(size);
    if (name && number == 1)
        snprintf(name, size, "%s", path);
    else if (name)
        snprintf(name, size, "%.*s.%u%s", (int)(suffix - path), path, (unsigned)number, suffix);
    return name;
}

void trace_file_open(bobbin_pool *pool) {
    /* A set-user-ID program must not let its caller choose a file for it to write. */
    const char *path = secure_getenv(TRACE_VARIABLE);
    if (!path || !*path)
        return;
    char *name = trace_file_name(path);
    struct trace_file *file = name ? memory_allocate(sizeof *file) : NULL;
    FILE *stream = file ? fopen(name, "we") : NULL;
    if (stream) {
        bobbin_trace_start(pool);
        pool->scheduler.trace.is_lasting = true;
        store_relaxed(&trace_files_process, (uint32_t)getpid());
        pthread_mutex_lock(&trace_files_lock);
        *file = (struct trace_file){trace_files, pool, stream, getpid()};
        trace_files = file;
        pthread_mutex_unlock(&trace_files_lock);
    } else {
        report(&pool->scheduler.reporter, file ? BOBBIN_INVALID : BOBBIN_NO_MEMORY,
               TRACE_VARIABLE ": cannot open %s: %s", name ? name : path, strerror(errno));
        free(file);
    }
    free(name);
}

/* Takes the pool's file off the list, or any for NULL. */
static struct trace_file *trace_file_take(const bobbin_pool *pool) {
    struct trace_file **from = &trace_files;
    while (*from && ((*from)->process != getpid() || (pool && (*from)->pool != pool)))
        from = &(*from)->next;
    struct trace_file *file = *from;
    if (file) {
        *from = file->next;
        /* Another thread may destroy the pool while an exit writes its trace. */
        fetch_add(&file->pool->references, 1);
    }
    return file;
}

static bool trace_file_finish(const bobbin_pool *pool) {
    pthread_mutex_lock(&trace_files_lock);
    struct trace_file *file = trace_file_take(pool);
    pthread_mutex_unlock(&trace_files_lock);
    if (!file)
        return false;
    const int status = tracing_write(file->pool, file->stream, TRACE_VARIABLE);
    if (fclose(file->stream) != 0 && !status)
        fail_call(file->pool, BOBBIN_CLOSED, TRACE_VARIABLE, strerror(errno));
    pool_release(file->pool);
    free(file);
    return true;
}

void trace_file_close(bobbin_pool *pool) {
    if (pool->scheduler.trace.is_lasting)
        trace_file_finish(pool);
}

__attribute__((destructor)) static void trace_files_finish_at_exit(void) {
    const uint32_t process = load_relaxed(&trace_files_process);
    while (process && process == (uint32_t)getpid() && trace_file_finish(NULL)) {
    }
}
