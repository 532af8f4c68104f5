/* Plain threads, sleeping and a clock, for the examples, on POSIX systems and on Windows. */
#ifndef EXAMPLES_SYSTEM_H
#define EXAMPLES_SYSTEM_H

#include <stdbool.h>

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

struct thread {
    HANDLE handle;
    void *(*run)(void *arg);
    void *arg;
};

static inline DWORD WINAPI thread_main(void *argument) {
    const struct thread *thread = argument;
    thread->run(thread->arg);
    return 0;
}

static inline bool thread_start(struct thread *thread, void *(*run)(void *arg), void *arg) {
    thread->run = run;
    thread->arg = arg;
    thread->handle = CreateThread(NULL, 0, thread_main, thread, 0, NULL);
    return thread->handle != NULL;
}

static inline void thread_join(const struct thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

static inline void sleep_milliseconds(int milliseconds) {
    Sleep((DWORD)milliseconds);
}

static inline double seconds_now(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (double)count.QuadPart / (double)rate.QuadPart;
}

#else

#include <pthread.h>
#include <time.h>

struct thread {
    pthread_t handle;
};

static inline bool thread_start(struct thread *thread, void *(*run)(void *arg), void *arg) {
    return pthread_create(&thread->handle, NULL, run, arg) == 0;
}

static inline void thread_join(const struct thread *thread) {
    pthread_join(thread->handle, NULL);
}

static inline void sleep_milliseconds(int milliseconds) {
    const struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    nanosleep(&span, NULL);
}

static inline double seconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

#endif
#endif
