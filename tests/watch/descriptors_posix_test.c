/* bobbin_watch on descriptors that only POSIX systems can watch, and on thousands at once. */
#include "support/test.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

TEST(a_regular_file_is_always_ready) {
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_gives(bobbin_watch(world.pool, fileno(file), BOBBIN_READABLE, NULL), BOBBIN_READABLE);
    fclose(file);
}

TEST(a_pipe_whose_writer_has_closed_is_readable) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const bobbin_task readable = bobbin_watch(world.pool, ends[0], BOBBIN_READABLE, NULL);
    close(ends[1]);
    assert_gives(readable, BOBBIN_READABLE);
    close(ends[0]);
}

TEST(a_descriptor_that_was_closed_too_early_does_not_block_the_next_with_its_number) {
    int old[2], fresh[2];
    assert_int_equal(pipe(old) + pipe(fresh), 0);
    const bobbin_task forgotten = bobbin_watch(world.pool, old[0], BOBBIN_READABLE, NULL);
    assert_int_equal(dup2(fresh[1], old[0]), old[0]);

    assert_gives(bobbin_watch(world.pool, old[0], BOBBIN_WRITABLE, NULL), BOBBIN_WRITABLE);

    bobbin_cancel(forgotten);
    bobbin_await(forgotten);
    for (int end = 0; end < 2; end++) {
        close(old[end]);
        close(fresh[end]);
    }
}

static size_t raise_descriptor_limit(size_t wanted) {
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    return (size_t)limit.rlim_cur;
}

TEST(thousands_of_idle_sockets_share_one_thread_that_sleeps) {
    enum { MOST = 10000, SPARE = 200 };
    static int sockets[MOST];
    static bobbin_task watches[MOST];
    const size_t count = (raise_descriptor_limit(200 + scaled(MOST - 200) + SPARE) - SPARE) / 2 * 2;
    settle();
    const uint64_t threads = bobbin_pool_stats(world.pool).threads;
    for (size_t i = 0; i < count; i++) {
        if (i % 2 == 0)
            assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, &sockets[i]), 0);
        watches[i] = bobbin_watch(world.pool, sockets[i], BOBBIN_READABLE, NULL);
    }

    settle();
    assert_int_equal(bobbin_pool_stats(world.pool).threads, threads + 1);

    for (size_t i = 0; i < count; i += 2)
        assert_int_equal(write(sockets[i + 1], "x", 1), 1);
    for (size_t i = 0; i < count; i += 2)
        assert_gives(watches[i], BOBBIN_READABLE);
    for (size_t i = 0; i < count; i += 2) {
        assert_pending(watches[i + 1]);
        bobbin_cancel(watches[i + 1]);
        assert_ends(watches[i + 1], BOBBIN_CANCELLED);
        close(sockets[i]);
        close(sockets[i + 1]);
    }
}
