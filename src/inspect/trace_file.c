#include "inspect/trace_file.h"

#include "base/assert.h"
#include "base/memory.h"
#include "inspect/tracing.h"
#include "os/os.h"

#include <bobbin/inspect.h>
#include <errno.h>
#include <string.h>

#define TRACE_VARIABLE "BOBBIN_TRACE"

struct trace_file {
    struct trace_file *next;
    bobbin_pool *pool;
    FILE *stream;
    uint32_t process;
};

static struct os_mutex trace_files_lock = OS_MUTEX_INIT;
static struct trace_file *trace_files;
static atomic_u32 trace_files_named;
/* The last process to open one. The child of a fork leaves its parent's files, and lock, alone. */
static atomic_u32 trace_files_process;

#define LONGEST_NUMBER ".4294967295"

/* The first pool's file is `path` itself. For file.json the next pool's is file.2.json. `path` has
 * room for LONGEST_NUMBER more. */
static void trace_file_add_number(char *path) {
    const uint32_t number = fetch_add(&trace_files_named, 1) + 1;
    if (number == 1)
        return;
    char *base = path;
    for (char *separator; (separator = strpbrk(base, OS_PATH_SEPARATORS));)
        base = separator + 1;
    char *dot = strrchr(base, '.');
    char *suffix = dot && dot != base ? dot : strchr(base, 0);
    char digits[sizeof LONGEST_NUMBER];
    const size_t length = (size_t)snprintf(digits, sizeof digits, ".%u", (unsigned)number);
    memmove(suffix + length, suffix, strlen(suffix) + 1);
    memcpy(suffix, digits, length);
}

static void trace_file_start(struct trace_file *file, bobbin_pool *pool, FILE *stream) {
    bobbin_trace_start(pool);
    pool->scheduler.trace.is_lasting = true;
    store_relaxed(&trace_files_process, os_process_id());
    os_mutex_lock(&trace_files_lock);
    *file = (struct trace_file){trace_files, pool, stream, os_process_id()};
    trace_files = file;
    os_mutex_unlock(&trace_files_lock);
}

static void trace_file_create(bobbin_pool *pool, const char *path) {
    struct allocator *allocator = pool->scheduler.allocator;
    struct trace_file *file = memory_alloc(allocator, sizeof *file);
    FILE *stream = file ? os_file_create(path) : NULL;
    if (stream) {
        trace_file_start(file, pool, stream);
        return;
    }
    report(&pool->scheduler.reporter, file ? BOBBIN_INVALID : BOBBIN_NO_MEMORY,
           TRACE_VARIABLE ": cannot open %s: %s", path, strerror(file ? errno : ENOMEM));
    memory_free(allocator, file, sizeof *file);
}

void trace_file_open(bobbin_pool *pool) {

    const size_t length = os_environment(TRACE_VARIABLE, NULL, 0);
    if (!length)
        return;
    const size_t size = length + sizeof LONGEST_NUMBER;
    char *path = memory_alloc(pool->scheduler.allocator, size);
    if (!path) {
        fail_no_memory(pool, TRACE_VARIABLE);
        return;
    }
    os_environment(TRACE_VARIABLE, path, length + 1);
    trace_file_add_number(path);
    trace_file_create(pool, path);
    memory_free(pool->scheduler.allocator, path, size);
}

/* Takes the pool's file off the list, or any for NULL. */
static struct trace_file *trace_file_take(const bobbin_pool *pool) {
    ASSERT(os_mutex_is_held(&trace_files_lock));
    struct trace_file **from = &trace_files;
    while (*from && ((*from)->process != os_process_id() || (pool && (*from)->pool != pool)))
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
    os_mutex_lock(&trace_files_lock);
    struct trace_file *file = trace_file_take(pool);
    os_mutex_unlock(&trace_files_lock);
    if (!file)
        return false;
    const int status = tracing_write(file->pool, file->stream, TRACE_VARIABLE);
    if (fclose(file->stream) != 0 && !status)
        fail_call(file->pool, BOBBIN_CLOSED, TRACE_VARIABLE, strerror(errno));
    bobbin_pool *owner = file->pool;
    memory_free(owner->scheduler.allocator, file, sizeof *file);
    pool_release(owner);
    return true;
}

void trace_file_close(bobbin_pool *pool) {

    if (pool->scheduler.trace.is_lasting)
        trace_file_finish(pool);
}

RUNS_AT_UNLOAD(trace_files_finish_at_exit) {
    const uint32_t process = load_relaxed(&trace_files_process);
    while (process && process == os_process_id() && trace_file_finish(NULL)) {
    }
}
