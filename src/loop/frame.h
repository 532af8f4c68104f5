/* The phases of a frame, for callers that have checked that they may drive the loop. */
#ifndef BOBBIN_LOOP_FRAME_H
#define BOBBIN_LOOP_FRAME_H

#include "coroutine/state.h"

INTERNAL void frame_tick(bobbin_loop *loop, double delta);
INTERNAL void frame_poll(bobbin_loop *loop);

#endif
