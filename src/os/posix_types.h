/* The types behind os/os.h on POSIX systems. Only this folder looks inside them. */
#ifndef BOBBIN_OS_POSIX_TYPES_H
#define BOBBIN_OS_POSIX_TYPES_H

#include <pthread.h>
#include <signal.h>

typedef pthread_mutex_t os_native_mutex;
typedef pthread_t os_native_thread;
typedef pthread_key_t os_native_key;
typedef struct {
    sigset_t program_mask; /* the signal mask before os_thread_create blocked any */
} os_native_start;

#define OS_PATH_SEPARATORS "/"
#define OS_NATIVE_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER

struct os_sleeper {
    pthread_cond_t condition;
};

#endif
