/* Exceptions as a language binding attaches them to tasks. */
#include "support/test.h"

#include <bobbin/binding.h>

struct counted_exception {
    bobbin_exception base;
    atomic_int references;
};

static void retain(bobbin_exception *exception) {
    ((struct counted_exception *)exception)->references++;
}

static void release(bobbin_exception *exception) {
    ((struct counted_exception *)exception)->references--;
}

static bobbin_result throw_exception(void *exception) {
    retain(exception);
    bobbin_result result = bobbin_ok_ptr(exception);
    result.status = BOBBIN_EXCEPTION_ATTACHED;
    return result;
}

TEST(spawned_jobs_give_back_their_exceptions_whether_or_not_the_group_keeps_one) {
    struct counted_exception exception = {.base = {"thrown", retain, release}};
    const bobbin_task owner = group();
    assert_ok(bobbin_spawn(owner, throw_exception, &exception));
    assert_ok(bobbin_spawn(owner, throw_exception, &exception));
    assert_ends(owner, BOBBIN_EXCEPTION);
    destroy_pool();
    assert_int_equal(exception.references, 0);
}
