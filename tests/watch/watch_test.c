/* bobbin_watch, on loopback connections that each test makes. */
#include "sockets.h"
#include "support/test.h"

enum { BOTH = BOBBIN_READABLE | BOBBIN_WRITABLE };

struct connection {
    intptr_t near_end, far_end;
};

static bobbin_task watch(intptr_t socket, int events) {
    return bobbin_watch(world.pool, socket, events, NULL);
}

static struct connection connection_open(void) {
    struct sockaddr_in address;
    assert_true(sockets_start());
    const intptr_t listener = socket_listen(&address);
    assert_true(listener >= 0);
    struct connection connection = {socket_connect(&address), -1};
    assert_true(connection.near_end >= 0);
    WAIT_UNTIL((connection.far_end = socket_accept(listener)) >= 0);
    socket_close(listener);
    return connection;
}

static void connection_close(struct connection connection) {
    socket_close(connection.near_end);
    socket_close(connection.far_end);
}

static void send_byte(intptr_t socket) {
    assert_int_equal(socket_send(socket, "x", 1), 1);
}

/* Returns once the watcher's thread has handled what happened before this call. */
static void let_the_watcher_catch_up(struct connection connection) {
    for (int round = 0; round < 2; round++)
        assert_gives(watch(connection.far_end, BOBBIN_WRITABLE), BOBBIN_WRITABLE);
}

static bobbin_result receive_byte(void *socket) {
    const bobbin_result ready = bobbin_await(watch(*(intptr_t *)socket, BOBBIN_READABLE));
    return ready.status || socket_receive(*(intptr_t *)socket, &(char){0}, 1) == 1 ? ready
                                                                                   : bobbin_fail(1);
}

TEST(every_kind_of_caller_waits_until_a_socket_is_readable) {
    struct connection connection = connection_open();
    FOR_EACH_CALLER(caller) {
        const bobbin_task reader = launch(caller, receive_byte, &connection.near_end);
        let_the_watcher_catch_up(connection);
        ticks(2);
        assert_pending(reader);
        send_byte(connection.far_end);
        assert_value(finish(reader), BOBBIN_READABLE);
    }
    connection_close(connection);
}

TEST(several_watches_of_one_socket_each_get_their_own_events) {
    const struct connection connection = connection_open();
    const intptr_t socket = connection.near_end;
    const bobbin_task readers[] = {watch(socket, BOBBIN_READABLE), watch(socket, BOBBIN_READABLE),
                                   watch(socket, BOBBIN_READABLE)};
    assert_gives(watch(socket, BOTH), BOBBIN_WRITABLE);
    bobbin_cancel(readers[1]);
    assert_ends(readers[1], BOBBIN_CANCELLED);
    assert_pending(readers[0]);

    send_byte(connection.far_end);

    assert_gives(readers[0], BOBBIN_READABLE);
    assert_gives(readers[2], BOBBIN_READABLE);
    assert_gives(watch(socket, BOTH), BOTH);
    connection_close(connection);
}

TEST(a_full_socket_becomes_writable_when_its_peer_reads) {
    static char bytes[65536];
    const struct connection connection = connection_open();
    while (socket_send(connection.near_end, bytes, sizeof bytes) > 0) {
    }
    const bobbin_task writable = watch(connection.near_end, BOBBIN_WRITABLE);
    while (!bobbin_done(writable))
        if (socket_receive(connection.far_end, bytes, sizeof bytes) < 0)
            nap();
    assert_gives(writable, BOBBIN_WRITABLE);
    connection_close(connection);
}

TEST(a_hang_up_ends_a_watch) {
    const struct connection connection = connection_open();
    const bobbin_task readable = watch(connection.near_end, BOBBIN_READABLE);
    socket_close(connection.far_end);
    assert_gives(readable, BOBBIN_READABLE);
    socket_close(connection.near_end);
}

TEST(a_watch_times_out_and_ends_with_its_group_or_its_coroutine) {
    struct connection connection = connection_open();
    const intptr_t socket = connection.near_end;
    assert_ends(bobbin_watch(world.pool, socket, BOBBIN_READABLE, WITH(.timeout = 1e-3)),
                BOBBIN_TIMED_OUT);
    assert_ends(bobbin_watch(world.pool, socket, BOBBIN_WRITABLE, WITH(.timeout = -1)),
                BOBBIN_TIMED_OUT);

    const bobbin_task owner = group();
    bobbin_release(bobbin_watch(world.pool, socket, BOBBIN_READABLE, WITH(.group = owner)));
    bobbin_cancel(owner);
    assert_ends(bobbin_watch(world.pool, socket, BOBBIN_WRITABLE, WITH(.group = owner)),
                BOBBIN_CANCELLED);
    assert_ends(owner, BOBBIN_CANCELLED);

    const bobbin_task reader = start(receive_byte, &connection.near_end);
    bobbin_cancel(reader);
    assert_ends(reader, BOBBIN_CANCELLED);
    wait_for_no_tasks();
    connection_close(connection);
}

TEST(a_released_watch_still_starts_the_job_that_follows_it) {
    const struct connection connection = connection_open();
    const bobbin_task readable = watch(connection.near_end, BOBBIN_READABLE);
    const bobbin_task job =
        bobbin_submit(world.pool, return_number, number(7), WITH(AFTER(readable)));
    bobbin_release(readable);
    assert_pending(job);
    send_byte(connection.far_end);
    assert_gives(job, 7);
    connection_close(connection);
}

TEST(a_socket_that_reuses_a_closed_ones_number_gets_none_of_its_events) {
    for (size_t round = 0; round < 20 + scaled(200); round++) {
        const struct connection connection = connection_open();
        const bobbin_task readable = watch(connection.near_end, BOBBIN_READABLE);
        let_the_watcher_catch_up(connection);
        assert_pending(readable);
        send_byte(connection.far_end);
        bobbin_cancel(readable);
        bobbin_await(readable);
        connection_close(connection);
    }
}

TEST(destroying_the_pool_cancels_its_watches) {
    const struct connection connection = connection_open();
    const bobbin_task readable = watch(connection.near_end, BOBBIN_READABLE);
    assert_ok(bobbin_on_cancel(readable, tell_word_callback, "cancelled"));
    bobbin_release(readable);
    destroy_pool();
    assert_story("cancelled");
    connection_close(connection);
}

TEST(a_wrong_watch_is_reported_once) {
    const struct connection connection = connection_open();
    const intptr_t socket = connection.near_end;
    assert_misuse_task(bobbin_watch(world.pool, socket, 0, NULL), BOBBIN_INVALID);
    assert_misuse_task(bobbin_watch(world.pool, socket, 4, NULL), BOBBIN_INVALID);
    assert_misuse_task(bobbin_watch(world.pool, socket, BOTH, WITH(.drop_result = free)),
                       BOBBIN_INVALID);
    assert_misuse_task(bobbin_watch(world.pool, -1, BOTH, NULL), BOBBIN_INVALID);
    assert_misuse_task_on_stderr(bobbin_watch(NULL, socket, BOTH, NULL));

    const bobbin_task readable = watch(socket, BOBBIN_READABLE);
    assert_misuse(bobbin_resolve(readable, bobbin_ok()), BOBBIN_INVALID);
    bobbin_cancel(readable);
    assert_ends(readable, BOBBIN_CANCELLED);

    connection_close(connection);
    bobbin_release(watch(socket, BOTH));
    assert_report(BOBBIN_INVALID, "bobbin_watch: the descriptor is not open");
}

TEST(a_watch_that_lacks_memory_a_descriptor_or_a_thread_fails_and_the_next_one_works) {
    const struct connection connection = connection_open();
    const enum fault_kind kinds[] = {FAULT_ALLOCATION, FAULT_DESCRIPTOR, FAULT_THREAD};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        uint64_t nth = 1;
        for (bool has_failed = true; has_failed; nth++) {
            use_workers(1);
            settle();
            testing_fail(kinds[kind], nth, false);
            const int status = bobbin_await(watch(connection.near_end, BOBBIN_WRITABLE)).status;
            has_failed = status != BOBBIN_OK;
            testing_fail(kinds[kind], 0, false);
            if (has_failed) {
                assert_status(status, BOBBIN_NO_MEMORY);
                assert_report(BOBBIN_NO_MEMORY, "bobbin_watch");
            }
            assert_gives(watch(connection.near_end, BOBBIN_WRITABLE), BOBBIN_WRITABLE);
        }
        assert_true(nth > 2);
    }
    connection_close(connection);
}
