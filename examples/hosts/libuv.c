/* Counts a file's lines at a gentle pace, under libuv's event loop. One coroutine awaits libuv's
 * reads, a job for each chunk and a timed pause, in straight-line code. */
#include "libuv_driver.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 64 << 10 };

struct program {
    uv_loop_t uv;
    struct driver driver;
    bobbin_pool *pool;
    const char *path;
    uv_file file;
    bool cancels_in_read; /* --cancel */
    int requests_in_flight;
    bool succeeded;
};

struct request {
    uv_fs_t fs;
    struct program *program;
    bobbin_task promise;
};

static void on_request_done(uv_fs_t *fs) {
    const struct request *request = fs->data;
    request->program->requests_in_flight--;
    bobbin_resolve(request->promise, bobbin_ok_int(fs->result));
}

static uv_fs_t *prepare(struct request *request, struct program *program) {
    request->program = program;
    request->promise = bobbin_promise(program->pool, &(bobbin_options){.detached = true});
    request->fs.data = request;
    return &request->fs;
}

/* Takes what the uv_fs_ call returned, and gives the request's result. libuv writes to this
 * coroutine's stack until it calls back, so a stop has to wait: the promise is detached, and the
 * await shielded. */
static int64_t await_request(struct request *request, int error) {
    if (error)
        bobbin_resolve(request->promise, bobbin_ok_int(error));
    else
        request->program->requests_in_flight++;
    if (request->program->cancels_in_read && request->fs.fs_type == UV_FS_READ)
        bobbin_cancel(bobbin_self());
    bool was_shielded = bobbin_shield(true);
    bobbin_result result = bobbin_await(request->promise);
    bobbin_shield(was_shielded);
    if (result.status != BOBBIN_OK)
        abort(); /* no promise could be made, and libuv still holds the request */
    uv_fs_req_cleanup(&request->fs);
    return result.value.i;
}

static bobbin_result count_lines(void *arg) {
    const uv_buf_t *chunk = arg;
    int64_t lines = 0;
    for (size_t i = 0; i < chunk->len; i++)
        lines += chunk->base[i] == '\n';
    return bobbin_ok_int(lines);
}

/* The number of lines, or a libuv error. */
static int64_t count_in_file(struct program *program) {
    char bytes[CHUNK_SIZE];
    struct request request;
    for (int64_t lines = 0;;) {
        uv_buf_t chunk = uv_buf_init(bytes, sizeof bytes);
        int64_t size =
            await_request(&request, uv_fs_read(&program->uv, prepare(&request, program),
                                               program->file, &chunk, 1, -1, on_request_done));
        if (size <= 0)
            return size < 0 ? size : lines;
        chunk.len = (size_t)size;
        bobbin_result counted =
            bobbin_await(bobbin_submit(program->pool, count_lines, &chunk, NULL));
        if (counted.status != BOBBIN_OK)
            return UV_ENOMEM;
        lines += counted.value.i;
        bobbin_wait_real_seconds(0.005);
    }
}

/* Runs when the coroutine returns or is stopped. A clean-up cannot wait, so it closes the file with
 * libuv's synchronous call. */
static void finish(void *arg) {
    struct program *program = arg;
    uv_fs_t close;
    if (program->file >= 0) {
        uv_fs_close(&program->uv, &close, program->file, NULL);
        uv_fs_req_cleanup(&close);
    }
    if (program->cancels_in_read)
        program->succeeded = program->file >= 0 && program->requests_in_flight == 0;
    driver_stop(&program->driver);
}

static bobbin_result run(void *arg) {
    struct program *program = arg;
    struct request request;
    if (bobbin_defer(finish, program) != BOBBIN_OK)
        abort();
    program->file =
        (uv_file)await_request(&request, uv_fs_open(&program->uv, prepare(&request, program),
                                                    program->path, O_RDONLY, 0, on_request_done));
    const int64_t lines = program->file >= 0 ? count_in_file(program) : program->file;
    program->succeeded = lines >= 0;
    if (program->succeeded)
        printf("%" PRId64 "\n", lines);
    else
        fprintf(stderr, "cannot read the file: %s\n", uv_strerror((int)lines));
    return bobbin_ok();
}

int main(int argc, char **argv) {
    const bool cancels = argc == 3 && strcmp(argv[1], "--cancel") == 0;
    if (argc != 2 && !cancels) {
        fputs("Usage: host_libuv [--cancel] FILE\n", stderr);
        return 2;
    }
    struct program program = {
        .pool = bobbin_pool_create(NULL), .path = argv[argc - 1], .cancels_in_read = cancels};
    bobbin_loop *loop = program.pool ? bobbin_loop_create(program.pool, NULL) : NULL;
    if (!loop || uv_loop_init(&program.uv) || driver_start(&program.driver, &program.uv, loop)) {
        fputs("cannot set up the loops\n", stderr);
        return EXIT_FAILURE;
    }
    bobbin_task task = bobbin_start(loop, run, &program, NULL);
    if (!bobbin_done(task))
        uv_run(&program.uv, UV_RUN_DEFAULT);
    bobbin_release(task);
    uv_loop_close(&program.uv);
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(program.pool);
    return program.succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
