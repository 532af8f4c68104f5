/* Downloads ten files, four at a time, while frames go on. The server is a coroutine of the same
 * program, on the loopback interface. It stalls once, so one download times out and is retried. */
#include "check.h"
#include "sockets.h"

#include <bobbin.h>

enum { FILES = 10, FILE_SIZE = 32768, CHUNK = 4096, AT_ONCE = 4, ATTEMPTS = 5, STALLED_FILE = 5 };
enum { CONNECTION_FAILED = 1 };
#define QUIET_SECONDS 0.5 /* how long the server may say nothing */

static bobbin_pool *pool;
static bobbin_loop *loop;
static struct sockaddr_in server_address;

static unsigned char byte_of_file(unsigned file, size_t offset) {
    return (unsigned char)(file + offset % 251);
}

static void close_socket(void *socket) {
    socket_close(*(intptr_t *)socket);
}

/* Suspends the coroutine until the socket is ready. A timeout of 0 is none. */
static int wait_for_socket(intptr_t socket, int events, double timeout) {
    return bobbin_await(bobbin_watch(pool, socket, events, &(bobbin_options){.timeout = timeout}))
        .status;
}

/* ---- The server. A request is one byte, the number of a file. ---- */

static bobbin_result serve_connection(void *arg) {
    static bool has_stalled;
    const intptr_t socket = *(intptr_t *)arg;
    unsigned char file, chunk[CHUNK];
    if (wait_for_socket(socket, BOBBIN_READABLE, 0) || socket_receive(socket, &file, 1) != 1)
        return bobbin_ok();
    for (size_t sent = 0; sent < FILE_SIZE; bobbin_yield()) {
        if (file == STALLED_FILE && sent && !has_stalled) {
            has_stalled = true; /* say nothing until the client hangs up */
            return bobbin_fail(wait_for_socket(socket, BOBBIN_READABLE, 0));
        }
        const size_t size = FILE_SIZE - sent < CHUNK ? FILE_SIZE - sent : CHUNK;
        for (size_t i = 0; i < size; i++)
            chunk[i] = byte_of_file(file, sent + i);
        if (wait_for_socket(socket, BOBBIN_WRITABLE, 0))
            break;
        const ptrdiff_t count = socket_send(socket, chunk, size);
        if (count < 0 && !socket_would_block())
            break;
        sent += count > 0 ? (size_t)count : 0;
    }
    return bobbin_ok();
}

static bobbin_result run_connection(void *socket) {
    CHECK(bobbin_defer(close_socket, socket) == BOBBIN_OK);
    return serve_connection(socket);
}

static bobbin_result serve(void *listener) {
    while (wait_for_socket(*(intptr_t *)listener, BOBBIN_READABLE, 0) == BOBBIN_OK) {
        intptr_t socket = socket_accept(*(intptr_t *)listener);
        if (socket >= 0)
            bobbin_release(bobbin_start(loop, run_connection, &socket,
                                        &(bobbin_options){.copy = sizeof socket}));
    }
    return bobbin_fail(CONNECTION_FAILED);
}

/* ---- The client. Only the loop's thread uses these, so they need no lock. ---- */

static struct download {
    unsigned char file;
    unsigned attempts;
    intptr_t socket;
    size_t received;
    unsigned char bytes[FILE_SIZE];
} downloads[FILES];
static unsigned running, most_running, frames;

static bobbin_result attempt(void *arg) {
    struct download *download = arg;
    const intptr_t socket = download->socket = socket_connect(&server_address);
    if (socket < 0)
        return bobbin_fail(CONNECTION_FAILED);
    /* A stop ends the coroutine's watch before it runs this clean-up. */
    CHECK(bobbin_defer(close_socket, &download->socket) == BOBBIN_OK);
    int status = wait_for_socket(socket, BOBBIN_WRITABLE, QUIET_SECONDS);
    if (!status && socket_send(socket, &download->file, 1) != 1)
        status = CONNECTION_FAILED;
    for (download->received = 0; !status && download->received < FILE_SIZE;) {
        if ((status = wait_for_socket(socket, BOBBIN_READABLE, QUIET_SECONDS)))
            break;
        const ptrdiff_t count = socket_receive(socket, download->bytes + download->received,
                                               FILE_SIZE - download->received);
        if (count > 0)
            download->received += (size_t)count;
        else if (count == 0 || !socket_would_block())
            status = CONNECTION_FAILED;
    }
    return bobbin_fail(status);
}

static bobbin_result download_with_retries(void *arg) {
    struct download *download = arg;
    if (++running > most_running)
        most_running = running;
    bobbin_result result = bobbin_await(bobbin_start(loop, attempt, download, NULL));
    for (download->attempts = 1; result.status && download->attempts < ATTEMPTS;
         download->attempts++) {
        printf("file %d: %s; trying again\n", download->file, bobbin_strerror(result.status));
        bobbin_wait_real_seconds(0.05 * download->attempts);
        result = bobbin_await(bobbin_start(loop, attempt, download, NULL));
    }
    running--;
    return result;
}

static void draw_progress(void *unused) {
    (void)unused;
    size_t received = 0;
    for (size_t i = 0; i < FILES; i++)
        received += downloads[i].received;
    if (++frames % 10 == 0)
        printf("frame %3u: %3u%%, %u running\n", frames,
               (unsigned)(100 * received / FILES / FILE_SIZE), running);
}

static int download_all(void) {
    bobbin_limit *limit = bobbin_limit_create(pool, AT_ONCE);
    CHECK(limit);
    const bobbin_options options = {.group = bobbin_group(pool, NULL), .limit = limit};
    for (size_t i = 0; i < FILES; i++) {
        downloads[i].file = (unsigned char)i;
        bobbin_release(bobbin_start(loop, download_with_retries, &downloads[i], &options));
    }
    const int status = bobbin_loop_run(loop, options.group).status;
    bobbin_limit_destroy(limit);
    return status;
}

int main(void) {
    pool = bobbin_pool_create(NULL);
    loop = bobbin_loop_create(pool, &(bobbin_loop_options){.on_update = draw_progress});
    CHECK(pool && loop && sockets_start());
    intptr_t listener = socket_listen(&server_address);
    CHECK(listener >= 0);
    const bobbin_task server = bobbin_start(loop, serve, &listener, NULL);

    CHECK(download_all() == BOBBIN_OK);

    bobbin_cancel(server);
    CHECK(bobbin_await(server).status == BOBBIN_CANCELLED);
    socket_close(listener);
    for (unsigned file = 0; file < FILES; file++)
        for (size_t offset = 0; offset < FILE_SIZE; offset++)
            CHECK(downloads[file].bytes[offset] == byte_of_file(file, offset));
    printf("%d files in %u frames\n", FILES, frames);
    CHECK(most_running == AT_ONCE && downloads[STALLED_FILE].attempts > 1);
    CHECK(frames >= FILE_SIZE / CHUNK);

    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
    return 0;
}
