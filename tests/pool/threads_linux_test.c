/* Pool threads in a POSIX process: what they inherit, their signals and their stacks. */
#include "os/cpu.h"
#include "support/test.h"

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct attributes {
    int cpus, nice, policy;
    fp_mode fp_mode;
};

static bobbin_result read_attributes(void *attributes) {
    *(struct attributes *)attributes =
        (struct attributes){(int)bobbin_cpu_count(), getpriority(PRIO_PROCESS, 0),
                            sched_getscheduler(0), fp_mode_get()};
    return bobbin_ok();
}

/* On Linux each of these calls changes only the calling thread. */
static bobbin_result change_self_then_start_a_thread(void *attributes) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) || setpriority(PRIO_PROCESS, 0, 19) ||
        pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0}) ||
        fesetround(FE_UPWARD))
        return bobbin_fail(errno);
    return await_unaided(
        bobbin_submit(world.pool, read_attributes, attributes, WITH(.blocking = true)));
}

TEST(a_thread_that_starts_late_has_the_attributes_of_the_pools_creation) {
    struct attributes at_creation, late;
    fesetround(FE_TOWARDZERO);
    use_workers(1);
    read_attributes(&at_creation);
    fesetround(FE_TONEAREST);
    assert_ends(launch(AS_THREAD, change_self_then_start_a_thread, &late), BOBBIN_OK);
    assert_int_equal(late.cpus, at_creation.cpus);
    assert_int_equal(late.nice, at_creation.nice);
    assert_int_equal(late.policy, at_creation.policy);
    assert_int_equal(late.fp_mode, at_creation.fp_mode);
}

enum { BLOCKS_INT = 1, BLOCKS_USR1 = 2, BLOCKS_PROF = 4, BLOCKS_SEGV = 8 };

static bobbin_result read_mask(void *unused) {
    (void)unused;
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    return bobbin_ok_int(
        sigismember(&mask, SIGINT) * BLOCKS_INT + sigismember(&mask, SIGUSR1) * BLOCKS_USR1 +
        sigismember(&mask, SIGPROF) * BLOCKS_PROF + sigismember(&mask, SIGSEGV) * BLOCKS_SEGV);
}

/* The child leaves by exec, so that no sanitizer examines a process that has lost its threads. */
static bobbin_result read_mask_of_child(void *unused) {
    const pid_t child = fork();
    if (child == 0) {
        char command[] = "exit 00";
        const int64_t mask = read_mask(unused).value.i;
        command[5] = (char)('0' + mask / 10);
        command[6] = (char)('0' + mask % 10);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        abort();
    }
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status)
               ? bobbin_ok_int(WEXITSTATUS(status))
               : bobbin_fail(ECHILD);
}

static void use_pool_made_with_usr1_blocked(bool keep_signals) {
    sigset_t usr1, earlier;
    sigemptyset(&usr1);
    sigaddset(&usr1, SIGUSR1);
    pthread_sigmask(SIG_SETMASK, &usr1, &earlier);
    use_pool((bobbin_pool_options){.keep_signals = keep_signals});
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}

static void assert_pool_threads_give(bobbin_fn fn, int expected) {
    assert_value(await_unaided(launch(AS_JOB, fn, NULL)), expected);
    assert_value(await_unaided(launch(AS_BLOCKING_JOB, fn, NULL)), expected);
}

TEST(pool_threads_block_all_signals_but_faults_and_sigprof) {
    assert_pool_threads_give(read_mask, BLOCKS_INT | BLOCKS_USR1);
}

TEST(with_keep_signals_pool_threads_have_the_creators_mask) {
    use_pool_made_with_usr1_blocked(true);
    assert_pool_threads_give(read_mask, BLOCKS_USR1);
}

TEST(a_child_forked_from_a_job_has_the_creators_mask) {
    use_pool_made_with_usr1_blocked(false);
    assert_pool_threads_give(read_mask_of_child, BLOCKS_USR1);
}

static bobbin_result measure_alternate_stack(void *unused) {
    (void)unused;
    stack_t stack;
    sigaltstack(NULL, &stack);
    return bobbin_ok_int(!(stack.ss_flags & SS_DISABLE) && stack.ss_size >= 16384);
}

TEST(pool_threads_have_an_alternate_signal_stack) {
    assert_pool_threads_give(measure_alternate_stack, true);
}

enum { SMALL_STACK = 256 * 1024 };
static _Thread_local volatile char large_thread_local[SMALL_STACK / 2];

static bobbin_result has_whole_stack_and_wide_guard(void *unused) {
    (void)unused;
    large_thread_local[0] = 1;
    pthread_attr_t attributes;
    void *low;
    size_t size, guard;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_getguardsize(&attributes, &guard);
    pthread_attr_destroy(&attributes);
    return bobbin_ok_int((char *)FRAME_ADDRESS() - (char *)low >= SMALL_STACK && guard >= 65536);
}

TEST(a_pool_threads_stack_has_its_size_beside_thread_local_data_and_a_wide_guard) {
    use_pool((bobbin_pool_options){.stack_size = SMALL_STACK});
    assert_pool_threads_give(has_whole_stack_and_wide_guard, true);
}
