/* Only POSIX lets the dump try a stream's lock. */
#include "inspect/dumping.h"

TEST(the_dump_gives_up_on_a_stream_that_another_thread_has_locked) {
    FILE *out = tmpfile();
    flockfile(out);
    assert_status(await_unaided(submit(dump_into, out)).status, BOBBIN_TIMED_OUT);
    funlockfile(out);
    fclose(out);
}
