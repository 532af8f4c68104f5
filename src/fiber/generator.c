/* Generators: a body on a stack of its own, which runs only inside bobbin_generator_next.
 * Each side updates the generator before it switches, so that the switch is a tail call. */
#include "fiber/generator.h"

#include "base/assert.h"
#include "base/memory.h"
#include "base/report.h"
#include "fiber/fiber.h"
#include "os/os.h"

/* Only the generator's own thread changes its state.
 *
 *   SUSPENDED --next--> RUNNING --return, or its coroutine stops--> ENDING --> ENDED
 *      | ^                 |                                          ^
 *      | +------yield------+                                          |
 *      +------------------------------destroy-------------------------+        */
enum generator_state { GENERATOR_SUSPENDED, GENERATOR_RUNNING, GENERATOR_ENDING, GENERATOR_ENDED };

struct bobbin_generator {
    enum generator_state state;
    bobbin_generator **home; /* its thread's running_generator, whose address identifies it */
    int *errno_location;
    bobbin_generator *outer; /* the generator that called next, if one did */
    bobbin_value *destination;
    struct fiber body, caller;

    bobbin_fn fn;
    void *arg;
    bobbin_result result;
    struct cleanup_list cleanups;
    struct stack stack;
};

DEFINE_SHARED THREAD_LOCAL bobbin_generator *running_generator;

/* One pool serves all threads. A pool for each would need a destructor at thread exit, and that
 * would outlive the library's code after dlclose. */
static struct stack_pool generator_stacks;
static struct os_mutex generator_stacks_mutex = OS_MUTEX_INIT;

static void generator_stacks_lock(void) {
    os_mutex_lock(&generator_stacks_mutex);
}

static void generator_stacks_unlock(void) {
    os_mutex_unlock(&generator_stacks_mutex);
}

/* Without this, a child of fork could inherit the mutex from a thread that it does not have. */
RUNS_AT_LOAD static void generator_stacks_load(void) {
    os_on_fork(generator_stacks_lock, generator_stacks_unlock, generator_stacks_unlock);
}

RUNS_AT_UNLOAD static void generator_stacks_unload(void) {
    if (!os_mutex_try_lock(&generator_stacks_mutex))
        return; /* the process is exiting while another thread still runs */
    stack_pool_destroy(&generator_stacks);
    generator_stacks_unlock();
}

/* Clean-ups run as part of the generator, so that a bobbin_defer among them adds to its list. */
static void generator_end(bobbin_generator *generator) {
    ASSERT(generator->home == &running_generator);
    bobbin_generator *const interrupted = running_generator;
    generator->state = GENERATOR_ENDING;
    running_generator = generator;
    cleanup_run_all(&generator->cleanups);
    running_generator = interrupted;
    generator->state = GENERATOR_ENDED;
}

static void generator_main(struct fiber *fiber) {
    bobbin_generator *generator = CONTAINER_OF(fiber, bobbin_generator, body);
    generator->result = generator->fn(generator->arg);
    generator_end(generator);
    running_generator = generator->outer;
    fiber_hand_over(&generator->body, &generator->caller, generator->errno_location, false);
}

static RARE bobbin_generator *generator_not_created(int status, const char *cause) {
    report(NULL, status, "bobbin_generator_create: %s", cause);
    errno = status == BOBBIN_INVALID ? EINVAL : ENOMEM;
    return NULL;
}

bobbin_generator *bobbin_generator_create(bobbin_fn fn, void *arg, size_t stack_size) {
    if (!fn)
        return generator_not_created(BOBBIN_INVALID, "the body is NULL");
    bobbin_generator *generator = memory_alloc(NULL, sizeof *generator);
    if (!generator)
        return generator_not_created(BOBBIN_NO_MEMORY, "out of memory");
    *generator = (bobbin_generator){
        .home = &running_generator,
        .errno_location = &errno,
        .fn = fn,
        .arg = arg,
        .result = bobbin_fail(BOBBIN_CANCELLED),
    };
    generator_stacks_lock();
    const char *failure = stack_take(
        &generator_stacks, stack_size ? stack_size : STACK_DEFAULT_SIZE, &generator->stack);
    generator_stacks_unlock();
    if (failure) {
        memory_free(NULL, generator, sizeof *generator);
        return generator_not_created(BOBBIN_NO_MEMORY, failure);
    }
    fiber_prepare(&generator->body, &generator->stack, generator->stack.top, generator_main);
    return generator;
}

/* Reports why `call` may not use the generator now, if it may not. */
static int generator_check(const bobbin_generator *generator, const char *call) {
    if (generator->home != &running_generator)
        return report(NULL, BOBBIN_WRONG_THREAD, "%s: the generator belongs to another thread",
                      call);
    if (generator->state == GENERATOR_SUSPENDED || generator->state == GENERATOR_ENDED)
        return BOBBIN_OK;
    if (generator->state == GENERATOR_ENDING)
        return report(NULL, BOBBIN_INVALID, "%s: called from the generator's own clean-up", call);
    for (const bobbin_generator *inside = running_generator; inside; inside = inside->outer)
        if (inside == generator)
            return report(NULL, BOBBIN_INVALID, "%s: called from inside the generator", call);
    return report(NULL, BOBBIN_INVALID, "%s: the generator is in use by a caller that is waiting",
                  call);
}

static OUT_OF_LINE bool generator_has_no_next(const bobbin_generator *generator) {
    if (generator)
        generator_check(generator, "bobbin_generator_next");
    else
        report(NULL, BOBBIN_INVALID, "bobbin_generator_next: the generator is NULL");
    return false;
}

bool bobbin_generator_next(bobbin_generator *generator, bobbin_value *value) {
    if (UNLIKELY(!generator || generator->home != &running_generator ||
                 generator->state != GENERATOR_SUSPENDED))
        return generator_has_no_next(generator);
    generator->state = GENERATOR_RUNNING;
    generator->destination = value;
    generator->outer = running_generator;
    running_generator = generator;
    return fiber_hand_over(&generator->caller, &generator->body, generator->errno_location,
                           BOBBIN_OK);
}

static RARE int generator_cannot_yield(const bobbin_generator *generator) {
    if (generator)
        return report(NULL, BOBBIN_INVALID, "bobbin_generator_yield: called from a clean-up");
    return report(NULL, BOBBIN_WRONG_THREAD, "bobbin_generator_yield: called outside a generator");
}

int bobbin_generator_yield(bobbin_value value) {
    bobbin_generator *generator = running_generator;
    if (UNLIKELY(!generator || generator->state != GENERATOR_RUNNING))
        return generator_cannot_yield(generator);
    if (generator->destination)
        *generator->destination = value;
    generator->state = GENERATOR_SUSPENDED;
    running_generator = generator->outer;
    return fiber_hand_over_int(&generator->body, &generator->caller, generator->errno_location,
                               true);
}

bobbin_result bobbin_generator_destroy(bobbin_generator *generator) {
    if (!generator)
        return bobbin_ok();
    const int status = generator_check(generator, "bobbin_generator_destroy");
    if (status != BOBBIN_OK)
        return bobbin_fail(status);
    generator->outer = running_generator;
    generator_end(generator);
    const bobbin_result result = generator->result;
    fiber_discard(&generator->body, &generator->stack);
    generator_stacks_lock();
    stack_give(&generator_stacks, generator->stack);
    generator_stacks_unlock();
    memory_free(NULL, generator, sizeof *generator);
    return result;
}

struct cleanup_list *generator_cleanups(bobbin_generator *generator) {
    return &generator->cleanups;
}

bool generator_is_ending(const bobbin_generator *generator) {
    return generator->state == GENERATOR_ENDING;
}

void generator_abandon(bobbin_generator *innermost) {
    for (bobbin_generator *generator = innermost; generator; generator = generator->outer)
        generator_end(generator);
}
