/* A generator is a function that yields values one at a time, from any call depth.
 *
 * Generators need no pool or loop, and work inside jobs, coroutines and other generators. Each
 * belongs to the thread that created it. Misuse of a generator is reported on stderr, never to a
 * pool's on_error. */
#ifndef BOBBIN_GENERATOR_H
#define BOBBIN_GENERATOR_H

#include <bobbin/result.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An opaque generator: a body, and the stack that it runs on. */
typedef struct bobbin_generator bobbin_generator;

/* Creates a generator whose body is fn(arg), but does not start the body. Any thread may call this,
 * and the same thread must destroy the generator. `stack_size` is rounded up to a power of two from
 * 16 KiB to 4 GiB; 0 means 256 KiB. On failure this reports the error, sets errno to EINVAL or
 * ENOMEM, and returns NULL. */
bobbin_generator *bobbin_generator_create(bobbin_fn fn, void *arg, size_t stack_size);

/* Options for bobbin_generator_create_with. */
typedef struct {
    size_t stack_size; /* as for bobbin_generator_create */
    /* If the generator is destroyed while its body is in bobbin_generator_yield, that call returns
     * BOBBIN_CANCELLED, and so does every later one. The body must then return. One that yields
     * 1,000 more times is reported, and is ended in its yield. */
    bool stop_returns;
    uint64_t reserved[2]; /* room for later fields; leave it zero */
} bobbin_generator_options;

/* Like bobbin_generator_create. `options` may be NULL. */
bobbin_generator *bobbin_generator_create_with(bobbin_fn fn, void *arg,
                                               const bobbin_generator_options *options);

/* Runs the body up to its next yield, stores the yielded value in *value unless `value` is NULL,
 * and returns true. Returns false once the body has returned. If it is called from another thread,
 * or while the generator is running, it reports the error and returns false. When the caller is a
 * coroutine, the body may use any coroutine wait. */
bool bobbin_generator_next(bobbin_generator *generator, bobbin_value *value);

/* Call this inside a generator. It passes `value` to the caller of bobbin_generator_next, and
 * returns BOBBIN_OK when bobbin_generator_next is called again. If the generator is destroyed
 * instead, this never returns and no C++ destructor runs, so use bobbin_defer to clean up, or
 * the option stop_returns.
 *
 * Returns BOBBIN_WRONG_THREAD outside a generator, and BOBBIN_INVALID in a generator's clean-up. Do
 * not call it from a callback that the body passed to Bobbin, such as either function of a
 * bobbin_join. */
int bobbin_generator_yield(bobbin_value value);

/* Frees the generator, and returns the body's result. If the body has not returned, this first runs
 * its clean-ups, and the result is BOBBIN_CANCELLED; but with the option stop_returns, a body that
 * has started is run to its end. It frees nothing and reports an error if it is called from another
 * thread (BOBBIN_WRONG_THREAD), or while the generator is running (BOBBIN_INVALID). */
bobbin_result bobbin_generator_destroy(bobbin_generator *generator);

#ifdef __cplusplus
}
#endif

#endif
