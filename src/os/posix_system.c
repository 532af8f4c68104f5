/* What POSIX leaves to each system: threads' names and numbers, what a thread's stack loses to
 * thread-local storage, and whether the process has raised privileges. */
#include "os/os.h"

#ifdef OS_POSIX

#include "os/posix.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__linux__)
#include <link.h>
#elif defined(__FreeBSD__)
#include <pthread_np.h>
#elif defined(__NetBSD__)
#include <lwp.h>
#endif

void posix_set_thread_name(const char *name) {
#if defined(__APPLE__)
    pthread_setname_np(name);
#elif defined(__NetBSD__)
    pthread_setname_np(pthread_self(), "%s", (void *)name);
#else
    pthread_setname_np(pthread_self(), name);
#endif
}

uint32_t os_thread_id(void) {
#if defined(__APPLE__)
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return (uint32_t)id ? (uint32_t)id : UINT32_MAX;
#elif defined(__FreeBSD__)
    return (uint32_t)pthread_getthreadid_np();
#elif defined(__NetBSD__)
    return (uint32_t)_lwp_self();
#else
    return (uint32_t)gettid();
#endif
}

static bool posix_is_first_thread(void) {
#if defined(__APPLE__) || defined(__FreeBSD__)
    return pthread_main_np() != 0;
#else
    /* On Linux, and from NetBSD 10 on, it has the number of its process. */
    return os_thread_id() == os_process_id();
#endif
}

void os_thread_name(char name[OS_THREAD_NAME_SIZE]) {
    if (posix_is_first_thread())
        memcpy(name, "main", sizeof "main");
    else if (pthread_getname_np(pthread_self(), name, OS_THREAD_NAME_SIZE) != 0)
        name[0] = '\0';
}

size_t os_environment(const char *name, char *value, size_t size) {
#ifdef __linux__
    const char *found = secure_getenv(name);
#else
    const char *found = issetugid() ? NULL : getenv(name);
#endif
    return (size_t)snprintf(value, size, "%s", found ? found : "");
}

#ifdef __linux__

static int linux_add_tls_size(struct dl_phdr_info *module, size_t size, void *total) {
    (void)size;
    for (size_t index = 0; index < module->dlpi_phnum; index++)
        if (module->dlpi_phdr[index].p_type == PT_TLS)
            *(size_t *)total += module->dlpi_phdr[index].p_memsz + module->dlpi_phdr[index].p_align;
    return 0;
}

/* Static TLS is laid out as the program starts. Measuring it takes a lock of the loader, which a
 * forked child may find held, so it is measured once, at load. */
static size_t linux_tls_size;

RUNS_AT_LOAD static void linux_measure_tls(void) {
    dl_iterate_phdr(linux_add_tls_size, &linux_tls_size);
}

size_t posix_stack_overhead(void) {
    const size_t thread_descriptor_and_surplus = (size_t)16 * 1024;
    return linux_tls_size + thread_descriptor_and_surplus;
}

#else

/* These systems keep thread-local storage apart from the stack. */
size_t posix_stack_overhead(void) {
    return 0;
}

#endif
#endif
