/* Replay from a seed: puts a pool's threads under base/turns.h, and reports when they are all
 * stuck.
 */
#ifndef BOBBIN_REPLAY_REPLAY_H
#define BOBBIN_REPLAY_REPLAY_H

#include "task/pool_state.h"

#include <bobbin/pool.h>

/* Finds the seed in the options or the environment; 0 is none. Returns NULL, or what is wrong. */
INTERNAL const char *replay_find_seed(const bobbin_pool_options *options, uint32_t *seed);
/* Before the pool's threads start. False if there is no memory. */
INTERNAL bool replay_begin(bobbin_pool *pool, uint32_t seed);
/* Before the pool's threads are stopped, and after they have been joined. Without a seed, these do
 * nothing. */
INTERNAL void replay_stop_reports(bobbin_pool *pool);
INTERNAL void replay_end(const bobbin_pool *pool);

#endif
