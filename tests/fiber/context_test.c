/* What a switch keeps: registers, alignment, errno and the floating-point control state. */
#include "fiber/fiber.h"
#include "os/cpu.h"
#include "support/test.h"

#include <fenv.h>
#include <signal.h>
#include <unwind.h>
#ifdef MACHINE_X86_64
#include <xmmintrin.h>
#endif

static struct stack_pool pool;
static struct stack stack;
static struct fiber home, away;
static void (*away_body)(void);

static void go_away(void) {
    fiber_switch(&home, &away);
}

static void go_home(void) {
    fiber_switch(&away, &home);
}

static void enter(struct fiber *fiber) {
    away_body();
    fiber_switch(fiber, &home);
}

static void prepare(void (*body)(void), size_t bytes_kept_at_top) {
    away_body = body;
    assert_null(stack_take(&pool, STACK_DEFAULT_SIZE, &stack));
    fiber_prepare(&away, &stack, stack.top - bytes_kept_at_top, enter);
}

static void discard(void) {
    fiber_discard(&away, &stack);
    stack_give(&pool, stack);
    stack_pool_destroy(&pool);
}

#define TWELVE(x) x(0) x(1) x(2) x(3) x(4) x(5) x(6) x(7) x(8) x(9) x(10) x(11)
#define LOAD(n)                                                                                    \
    const int64_t integer##n = integers[n];                                                        \
    const double real##n = reals[n];
#define COMPARE(n) wrong += (integer##n != integers[n]) + (real##n != reals[n]);

/* Keeps more values alive across a switch than either ABI has callee-saved registers. Inlined, the
 * switch also meets values in scratch registers, which it must declare as lost. */
HOT_INLINE int values_lost_across(struct fiber *from, struct fiber *to, int64_t first) {
    volatile int64_t integers[12];
    volatile double reals[12];
    for (int n = 0; n < 12; n++) {
        integers[n] = first + n;
        reals[n] = (double)(first - n);
    }
    TWELVE(LOAD)
    fiber_switch(from, to);
    int wrong = 0;
    TWELVE(COMPARE)
    return wrong;
}

static int lost_away;

static void keep_values_away(void) {
    lost_away = values_lost_across(&away, &home, 1000);
}

TEST(both_sides_keep_their_registers) {
    lost_away = -1;
    prepare(keep_values_away, 0);
    assert_int_equal(values_lost_across(&home, &away, 2000), 0);
    assert_int_equal(values_lost_across(&home, &away, 3000), 0);
    assert_int_equal(lost_away, 0);
    discard();
}

#ifdef __arm__
enum { STACK_ALIGNMENT = 8 };
#else
enum { STACK_ALIGNMENT = 16 };
#endif

static volatile uintptr_t frame_address;

static void note_frame(void) {
    frame_address = (uintptr_t)CALLER_STACK_POINTER();
}

TEST(a_body_runs_aligned_below_any_top) {
    for (size_t kept = 0; kept <= 40; kept++) {
        prepare(note_frame, kept);
        memset(stack.top - kept, 0x5A, kept);
        go_away();
        assert_int_equal(frame_address % STACK_ALIGNMENT, 0);
        assert_in_range(frame_address, (uintptr_t)stack.base, (uintptr_t)stack.top - kept);
        for (const char *byte = stack.top - kept; byte < stack.top; byte++)
            assert_int_equal(*byte, 0x5A);
        discard();
    }
}

static volatile int errno_at_start, errno_after_resume;

static void set_errno_away(void) {
    errno_at_start = errno;
    errno = ERANGE;
    go_home();
    errno_after_resume = errno;
}

TEST(each_context_has_its_own_errno) {
    prepare(set_errno_away, 0);
    errno = EDOM;
    go_away();
    assert_int_equal(errno, EDOM);
    go_away();
    assert_int_equal(errno_at_start, 0);
    assert_int_equal(errno_after_resume, ERANGE);
    discard();
}

/* On x86-64 a double obeys MXCSR, and a long double the x87 control word. */
static OUT_OF_LINE void tell_rounding(void) {
    volatile double real = 0.5;
    volatile long double long_real = 0.5L;
    tell("%ld,%ld/%ld,%ld", lrint(real), lrint(-real), lrintl(long_real), lrintl(-long_real));
}

static void round_up_away(void) {
    tell_rounding();
    fesetround(FE_UPWARD);
    go_home();
    tell_rounding();
}

static void assert_rounding_is_kept_apart(void) {
    fesetround(FE_DOWNWARD);
    prepare(round_up_away, 0);
    fesetround(FE_TONEAREST);
    go_away();
    tell_rounding();
    go_away();
    tell_rounding();
    assert_story("0,-1/0,-1 0,0/0,0 1,0/1,0 0,0/0,0");
    discard();
}

TEST(the_rounding_mode_is_inherited_and_then_kept_apart) {
    assert_rounding_is_kept_apart();
}

#ifdef MACHINE_X86_64
static void flush_to_zero_away(void) {
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    go_home();
    tell(_MM_GET_FLUSH_ZERO_MODE() ? "flushes" : "keeps");
}

static void trap_division_away(void) {
    /* Not every C library has feenableexcept. The mask is the same bit as the x87's flag. */
    fp_mode_set(fp_mode_get() & ~((fp_mode)FE_DIVBYZERO << 16));
    go_home();
    volatile long double one = 1;
    tell(one + one > 1 ? "adds" : "fails");
}

TEST(an_exception_that_one_side_masks_does_not_trap_on_the_other) {
    feclearexcept(FE_ALL_EXCEPT);
    prepare(trap_division_away, 0);
    go_away();
    volatile long double zero = 0;
    zero = 1 / zero;
    go_away();
    assert_story("adds");
    discard();
}

/* Unlike fesetround, this leaves the x87 control word alone. */
TEST(mxcsr_is_kept_apart_whether_it_is_compared_or_reloaded) {
    for (int way = 0; way < 2; way++) {
        bobbin_machine_reloads_mxcsr = !bobbin_machine_reloads_mxcsr;
        assert_rounding_is_kept_apart();
        prepare(flush_to_zero_away, 0);
        go_away();
        tell(_MM_GET_FLUSH_ZERO_MODE() ? "flushes" : "keeps");
        go_away();
        assert_story("keeps flushes");
        discard();
    }
}
#endif

#ifdef OS_POSIX
static void tell_whether_blocked(void) {
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    tell(sigismember(&blocked, SIGUSR2) ? "blocked" : "open");
}

TEST(the_signal_mask_stays_with_the_thread) {
    sigset_t one, before;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR2);
    pthread_sigmask(SIG_UNBLOCK, &one, &before);
    prepare(tell_whether_blocked, 0);
    pthread_sigmask(SIG_BLOCK, &one, NULL);
    go_away();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    assert_story("blocked");
    discard();
}
#endif

/* 32-bit ARM's unwinder reports the end of a stack as a failure. Debian has none for musl. */
#if !defined(__arm__) && (defined(__GLIBC__) || !defined(__linux__))
static _Unwind_Reason_Code count_frame(struct _Unwind_Context *frame, void *count) {
    (void)frame;
    return ++*(int *)count < 10 ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

static void unwind_away(void) {
    int count = 0;
    const _Unwind_Reason_Code reason = _Unwind_Backtrace(count_frame, &count);
    tell(reason == _URC_END_OF_STACK && count >= 3 ? "ended" : "ran on");
}

TEST(an_unwinder_finds_the_end_of_the_stack) {
    prepare(unwind_away, 0);
    go_away();
    assert_story("ended");
    discard();
}
#endif

static void stop_with_live_locals(void) {
    volatile size_t size = 100;
    char fixed[100], variable[size];
    snprintf(fixed, sizeof fixed, "in");
    snprintf(variable, sizeof variable, "side");
    tell("%s%s", fixed, variable);
    go_home();
    tell("%s%s again", fixed, variable);
}

/* Under AddressSanitizer, the red zones of the frames that never returned would trap the write. */
TEST(the_stack_of_an_unfinished_context_is_free_to_use) {
    prepare(stop_with_live_locals, 0);
    go_away();
    fiber_discard(&away, &stack);
    char *const limit = stack_header_of(&stack)->limit;
    memset(limit, 0, (size_t)(stack.top - limit));
    fiber_prepare(&away, &stack, stack.top, enter);
    go_away();
    assert_story("inside inside");
    discard();
}
