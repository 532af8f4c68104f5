#include "support/held_lock.h"

#include "support/test.h"
#include "task/complete.h"

static struct {
    struct task *task;
    uint64_t state;
} held;

void hold_lock(bobbin_task task) {
    held.task = task_of(task);
    held.state = task_lock(task, IF_LIVE, 0);
    assert_true(held.state);
}

void release_lock(void) {
    task_unlock(held.task, held.state);
}
