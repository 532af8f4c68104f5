/* Lets a waiting thread run what it waits for, and nothing else: the job itself, its forks, its
 * inputs, a group's members. */
#ifndef BOBBIN_WAIT_HELP_H
#define BOBBIN_WAIT_HELP_H

#include "depend/edges.h"

struct help {
    bobbin_task target;
    const struct edge *passed; /* the target's inputs up to this one have ended */
};

/* Runs all such work that is available now. Returns false if there was none. */
INTERNAL bool help_with(struct help *help);

#endif
