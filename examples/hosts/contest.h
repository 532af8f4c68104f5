/* Runs one piece of work on a library's own threads and on Bobbin's, and compares the two. */
#ifndef HOSTS_CONTEST_H
#define HOSTS_CONTEST_H

#include <bobbin.h>

struct arena {
    bobbin_pool *pool;
    unsigned threads; /* the pool's workers and the caller */
    bool timed;       /* --time: use larger inputs, and print median times */
};

struct contest {
    const char *name;
    /* Overwrites `output`; false on failure. `pool` is NULL for the library's own threads. */
    bool (*run)(void *work, bobbin_pool *pool, void *output);
    void *work;
    size_t output_size;
    int rounds;
};

/* Reads the command line and makes the pool, or exits with a message. */
struct arena arena_open(int argc, char **argv);
/* Prints one line. True if both sides ran and every output was the same, bit for bit, also when
 * Bobbin's side was called from a job or a coroutine that was cancelled. */
bool contest_hold(const struct arena *arena, const struct contest *contest);

#endif
