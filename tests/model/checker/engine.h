/* Relacy as C sees it: threads that take turns, atomic steps, and each thread's vector clock. */
#ifndef BOBBIN_MODEL_CHECKER_ENGINE_H
#define BOBBIN_MODEL_CHECKER_ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { ENGINE_THREADS = 8 };

enum step_kind {
    STEP_LOAD,
    STEP_STORE,
    STEP_EXCHANGE,
    STEP_ADD,
    STEP_COMPARE_SWAP,
    STEP_FENCE,
    STEP_FENCE_AFTER_SWAP
};

enum step_order {
    ORDER_RELAXED,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_BOTH,
    ORDER_FULL,
    ORDER_LIGHT,
    ORDER_HEAVY
};

/* One step in the source. The linker gathers them all in one array. */
struct site {
    const char *file, *function, *text;
    uint32_t line;
    uint8_t kind, order;
    uint64_t executions;
};

#define SITE(kind, order, text)                                                                    \
    __extension__({                                                                                \
        static struct site site __attribute__((section("sites"))) = {                              \
            __FILE__, __func__, text, __LINE__, kind, order, 0};                                   \
        &site;                                                                                     \
    })

struct engine_state {
    uint64_t seed;
    bool is_tracing;
    unsigned thread;
    size_t *clock; /* the running thread's: how far each thread has come, as far as it knows */
};

extern struct engine_state engine;

/* Runs `body` as thread 0, once for each seed. It returns only if every run passed. */
void engine_explore(void (*body)(void), uint64_t first_seed, uint64_t runs);
/* Says why the run failed and how to repeat it, and ends the process. */
__attribute__((noreturn, format(printf, 1, 2))) void engine_fail(const char *format, ...);
/* A number below `limit` that the seed decides. */
unsigned engine_random(unsigned limit);

/* The value that it found, or for a compare-and-swap whether it stored. */
uint64_t engine_step(struct site *step, const void *atom, size_t size, uint64_t operand,
                     void *expected);
void engine_fence(struct site *step);
/* False if the call has been weakened to a full fence, which this has then made. */
bool engine_keeps_barrier(struct site *step);

/* None of these orders any memory. */
void engine_yield(void);
/* False if all threads are in use. */
bool engine_start(void (*body)(void *argument), void *argument);
/* False if it timed out. */
bool engine_sleep(const void *key, bool may_time_out);
void engine_wake(const void *key, unsigned most);

#ifdef __cplusplus
}
#endif

#endif
