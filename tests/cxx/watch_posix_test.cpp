// Watching a descriptor.
#include "cxx/test.hpp"

#include <unistd.h>

TEST(a_watch_gives_its_events_and_ends_with_its_scope) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_false(the_pool().watch(ends[0], BOBBIN_READABLE).wait_for(0));
    wait_for_no_tasks();
    auto readable = the_pool().watch(ends[0], BOBBIN_READABLE);
    assert_int_equal(write(ends[1], "x", 1), 1);
    assert_int_equal(readable.get(), BOBBIN_READABLE);
    close(ends[0]);
    close(ends[1]);
}
