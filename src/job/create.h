/* Makes a task of any kind from the user's options, and sets it going. */
#ifndef BOBBIN_JOB_CREATE_H
#define BOBBIN_JOB_CREATE_H

#include "task/store.h"

struct task_request {
    const char *caller;
    bobbin_pool *pool;
    enum task_kind kind;
    uint16_t traits;
    bobbin_fn fn;
    bobbin_then_fn then; /* with TRAIT_THEN, as is `previous` */
    bobbin_task previous;
    void *arg;
    const bobbin_options *options;
    const char *error; /* the caller's own reason to refuse, if it has one */
};

/* A record that nobody else can see yet. On failure NULL and *refusal, after a report, with what
 * the request handed over dropped and given back. */
INTERNAL struct task *task_create(const struct task_request *request, bobbin_task *failure);
/* Publishes it with one reference, and moves it on once its inputs have ended. */
INTERNAL bobbin_task task_launch(struct task *task, const bobbin_options *options);
/* Both of those. */
INTERNAL bobbin_task task_make(const struct task_request *request);
/* Runs the body, with the result of `previous` if it has one. */
INTERNAL bobbin_result task_call_then(struct task *task);

HOT_INLINE bobbin_result task_call(struct task *task) {
    return UNLIKELY(task->traits & TRAIT_THEN) ? task_call_then(task) : task->fn(task->arg);
}

static inline bool words_are_zero(const uint64_t reserved[4]) {
    return !(reserved[0] | reserved[1] | reserved[2] | reserved[3]);
}

#define RESERVED_ERROR "a reserved word is not zero: is this library older than the header?"

#endif
