#include "base/testing.h"

#ifdef BOBBIN_TESTING

#include "base/atomic.h"

static atomic_u64 counters_start;

void testing_start_counters_at(uint64_t value) {
    store_relaxed(&counters_start, value);
}

uint64_t counter_origin(void) {
    return load_relaxed(&counters_start);
}

#endif
