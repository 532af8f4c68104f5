#include "task/context.h"

static struct exec_context no_context;
DEFINE_SHARED THREAD_LOCAL struct exec_context *current_context = &no_context;

void callback_run(bobbin_callback fn, void *arg) {
    struct exec_context callback;
    callback_begin(&callback);
    fn(arg);
    context_end(&callback);
}

bool bobbin_cancelled(void) {
    return context_is_cancelled(current_context);
}
