/* Checks the user's options, and makes the record of a task of any kind. */
#ifndef BOBBIN_JOB_CREATE_H
#define BOBBIN_JOB_CREATE_H

#include "task/complete.h"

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
    const char *error;   /* why the caller's own arguments are invalid, or NULL */
    int reported_status; /* if not 0, the request fails with this, and the caller has said why */
    bool lacks_memory;   /* the caller could not allocate something that the task needs */
};

/* Returns a record that no other thread can see yet, for task_launch. On failure it reports, drops
 * `arg`, gives back the references that the request handed over, sets *failure and returns NULL. */
INTERNAL struct task *task_create(const struct task_request *request, bobbin_task *failure);

static inline enum priority priority_of(bobbin_priority priority) {
    return priority == BOBBIN_NORMAL ? PRIORITY_NORMAL
           : priority == BOBBIN_HIGH ? PRIORITY_HIGH
                                     : PRIORITY_LOW;
}

/* Runs the body, with the result of `previous` if it has one. */
INTERNAL bobbin_result task_call_then(struct task *task);

HOT_INLINE bobbin_result task_call(struct task *task) {
    return UNLIKELY(task->traits & TRAIT_THEN) ? task_call_then(task) : task->fn(task->arg);
}

/* For the `reserved` arrays of the options structs. */
#define IS_ALL_ZERO(array) (memcmp(array, (const uint64_t[4]){0}, sizeof(array)) == 0)

#define RESERVED_ERROR "a reserved word is not zero: is this library older than the header?"

#endif
