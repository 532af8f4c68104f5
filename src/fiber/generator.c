/* Generators: a body on a stack of its own, which runs only inside bobbin_generator_next.
 * Each side updates the generator before it switches, so that the switch is a tail call. */
#include "fiber/generator.h"

#include "base/assert.h"
#include "base/memory.h"
#include "base/report.h"
#include "fiber/fiber.h"
#include "fiber/shared_stacks.h"
#include "os/os.h"

/* Only the generator's own thread changes its state.
 *
 *   SUSPENDED --next--> RUNNING --return, or its coroutine stops--> ENDING --> ENDED
 *      | ^                 |                                          ^
 *      | +------yield------+                                          |
 *      +------------------------------destroy-------------------------+
 *      +--destroy, with stop_returns--> STOPPING --return-------------+        */
enum generator_state {
    GENERATOR_SUSPENDED,
    GENERATOR_RUNNING,
    GENERATOR_STOPPING,
    GENERATOR_ENDING,
    GENERATOR_ENDED
};

/* A body that goes on yielding while it is being destroyed might never return. */
enum { MOST_REFUSED_YIELDS = 1000 };

struct bobbin_generator {
    enum generator_state state;
    bool stop_returns;
    bool has_yielded; /* set only with stop_returns */
    uint16_t refused_yields;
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

static RARE bobbin_generator *generator_not_created(const char *caller, int status,
                                                    const char *cause) {
    report(NULL, status, "%s: %s", caller, cause);
    errno = status == BOBBIN_INVALID ? EINVAL : ENOMEM;
    return NULL;
}

static bobbin_generator *generator_make(const char *caller, bobbin_fn fn, void *arg,
                                        size_t stack_size) {
    if (!fn)
        return generator_not_created(caller, BOBBIN_INVALID, "the body is NULL");
    bobbin_generator *generator = memory_alloc(NULL, sizeof *generator);
    if (!generator)
        return generator_not_created(caller, BOBBIN_NO_MEMORY, "out of memory");
    *generator = (bobbin_generator){
        .home = &running_generator,
        .errno_location = &errno,
        .fn = fn,
        .arg = arg,
        .result = bobbin_fail(BOBBIN_CANCELLED),
    };
    const char *failure = shared_stack_take(
        &generator_stacks, stack_size ? stack_size : STACK_DEFAULT_SIZE, &generator->stack);
    if (failure) {
        memory_free(NULL, generator, sizeof *generator);
        return generator_not_created(caller, BOBBIN_NO_MEMORY, failure);
    }
    fiber_prepare(&generator->body, &generator->stack, generator->stack.top, generator_main);
    return generator;
}

bobbin_generator *bobbin_generator_create(bobbin_fn fn, void *arg, size_t stack_size) {
    return generator_make("bobbin_generator_create", fn, arg, stack_size);
}

bobbin_generator *bobbin_generator_create_with(bobbin_fn fn, void *arg,
                                               const bobbin_generator_options *options) {
    static const char caller[] = "bobbin_generator_create_with";
    if (options && (options->reserved[0] || options->reserved[1]))
        return generator_not_created(caller, BOBBIN_INVALID, "a reserved word is not zero");
    bobbin_generator *generator =
        generator_make(caller, fn, arg, options ? options->stack_size : 0);
    if (generator && options)
        generator->stop_returns = options->stop_returns;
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

/* The destroy that is running the body takes over again, and the body never continues. */
static RARE void generator_give_up_on_body(bobbin_generator *generator) {
    report(NULL, BOBBIN_INVALID,
           "bobbin_generator_destroy: the body keeps yielding after a yield returned "
           "BOBBIN_CANCELLED, so it is ended in its yield");
    running_generator = generator->outer;
    fiber_switch(&generator->body, &generator->caller);
}

static RARE int generator_cannot_yield(bobbin_generator *generator) {
    if (!generator)
        return report(NULL, BOBBIN_WRONG_THREAD,
                      "bobbin_generator_yield: called outside a generator");
    if (generator->state != GENERATOR_STOPPING)
        return report(NULL, BOBBIN_INVALID, "bobbin_generator_yield: called from a clean-up");
    if (++generator->refused_yields == MOST_REFUSED_YIELDS)
        generator_give_up_on_body(generator);
    return BOBBIN_CANCELLED;
}

HOT_INLINE int generator_return_to_caller(bobbin_generator *generator) {
    running_generator = generator->outer;
    return fiber_hand_over_int(&generator->body, &generator->caller, generator->errno_location,
                               true);
}

static OUT_OF_LINE int generator_yield_stoppably(bobbin_generator *generator) {
    generator->has_yielded = true;
    generator_return_to_caller(generator);
    return generator->state == GENERATOR_STOPPING ? BOBBIN_CANCELLED : BOBBIN_OK;
}

int bobbin_generator_yield(bobbin_value value) {
    bobbin_generator *generator = running_generator;
    if (UNLIKELY(!generator || generator->state != GENERATOR_RUNNING))
        return generator_cannot_yield(generator);
    if (generator->destination)
        *generator->destination = value;
    generator->state = GENERATOR_SUSPENDED;
    return UNLIKELY(generator->stop_returns) ? generator_yield_stoppably(generator)
                                             : generator_return_to_caller(generator);
}

/* Resumes the body so that its yield returns BOBBIN_CANCELLED. */
static void generator_stop(bobbin_generator *generator) {
    generator->state = GENERATOR_STOPPING;
    running_generator = generator;
    fiber_switch(&generator->caller, &generator->body);
}

bobbin_result bobbin_generator_destroy(bobbin_generator *generator) {
    if (!generator)
        return bobbin_ok();
    const int status = generator_check(generator, "bobbin_generator_destroy");
    if (status != BOBBIN_OK)
        return bobbin_fail(status);
    generator->outer = running_generator;
    if (generator->state == GENERATOR_SUSPENDED && generator->has_yielded)
        generator_stop(generator);
    generator_end(generator);
    const bobbin_result result = generator->result;
    fiber_discard(&generator->body, &generator->stack);
    shared_stack_give(&generator_stacks, generator->stack);
    memory_free(NULL, generator, sizeof *generator);
    return result;
}

struct cleanup_list *generator_cleanups(bobbin_generator *generator) {
    return &generator->cleanups;
}

bool generator_is_ending(const bobbin_generator *generator) {
    return generator->state == GENERATOR_ENDING;
}

bool generator_is_stopping(const bobbin_generator *generator) {
    return generator->state == GENERATOR_STOPPING;
}

void generator_abandon(bobbin_generator *innermost) {
    for (bobbin_generator *generator = innermost; generator; generator = generator->outer)
        generator_end(generator);
}
