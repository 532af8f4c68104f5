/* A program for bobbin-gdb.py. It suspends some coroutines. Then one more coroutine aborts, or,
 * given an argument, overflows its stack. */
#include <bobbin.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static bobbin_pool *pool;
static bobbin_loop *loop;
static bobbin_guard *scene;

/* Unlike the kernel, gdb leaves out of its core file a mapping that holds guard markers. For that
 * test, this makes the library do as it does on a kernel that has none. */
int madvise(void *start, size_t size, int advice) { /* NOLINT(readability-inconsistent-*) */
    enum { GUARD_INSTALL = 102 };
    if (advice != GUARD_INSTALL || !getenv("NO_GUARD_MARKERS"))
        return (int)syscall(SYS_madvise, start, size, advice);
    errno = EINVAL;
    return -1;
}

static bobbin_result read_chunk(int chunk) {
    const int offset = chunk * 1000;
    const bobbin_task download = bobbin_promise(pool, &(bobbin_options){.name = "download"});
    return bobbin_ok_int(bobbin_await(download).value.i + offset);
}

static bobbin_result load(void *unused) {
    (void)unused;
    const char *path = "castle.map";
    bobbin_lock(scene);
    return bobbin_ok_int(read_chunk(7).value.i + path[0]);
}

static bobbin_result save(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_lock(scene) ? BOBBIN_OK : BOBBIN_INVALID);
}

static bobbin_result take_event(void *channel) {
    int event;
    return bobbin_fail(bobbin_receive(channel, &event));
}

static bobbin_result count_frames(void *unused) {
    (void)unused;
    int frames = 0;
    while (bobbin_yield() == BOBBIN_OK)
        frames++;
    return bobbin_ok_int(frames);
}

static int descend(int depth) {
    return depth < 100000000 ? descend(depth + 1) + 1 : 0;
}

static bobbin_result crash(void *overflows) {
    if (!overflows)
        abort();
    return bobbin_ok_int(descend(0));
}

static bobbin_result start_crash(void *overflows) {
    const bobbin_options how = {.name = "crash", .stack_size = 64 << 10};
    return bobbin_await(bobbin_start(loop, crash, overflows, &how));
}

int main(int argc, char **argv) {
    static int scene_state;
    pool = bobbin_pool_create(&(bobbin_pool_options){.workers = 1, .stack_size = 256 << 10});
    loop = bobbin_loop_create(pool, NULL);
    scene = bobbin_guard_create(pool, &scene_state, sizeof scene_state);
    bobbin_guard_set_name(scene, "scene");
    const bobbin_task level = bobbin_group(pool, &(bobbin_options){.name = "level\x1b[2J"});
    const bobbin_task loaded =
        bobbin_start(loop, load, NULL, &(bobbin_options){.name = "load", .group = level});
    bobbin_start(loop, save, NULL, &(bobbin_options){.name = "save"});
    bobbin_submit(pool, save, NULL,
                  &(bobbin_options){.name = "later", .after = &loaded, .after_count = 1});
    bobbin_start(loop, count_frames, NULL, NULL);
    bobbin_channel *events = bobbin_channel_create(pool, sizeof(int), 1);
    bobbin_channel_set_name(events, "events");
    bobbin_start(loop, take_event, events, &(bobbin_options){.name = "input"});
    for (int frame = 0; frame < 3; frame++)
        bobbin_loop_tick(loop, 0.01);
    bobbin_start(loop, start_crash, argc > 1 ? argv : NULL, &(bobbin_options){.name = "starter"});
    return 1;
}
