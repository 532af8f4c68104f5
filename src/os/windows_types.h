/* The types behind os/os.h on Windows. They are spelt without <windows.h>, whose macros must not
 * reach the rest of the library. Only this folder looks inside them. */
#ifndef BOBBIN_OS_WINDOWS_TYPES_H
#define BOBBIN_OS_WINDOWS_TYPES_H

typedef void *os_native_mutex;  /* an SRWLOCK */
typedef void *os_native_thread; /* a HANDLE */
typedef unsigned os_native_key; /* an index into the table of exit hooks */
typedef char os_native_start;   /* not used */

#define OS_PATH_SEPARATORS "/\\"
#define OS_NATIVE_MUTEX_INIT NULL

struct os_sleeper {
    void *condition;             /* a CONDITION_VARIABLE */
    struct precise_timer *timer; /* only during a short sleep */
};

#endif
