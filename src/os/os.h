/* Everything that the library asks of the operating system. os/platform.h chooses the files that
 * implement it.
 *
 * No function changes errno unless its comment says so. A function that returns an int returns 0 or
 * an errno value. */
#ifndef BOBBIN_OS_OS_H
#define BOBBIN_OS_OS_H

#include "os/compiler.h"
#include "os/platform.h"

#include <stdbool.h>
#include <stdio.h>

#ifdef OS_POSIX
#include "os/posix_types.h"
#else
#include "os/windows_types.h"
#endif

/* ---- Waiting on an address. base/futex.h wraps these for atomic words. ---- */

/* Sleeps while *word holds `expected`, for at most `seconds`, which is positive and may be
 * infinite. It may return early for no reason. False if the time ran out. */
INTERNAL bool os_wait(const uint32_t *word, uint32_t expected, double seconds);
/* These do not read *word, which may have been freed by now. */
INTERNAL void os_wake_one(const uint32_t *word);
INTERNAL void os_wake_all(const uint32_t *word);

/* ---- The asymmetric barrier, which a system need not have. base/barrier.h wraps it. ---- */

/* Prepares os_barrier for this process. False where there is none. */
INTERNAL bool os_barrier_register(void);
/* Runs a full fence on every running thread of the process. False if the system refused. */
INTERNAL bool os_barrier(void);

/* ---- Mutexes. They are not recursive. ---- */

struct os_mutex {
    os_native_mutex native;
    const void *holder; /* identifies the thread that holds it; kept only for assertions */
};

/* For a mutex with static storage. Any other needs os_mutex_init and os_mutex_destroy. */
#define OS_MUTEX_INIT                                                                              \
    { OS_NATIVE_MUTEX_INIT, NULL }

INTERNAL void os_mutex_init(struct os_mutex *mutex);
INTERNAL void os_mutex_destroy(struct os_mutex *mutex);
INTERNAL void os_mutex_lock(struct os_mutex *mutex);
INTERNAL bool os_mutex_try_lock(struct os_mutex *mutex);
INTERNAL void os_mutex_unlock(struct os_mutex *mutex);
/* Only for ASSERT(os_mutex_is_held(mutex)): whether the calling thread holds it. */
INTERNAL bool os_mutex_is_held(const struct os_mutex *mutex);

/* ---- Threads ---- */

enum { OS_THREAD_NAME_SIZE = 16 }; /* with the NUL; Linux allows no more */

/* Wider than a small page, so that a frame with a large array does not step over it. It is also
 * what -fstack-clash-protection assumes on AArch64. */
enum { OS_STACK_GUARD_BYTES = 64 * 1024 };

/* No more than a program's first thread usually has, so that it can run the jobs that it awaits. On
 * a 32-bit machine, larger stacks would soon use up the address space. */
#if defined(OS_WINDOWS) || UINTPTR_MAX == UINT32_MAX
enum { OS_USUAL_THREAD_STACK = 1024 * 1024 };
#else
enum { OS_USUAL_THREAD_STACK = 8 * 1024 * 1024 };
#endif

struct os_thread {
    os_native_thread native;
};

/* What a new thread does. It must stay valid until `run` has been called. */
struct os_thread_start {
    void (*run)(struct os_thread_start *start);
    size_t stack_size; /* what `run` can use; thread-local variables come on top */
    bool keeps_signals;
    char name[OS_THREAD_NAME_SIZE];
    os_native_start native; /* for os_thread_create's own use */
};

/* Starts a thread, with OS_STACK_GUARD_BYTES of guard pages below its stack. Where there are
 * signals, it has an alternate signal stack. Unless `keeps_signals`, it blocks every signal but
 * SIGPROF and those that a fault raises, and a child that it forks gets the program's mask back.
 * The thread must be joined. *thread is written before this returns, but possibly after `run` has
 * begun. */
INTERNAL int os_thread_create(struct os_thread *thread, struct os_thread_start *start);
INTERNAL void os_thread_join(struct os_thread thread);
/* Lets another thread that is ready run on this CPU. */
INTERNAL void os_thread_yield(void);
/* The number by which the system's tools know the calling thread. Never 0. */
INTERNAL uint32_t os_thread_id(void);
/* Tells the calling thread from every other that is alive, also in an exit hook. Never 0. */
INTERNAL uintptr_t os_thread_identity(void);
/* The calling thread's name: "main" for the process's first thread, and empty if it has none. */
INTERNAL void os_thread_name(char name[OS_THREAD_NAME_SIZE]);
/* The calling thread's own stack. It may be slow. False, and both 0, if the system does not say. */
INTERNAL bool os_thread_stack(uintptr_t *low, uintptr_t *high);
/* For a thread of the program's that is about to run jobs: if the system runs the handlers of an
 * overflow on the same stack, this sets room aside for them. */
INTERNAL void os_thread_keep_room_for_handlers(void);

/* A function that a thread calls as it exits, if that thread has armed the hook. On macOS its
 * thread-local variables may have been freed by then, and it gets new ones at new addresses. */
struct os_exit_hook {
    os_native_key key;
    void (*on_exit)(void);
};

INTERNAL int os_exit_hook_create(struct os_exit_hook *hook, void (*on_exit)(void));
/* Arms the hook for the calling thread. False if there is no memory. */
INTERNAL bool os_exit_hook_arm(struct os_exit_hook *hook);
/* No thread calls the function after this, so the library can be unloaded. */
INTERNAL void os_exit_hook_destroy(struct os_exit_hook *hook);

/* ---- The process ---- */

INTERNAL uint32_t os_process_id(void);
/* How many CPUs threads started by the calling thread may use, given its affinity and any quota on
 * the process (rounded up). At least 1. */
INTERNAL unsigned os_cpu_count(void);

/* Registers functions that the thread that forks calls before the fork, and after it in each
 * process. Any may be NULL. `before` may take a lock that is held across calls to the C library's
 * heap. It does nothing on a system that has no fork. */
INTERNAL int os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

enum os_peek_result { OS_PEEK_COPIED, OS_PEEK_UNREADABLE, OS_PEEK_UNSUPPORTED };
/* Copies from this process's memory through the kernel, so a bad address does not fault. */
INTERNAL enum os_peek_result os_peek(void *to, const void *from, size_t size);

/* Copies an environment variable into `value`, as UTF-8 on Windows, if it fits in `size` bytes with
 * its NUL. Returns its length whether it fits or not: 0 if it is empty or not set. A process with
 * raised privileges sees no variables, because they come from its less trusted caller. */
INTERNAL size_t os_environment(const char *name, char *value, size_t size);
/* Creates or empties a file to write bytes to, which child processes do not inherit. `path` is
 * encoded as os_environment gives it. On failure it returns NULL and sets errno. */
INTERNAL FILE *os_file_create(const char *path);

/* The lock that the C library takes for each call on a stream. It is recursive. */
INTERNAL void os_stream_lock(FILE *stream);
/* Windows cannot try, and waits for the lock. */
INTERNAL bool os_stream_try_lock(FILE *stream);
INTERNAL void os_stream_unlock(FILE *stream);

/* ---- Clocks. Both are monotonic. ---- */

INTERNAL uint64_t os_clock_ns(void);
/* Cheaper, and may be several milliseconds behind. */
INTERNAL uint64_t os_clock_coarse_ns(void);

/* ---- The C library's heap. Only base/memory.c calls these. They may change errno. ---- */

/* `alignment` is a power of two, and `size` is a multiple of it. NULL on failure. */
INTERNAL void *os_heap_allocate(size_t size, size_t alignment);
/* `alignment` is the block's own: Windows frees over-aligned blocks with another function. */
INTERNAL void os_heap_free(void *block, size_t alignment);

/* ---- Pages. Addresses and sizes are multiples of os_page_size(). ---- */

INTERNAL size_t os_page_size(void);
/* Reserves address space, which takes no memory. NULL on failure. */
INTERNAL char *os_pages_reserve(size_t size);
/* The same, at an address that is a multiple of `size`, which is a power of two. */
INTERNAL char *os_pages_reserve_aligned(size_t size);
/* Makes reserved pages readable and writable. They start as zeros, and take memory only once they
 * are touched. False if the system refuses. */
INTERNAL bool os_pages_commit(char *start, size_t size);

enum os_guard_method {
    OS_GUARD_UNTRIED,
    OS_GUARD_BY_MARKER,    /* Linux 6.13: an entry in the page table, which costs no mapping */
    OS_GUARD_BY_PROTECTION /* splits the mapping, so each one counts twice in vm.max_map_count */
};

/* Makes every access to these reserved pages fault. *method starts as OS_GUARD_UNTRIED, and records
 * what works for one reservation. False if the system refuses. */
INTERNAL bool os_pages_guard(char *start, size_t size, enum os_guard_method *method);
/* Gives the pages' memory back to the system. They stay committed, and guard pages among them stay
 * guard pages. Until it is next written, each page reads either as zeros or as it did before. */
INTERNAL void os_pages_purge(char *start, size_t size);
/* Gives back a whole reservation. */
INTERNAL void os_pages_release(char *start, size_t size);

/* ---- Stacks, which lie in reserved pages ---- */

/* Makes the pages from `base` to `end`, at least 16 KiB, usable as a stack. Returns the stack's
 * limit, which is the lowest address that other stacks may touch, or NULL if the system refuses.
 * The limit is `base`, except on Windows, which moves it down as the running stack grows. */
INTERNAL char *os_stack_commit(char *base, char *end);
/* As os_pages_purge, but each stack in the range needs os_stack_commit again. */
INTERNAL void os_stack_purge(char *start, size_t size);
#ifdef OS_WINDOWS
/* What the handlers of an overflow can use, out of the guard. With the system's default of a page
 * or two they would overflow again, and Wine would then end that thread alone, without a word. */
enum { OS_STACK_HANDLER_BYTES = 32 * 1024 };

/* Asks the system how far a committed stack has grown, which is slow. */
INTERNAL char *os_stack_find_limit(char *base);
#endif

/* ---- A wakeup: a descriptor that any thread can make readable for another event loop ---- */

/* Fits in an atomic_u64. 0 is no wakeup. */
typedef uint64_t os_wakeup;

/* ENOSYS on a system whose event loops do not watch descriptors. */
INTERNAL int os_wakeup_open(os_wakeup *wakeup);
/* The descriptor to watch for reading. */
INTERNAL int os_wakeup_descriptor(os_wakeup wakeup);
/* Makes the descriptor readable until the next os_wakeup_clear. Neither call blocks. */
INTERNAL void os_wakeup_signal(os_wakeup wakeup);
INTERNAL void os_wakeup_clear(os_wakeup wakeup);
INTERNAL void os_wakeup_close(os_wakeup wakeup);

#endif
