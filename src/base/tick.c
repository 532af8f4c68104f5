#include "base/tick.h"

#include "os/fork.h"

DEFINE_SHARED THREAD_LOCAL struct tick *current_tick;
RESET_IN_FORKED_CHILD(current_tick, NULL);

bool slice_ends_or_renews(struct slice *slice) {
    if (slice->ends_at && current_tick->is_over_budget(current_tick))
        return true;
    slice->ends_at = current_tick->items + SLICE_ITEMS - 1;
    return false;
}
