/* Drives a Bobbin loop from a Win32 message loop. on_wake posts a message when a job has ended, and
 * a window timer stands for timed waits. So coroutines also go on while Windows runs a message loop
 * of its own, as it does for a menu or a dialog. */
#include "check.h"

#include <bobbin.h>
#include <windows.h>

enum { POLL_MESSAGE = WM_APP, TICK_TIMER = 1 };

static HWND window;
static bobbin_pool *pool;
static bobbin_loop *loop;
static ULONGLONG last_tick_ms;

static void post_poll_message(void *unused) { /* on any thread */
    (void)unused;
    PostMessageW(window, POLL_MESSAGE, 0, 0);
}

/* Call this after each poll or tick, and after starting a coroutine. */
static void schedule_tick(void) {
    const double seconds = bobbin_loop_timeout(loop);
    if (seconds < 0)
        KillTimer(window, TICK_TIMER);
    else
        SetTimer(window, TICK_TIMER, (UINT)((seconds < 3600 ? seconds : 3600) * 1000) + 1, NULL);
}

static void tick(void) {
    const ULONGLONG before = last_tick_ms;
    last_tick_ms = GetTickCount64();
    bobbin_loop_tick(loop, (double)(last_tick_ms - before) / 1000);
}

static LRESULT CALLBACK on_message(HWND target, UINT message, WPARAM first, LPARAM second) {
    if (message != POLL_MESSAGE && message != WM_TIMER)
        return DefWindowProcW(target, message, first, second);
    if (message == POLL_MESSAGE)
        bobbin_loop_poll(loop);
    else
        tick();
    schedule_tick();
    return 0;
}

static bobbin_result square(void *number) { /* a job */
    const int64_t value = *(const int *)number;
    return bobbin_ok_int(value * value);
}

static bobbin_result add_squares(void *unused) { /* a coroutine, on the window's thread */
    (void)unused;
    int64_t sum = 0;
    for (int number = 1; number <= 5; number++) {
        const bobbin_result result = bobbin_await(bobbin_submit(pool, square, &number, NULL));
        CHECK(result.status == BOBBIN_OK && bobbin_wait_real_seconds(0.02) == BOBBIN_OK);
        sum += result.value.i;
    }
    PostQuitMessage(0);
    return bobbin_ok_int(sum);
}

int main(void) {
    const WNDCLASSW kind = {.lpfnWndProc = on_message, .lpszClassName = L"example"};
    CHECK(RegisterClassW(&kind));
    window = CreateWindowW(L"example", L"", 0, 0, 0, 0, 0, HWND_MESSAGE, NULL, NULL, NULL);
    pool = bobbin_pool_create(NULL);
    loop = bobbin_loop_create(pool, &(bobbin_loop_options){.on_wake = post_poll_message});
    CHECK(window && pool && loop);

    last_tick_ms = GetTickCount64();
    const bobbin_task task = bobbin_start(loop, add_squares, NULL, NULL);
    schedule_tick();
    for (MSG message; GetMessageW(&message, NULL, 0, 0) > 0;)
        DispatchMessageW(&message);

    const bobbin_result sum = bobbin_await(task);
    printf("the squares add up to %d\n", (int)sum.value.i);
    CHECK(sum.status == BOBBIN_OK && sum.value.i == 55);
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
    DestroyWindow(window);
    return 0;
}
