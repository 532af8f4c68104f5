/* Sleeping on Windows. An ordinary time-out ends on the system's tick, every 15.6 ms, which is most
 * of a frame. So a long sleep ends two ticks early, and a short one uses a high-resolution timer.
 * The system's timer resolution is left as it is. */
#include "os/windows_api.h"

#ifdef OS_WINDOWS

#include "os/wait_table.h"

#define WINDOWS_SHORT_SLEEP_SECONDS 0.040
#define WINDOWS_TWO_TICKS_SECONDS 0.032
#define WINDOWS_LONGEST_SLEEP_SECONDS 1e6

/* CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, from Windows 10 version 1803 on. */
enum { WINDOWS_HIGH_RESOLUTION = 2 };

/* A sleeper waits for either handle. One that is still set from an earlier use ends a sleep early,
 * which is allowed. */
struct precise_timer {
    struct precise_timer *next_idle;
    HANDLE woken, expired;
};

static SRWLOCK idle_timers_lock = SRWLOCK_INIT;
static struct precise_timer *idle_timers;

static void precise_timer_destroy(struct precise_timer *timer) {
    if (timer->woken)
        CloseHandle(timer->woken);
    if (timer->expired)
        CloseHandle(timer->expired);
    HeapFree(GetProcessHeap(), 0, timer);
}

static struct precise_timer *precise_timer_create(void) {
    struct precise_timer *timer = HeapAlloc(GetProcessHeap(), 0, sizeof *timer);
    if (!timer)
        return NULL;
    timer->expired = CreateWaitableTimerExW(NULL, NULL, WINDOWS_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    timer->woken = CreateEventW(NULL, FALSE, FALSE, NULL);
    if (timer->expired && timer->woken)
        return timer;
    precise_timer_destroy(timer);
    return NULL;
}

/* NULL if the system is short of memory or handles, or has no such timers. */
static struct precise_timer *precise_timer_take(void) {
    AcquireSRWLockExclusive(&idle_timers_lock);
    struct precise_timer *timer = idle_timers;
    if (timer)
        idle_timers = timer->next_idle;
    ReleaseSRWLockExclusive(&idle_timers_lock);
    return timer ? timer : precise_timer_create();
}

static void precise_timer_give(struct precise_timer *timer) {
    AcquireSRWLockExclusive(&idle_timers_lock);
    timer->next_idle = idle_timers;
    idle_timers = timer;
    ReleaseSRWLockExclusive(&idle_timers_lock);
}

/* At the exit of a process, the system may have ended a thread that held the lock. */
RUNS_AT_UNLOAD(precise_timers_unload) {
    if (!TryAcquireSRWLockExclusive(&idle_timers_lock))
        return;
    while (idle_timers) {
        struct precise_timer *timer = idle_timers;
        idle_timers = timer->next_idle;
        precise_timer_destroy(timer);
    }
    ReleaseSRWLockExclusive(&idle_timers_lock);
}

void os_sleeper_init(struct os_sleeper *sleeper) {
    InitializeConditionVariable((CONDITION_VARIABLE *)&sleeper->condition);
    sleeper->timer = NULL;
}

void os_sleeper_destroy(struct os_sleeper *sleeper) {
    (void)sleeper;
}

static void sleep_coarsely(struct os_sleeper *sleeper, struct os_mutex *mutex, double seconds) {
    const DWORD milliseconds =
        seconds < WINDOWS_LONGEST_SLEEP_SECONDS ? (DWORD)(seconds * 1e3) + 1 : INFINITE;
    SleepConditionVariableSRW((CONDITION_VARIABLE *)&sleeper->condition, (SRWLOCK *)&mutex->native,
                              milliseconds, 0);
}

/* False, at once, if there is no timer. */
static bool sleep_precisely(struct os_sleeper *sleeper, struct os_mutex *mutex, double seconds) {
    struct precise_timer *timer = precise_timer_take();
    if (!timer)
        return false;
    sleeper->timer = timer;
    os_mutex_unlock(mutex);
    /* A negative time is relative, in units of 100 ns. */
    const LARGE_INTEGER due = {.QuadPart = -(LONGLONG)(seconds * 1e7) - 1};
    if (SetWaitableTimer(timer->expired, &due, 0, NULL, NULL, FALSE))
        WaitForMultipleObjects(2, (const HANDLE[]){timer->woken, timer->expired}, FALSE, INFINITE);
    os_mutex_lock(mutex);
    sleeper->timer = NULL;
    precise_timer_give(timer);
    return true;
}

void os_sleeper_sleep(struct os_sleeper *sleeper, struct os_mutex *mutex, double seconds) {
    if (seconds > WINDOWS_SHORT_SLEEP_SECONDS)
        sleep_coarsely(sleeper, mutex, seconds - WINDOWS_TWO_TICKS_SECONDS);
    else if (!sleep_precisely(sleeper, mutex, seconds))
        sleep_coarsely(sleeper, mutex, seconds);
}

void os_sleeper_wake(struct os_sleeper *sleeper) {
    if (sleeper->timer)
        SetEvent(sleeper->timer->woken);
    else
        WakeConditionVariable((CONDITION_VARIABLE *)&sleeper->condition);
}

#endif
