/* Reports a call that cannot be carried out. Each function takes the name of the public function
 * as `caller`. A NULL `pool` means the calling task's pool, or stderr outside a task. */
#ifndef BOBBIN_TASK_ERROR_H
#define BOBBIN_TASK_ERROR_H

#include "task/pool_state.h"

/* Reports "<caller>: <why>", and returns `status`. */
INTERNAL RARE int fail_call(const bobbin_pool *pool, int status, const char *caller,
                            const char *why);
/* The same for a call that makes an object: sets errno, and returns NULL. */
INTERNAL RARE void *fail_creation(const bobbin_pool *pool, int status, const char *caller,
                                  const char *why);
/* The same as fail_call for a guard or a channel. *name is its name, or NULL. */
INTERNAL RARE int fail_named(const bobbin_pool *pool, int status, const char *caller,
                             const char *why, const atomic_ptr *name);
INTERNAL RARE int fail_stale(bobbin_task handle, const char *caller);
INTERNAL RARE int fail_no_memory(const bobbin_pool *pool, const char *caller);

#endif
