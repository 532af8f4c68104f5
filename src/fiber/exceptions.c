#include "fiber/exceptions.h"

#include "base/atomic.h"

#include <bobbin/binding.h>

DEFINE_SHARED THREAD_LOCAL struct exception_state *thread_exceptions;

/* The model checker is a C++ program, but the code that it checks throws nothing. */
#ifdef BOBBIN_MODEL
void exceptions_locate(void) {
}
#else

/* Where an undefined weak symbol is NULL, the runtime is found with no help from the program. */
#ifdef __ELF__
extern void *__cxa_get_globals(void) WEAK_SYMBOL;
#define LINKED_RUNTIME __cxa_get_globals
#else
#define LINKED_RUNTIME NULL
#endif

static atomic_ptr registered_runtime;

void bobbin_register_exception_state(bobbin_exception_state_fn locate) {
    store_release(&registered_runtime, (void *)(uintptr_t)locate);
}

void exceptions_locate(void) {
    if (thread_exceptions)
        return;
    bobbin_exception_state_fn locate = LINKED_RUNTIME;
    if (!locate)
        locate = (bobbin_exception_state_fn)(uintptr_t)load_acquire(&registered_runtime);
    if (locate)
        thread_exceptions = locate();
}
#endif
