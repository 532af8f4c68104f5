/* An exception that is attached to a task, while groups, followers and threads share it. It lies on
 * the heap, so a release too many is a use of freed memory, and one too few is a leak. */
#include "base/atomic.h"
#include "model/stage.h"

#include <bobbin/binding.h>
#include <stdlib.h>

enum { PAYLOAD = 42 };

struct exception {
    bobbin_exception base;
    atomic_u32 references;
    unsigned payload;
};

struct scene {
    bobbin_pool *pool;
    bobbin_task task;
};

static void exception_retain(bobbin_exception *exception) {
    fetch_add(&((struct exception *)exception)->references, 1);
}

static void exception_release(bobbin_exception *exception) {
    if (fetch_sub(&((struct exception *)exception)->references, 1U) == 1)
        free(exception);
}

static bobbin_result throw_exception(void *unused) {
    (void)unused;
    struct exception *exception = malloc(sizeof *exception);
    *exception = (struct exception){{"thrown", exception_retain, exception_release}, {1}, PAYLOAD};
    bobbin_result result = bobbin_ok_ptr(exception);
    result.status = BOBBIN_EXCEPTION_ATTACHED;
    return result;
}

static void catch_exception(bobbin_exception *exception) {
    require(exception && ((const struct exception *)exception)->payload == PAYLOAD);
    exception->release(exception);
}

static void await_and_catch(bobbin_task task) {
    bobbin_result result;
    require(bobbin_await_with_exception(task, &result) == BOBBIN_OK);
    require(result.status == BOBBIN_EXCEPTION_ATTACHED);
    catch_exception(result.value.ptr);
}

static void allow_unawaited_exception(void *user, int status, const char *message) {
    (void)user;
    if (status != BOBBIN_EXCEPTION && status != BOBBIN_NO_MEMORY)
        engine_fail("the pool reports: %s", message);
}

static bobbin_pool *exception_pool(unsigned workers) {
    return bobbin_pool_create(
        &(bobbin_pool_options){.workers = workers, .on_error = allow_unawaited_exception});
}

static bobbin_result never_run(void *unused) {
    (void)unused;
    engine_fail("a job runs though its input has failed");
}

static bobbin_result use_and_give_back(void *argument) {
    const struct scene *scene = argument;
    bobbin_result result;
    switch (engine_random(5)) {
    case 0:
        result = bobbin_await(scene->task);
        require(result.status == BOBBIN_EXCEPTION && !result.value.ptr);
        break;
    case 1:
        await_and_catch(scene->task);
        break;
    case 2:
        await_and_catch(bobbin_submit(
            scene->pool, never_run, NULL,
            &(bobbin_options){.after = &scene->task, .after_count = 1, .take_after = true}));
        break;
    case 3:
        await_and_catch(bobbin_all(&scene->task, 1));
        bobbin_release(scene->task);
        break;
    default:
        bobbin_release(scene->task);
    }
    return bobbin_ok();
}

MODEL(an_exception_reaches_each_holder_and_is_freed_once, 3000) {
    struct scene scene = {.pool = exception_pool(1)};
    scene.task = bobbin_submit(scene.pool, throw_exception, NULL, NULL);
    bobbin_retain(bobbin_retain(scene.task));
    act_together(scene.pool, use_and_give_back, use_and_give_back, use_and_give_back, &scene);
    bobbin_pool_destroy(scene.pool);
}

/* Two members throw at once, one of them a group further down. The group keeps one exception. */
MODEL(a_group_keeps_the_exception_of_one_member, 2000) {
    bobbin_pool *pool = exception_pool(2);
    const bobbin_task group = bobbin_group(pool, NULL);
    const bobbin_task inner = bobbin_group(pool, &(bobbin_options){.group = group});
    require(bobbin_spawn(inner, throw_exception, NULL) == BOBBIN_OK);
    bobbin_release(bobbin_submit(pool, throw_exception, NULL,
                                 &(bobbin_options){.group = one_in(2) ? group : inner}));
    bobbin_release(inner);
    dawdle();
    await_and_catch(group);
    bobbin_pool_destroy(pool);
}

static void *look_without_a_reference(void *argument) {
    const struct scene *scene = argument;
    for (unsigned looks = 0; looks < 3; looks++) {
        dawdle();
        bobbin_exception *exception = bobbin_exception_of(scene->task);
        if (exception)
            catch_exception(exception);
    }
    return NULL;
}

/* The follower only borrows its input, as the other thread does, so the exception may be gone. */
MODEL(a_borrower_gets_a_live_exception_or_none, 3000) {
    struct scene scene = {.pool = exception_pool(1)};
    scene.task = bobbin_promise(scene.pool, NULL);
    const bobbin_task follower = bobbin_submit(
        scene.pool, never_run, NULL, &(bobbin_options){.after = &scene.task, .after_count = 1});
    const pthread_t borrower = thread_start(look_without_a_reference, &scene);
    require(bobbin_resolve(scene.task, throw_exception(NULL)) == BOBBIN_OK);
    dawdle();
    bobbin_release(scene.task);
    bobbin_release(bobbin_resolved(scene.pool, bobbin_ok_ptr(&scene)));
    require(bobbin_await(follower).status == BOBBIN_EXCEPTION);
    thread_join(borrower);
    bobbin_pool_destroy(scene.pool);
}
